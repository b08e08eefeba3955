#pragma once

#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/model/posterior.hpp>
#include <arise/search/crowd_model.hpp>
#include <arise/space/situations.hpp>

namespace arise::detail {

/// The posterior of the expected utility of each of one player's listed actions.
struct Prospects {
  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;
};

/// While the others mix as in `x`. An expected utility is linear in u, and so Gaussian too.
inline Prospects prospects(const Posterior& posterior, const MixedProfile& x, Index player) {
  if (is_crowd(posterior.space())) {
    const Crowd crowd{posterior.space()};
    const Situations faced = faced_in_crowd(crowd, player, crowd.stacked(x.strategies()));
    return {multiply(posterior.means_against(crowd, player, faced.counts), faced.weights),
            posterior.action_covariance(crowd, player, thinned(faced))};
  }
  const std::vector<Term> faced = situations(posterior.space(), x, player, true);
  Eigen::VectorXd mean = filled_vector(posterior.space().actions(player).size());
  for (const Term& each : faced) {
    const Grid line = Grid::line(posterior.space(), each.profile, player);
    add_scaled(mean.data(), each.weight, posterior.mean(player, line).data(), mean.size());
  }
  return {std::move(mean), posterior.action_covariance(player, faced)};
}

}  // namespace arise::detail
