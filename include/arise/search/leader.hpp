#pragma once

#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/lines.hpp>

namespace arise {

/// The loss of every profile if the posterior means were the utilities.
inline Eigen::ArrayXd predicted_losses(const Posterior& posterior) {
  return losses(posterior.grid(),
                [&](Index i) -> const Eigen::ArrayXd& { return posterior.means(i); });
}

/// The profile of least paired bound at `z` deviations, among those of least predicted loss.
inline Profile leader(const SearchState& state, double z = 1) {
  const Posterior& posterior = state.posterior;
  const Eigen::ArrayXd predicted = predicted_losses(posterior);
  Profile best;
  double least_bound = infinity;
  for (const Index position : least(predicted, 24)) {
    if (predicted[position] >= least_bound) break;
    const Profile x = posterior.grid().profile(position);
    const double bound = paired_bound(gains(posterior, x), z);
    if (bound < least_bound) {
      least_bound = bound;
      best = x;
    }
  }
  return best;
}

}  // namespace arise
