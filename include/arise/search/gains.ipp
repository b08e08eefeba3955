#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <arise/search/gains.hpp>
#include <arise/search/prospects.hpp>
#include <arise/space/line_maximum.hpp>

namespace arise {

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

}  // namespace detail

ARISE_DECL Gains gains(const Posterior& posterior, const Profile& x, Index player) {
  const detail::Expansion with_own = posterior.covariance_with(player, {{x, 1}});
  const auto along = [&](const Grid& line) {
    return detail::gains_along(posterior, line, with_own);
  };
  Gains sampled = along(Grid::sampled_line(posterior.space(), x, player));
  if (!posterior.space().actions(player).is_dense()) return sampled;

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

ARISE_DECL Gains gains(const Posterior& posterior, const MixedProfile& x, Index player) {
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

ARISE_DECL std::vector<Gains> gains(const Posterior& posterior, const MixedProfile& x,
                                    const std::function<bool(Gains&)>& go_on) {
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
