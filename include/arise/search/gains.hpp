#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/search/crowd_model.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/line_maximum.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// The posterior of one player's gain u(a, x_-i) - u(x) for each action a along their line.
struct Gains {
  Grid line;
  Eigen::ArrayXd mean;
  Eigen::ArrayXd standard_error;

  [[nodiscard]] Eigen::ArrayXd bound(double z) const { return mean + z * standard_error; }
  [[nodiscard]] double top(double z) const { return (mean + z * standard_error).maxCoeff(); }
};

namespace detail {

/// The two utilities move together, so the gain's variance is s²(a, x_-i) + s²(x) - 2·cov.
/// `with_own` is that covariance, and x the profile that `line` was drawn through.
inline Gains gains_along(const Posterior& posterior, const Grid& line, const Expansion& with_own) {
  const Index own = line.position(line.base());
  const Eigen::ArrayXd mean = posterior.direction() * posterior.mean(with_own.player, line);
  const Eigen::ArrayXd variance = posterior.variance(with_own.player, line);
  const Eigen::ArrayXd covariance = posterior.evaluate(with_own, line);
  Gains out{line, mean - mean[own], (variance + variance[own] - 2 * covariance).max(0.0).sqrt()};
  out.standard_error[own] = 0;
  return out;
}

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
  const std::vector<Term> faced = x.situations(posterior.space(), player, true);
  Eigen::VectorXd mean = filled_vector(posterior.space().actions(player).size());
  for (const Term& each : faced) {
    const Grid line = Grid::line(posterior.space(), each.profile, player);
    add_scaled(mean.data(), each.weight, posterior.mean(player, line).data(), mean.size());
  }
  return {std::move(mean), posterior.action_covariance(player, faced)};
}

/// B(x) = Σ_i max_a (mean + z·deviation) of the gains at x. A negative z gives a lower bound.
inline double paired_bound(const std::vector<Gains>& at, double z) {
  double total = 0;
  for (const Gains& player : at) total += player.top(z);
  return total;
}

}  // namespace detail

/// A continuous player's line ends with the actions of greatest mean gain and of greatest bound at
/// 3 deviations.
inline Gains gains(const Posterior& posterior, const Profile& x, Index player) {
  const detail::Expansion with_own = posterior.covariance_with(player, {{x, 1}});
  const auto along = [&](const Grid& line) {
    return detail::gains_along(posterior, line, with_own);
  };
  Gains sampled = along(Grid::line(posterior.space(), x, player));
  if (posterior.space().actions(player).is_finite()) return sampled;

  const auto actions_of = [](const Grid& line) -> const Eigen::MatrixXd& {
    return line.axes().front().actions.rows();
  };
  Eigen::MatrixXd others = actions_of(sampled.line).bottomRows(sampled.line.size() - 1);
  for (const double z : {0.0, 3.0}) {
    const LineMaximum best =
        line_maximum(sampled.line, sampled.bound(z), [&](const Grid& nearby) -> Eigen::ArrayXd {
          return along(Grid::line(posterior.space(), x, player, actions_of(nearby)))
              .bound(z)
              .tail(nearby.size());
        });
    others = detail::stacked(others, detail::as_row(best.profile.action(player)));
  }
  return along(Grid::line(posterior.space(), x, player, others));
}

/// The gains from always taking one action. Their line runs through the likeliest profile.
inline Gains gains(const Posterior& posterior, const MixedProfile& x, Index player) {
  if (x.is_pure()) return gains(posterior, x.likeliest(), player);
  const detail::Prospects each = detail::prospects(posterior, x, player);
  const Eigen::VectorXd& own = x.strategies()[player];
  const Eigen::VectorXd with_own = detail::multiply(each.covariance, own);
  const double mean = own.dot(each.mean);
  const double variance = own.dot(with_own);
  Gains out{Grid::line(posterior.space(), x.likeliest(), player), Eigen::ArrayXd(own.size()),
            Eigen::ArrayXd(own.size())};
  for (Index a = 0; a < own.size(); ++a) {
    out.mean[a] = posterior.direction() * (each.mean[a] - mean);
    out.standard_error[a] =
        std::sqrt(std::max(each.covariance(a, a) + variance - 2 * with_own[a], 0.0));
  }
  return out;
}

/// Every player's gains. `go_on` sees each as it comes, and may change it or cut the list short.
inline std::vector<Gains> gains(const Posterior& posterior, const MixedProfile& x,
                                const std::function<bool(Gains&)>& go_on = {}) {
  const ProfileSpace& space = posterior.space();
  std::vector<Gains> all;
  all.reserve(space.players());
  for (Index i = 0; i < space.players(); ++i) {
    const Index twin = space.first_twin(x.likeliest(), i);
    all.push_back(
        twin == i ? gains(posterior, x, i)
                  : Gains{all[twin].line.for_twin(i), all[twin].mean, all[twin].standard_error});
    if (go_on && !go_on(all.back())) break;
  }
  return all;
}

}  // namespace arise
