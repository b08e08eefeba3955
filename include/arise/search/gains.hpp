#pragma once

#include <functional>
#include <vector>

#include <Eigen/Core>

#include <arise/model/posterior.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise {

/// The posterior of one player's gain u(a, x_-i) - u(x) for each action a along their line.
struct Gains {
  Grid line;
  Eigen::ArrayXd mean;
  Eigen::ArrayXd standard_error;

  [[nodiscard]] Eigen::ArrayXd bound(double z) const { return mean + z * standard_error; }
  [[nodiscard]] double top(double z) const { return (mean + z * standard_error).maxCoeff(); }
};

/// The line of a dense set is sampled, and ends with the actions of greatest mean gain and of
/// greatest bound at 3 standard errors.
Gains gains(const Posterior& posterior, const Profile& x, Index player);

/// The gains from always taking one action. Their line runs through the likeliest profile.
Gains gains(const Posterior& posterior, const MixedProfile& x, Index player);

/// Every player's gains. `go_on` sees each as it comes, and may change it or cut the list short.
std::vector<Gains> gains(const Posterior& posterior, const MixedProfile& x,
                         const std::function<bool(Gains&)>& go_on = {});

namespace detail {

/// How much the model understates its errors at `x`. A fitted kernel smooths over the kinks at one
/// profile, and a mixture averages those out.
inline double misfit_at(const MixedProfile& x) { return x.is_pure() ? 2 : 1.25; }

/// B(x) = Σ_i max_a (mean + z·deviation) of the gains at x. A negative z gives a lower bound.
inline double paired_bound(const std::vector<Gains>& at, double z) {
  double total = 0;
  for (const Gains& player : at) total += player.top(z);
  return total;
}

}  // namespace detail

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/search/gains.ipp>
#endif
