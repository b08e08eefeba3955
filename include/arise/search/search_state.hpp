#pragma once

#include <Eigen/Core>

#include <arise/core/ranking.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// What a rule may look at.
struct SearchState {
  const Posterior& posterior;
  /// The number of queries asked so far.
  int round = 0;

  /// The profile of greatest score; ties go to the lowest position.
  [[nodiscard]] Profile best(const Grid& grid, const Eigen::ArrayXd& score) const {
    return grid.profile(argmax(score));
  }
};

}  // namespace arise
