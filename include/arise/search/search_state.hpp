#pragma once

#include <map>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/search/failing_region.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// What a rule may look at. A rule that picks its query with `best` need not think about pending
/// calls or failures.
struct SearchState {
  /// Its variances already allow for the pending calls.
  const Posterior& posterior;
  /// The number of queries asked so far.
  int round = 0;
  /// Not worth asking now: pending, or known exactly.
  std::vector<Profile> taken{};
  FailingRegion failing{};
  /// The profiles that an audit turned down, with the loss that their raw samples showed.
  std::map<Profile, double> refuted{};

  /// `score` with minus infinity where the simulator seems not to work.
  [[nodiscard]] Eigen::ArrayXd where_working(const Grid& grid, Eigen::ArrayXd score) const {
    if (!failing.empty()) score = failing.covers(grid).select(-infinity, score);
    return score;
  }

  /// `score` with minus infinity at every profile that is not worth asking.
  [[nodiscard]] Eigen::ArrayXd where_open(const Grid& grid, Eigen::ArrayXd score) const {
    for (const Profile& x : taken) {
      if (grid.contains(x)) score[grid.position(x)] = -infinity;
    }
    return where_working(grid, std::move(score));
  }

  /// The open profile of greatest score; ties go to the lowest position. If no open profile has a
  /// score above minus infinity, the least certain one.
  [[nodiscard]] Profile best(const Grid& grid, Eigen::ArrayXd score) const {
    score = where_open(grid, std::move(score));
    const Index position = argmax(score);
    if (score[position] > -infinity) return grid.profile(position);
    return grid.profile(argmax(where_open(grid, posterior.variance(0, grid))));
  }

  /// Every player's gains at `x`. What cannot be simulated cannot be learnt, so it counts as known.
  [[nodiscard]] std::vector<Gains> gains(const Profile& x) const {
    std::vector<Gains> all = arise::gains(posterior, x);
    for (Gains& player : all) {
      player.deviation = where_working(player.line, std::move(player.deviation)).max(0.0);
    }
    return all;
  }
};

}  // namespace arise
