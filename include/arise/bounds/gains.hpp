#pragma once

#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// The posterior of one player's gain u(a, x_-i) - u(x) for each action a along their line.
struct Gains {
  Grid line;
  Eigen::ArrayXd mean;
  Eigen::ArrayXd deviation;

  [[nodiscard]] Eigen::ArrayXd bound(double z) const { return mean + z * deviation; }
};

/// The two utilities move together, so the gain's variance is s²(a, x_-i) + s²(x) - 2·cov.
inline Gains gains(const Posterior& posterior, const Profile& x, Index player) {
  const Grid line = Grid::line(posterior.space(), x, player);
  const Index own = line.position(x);
  const Eigen::ArrayXd mean = posterior.mean(player, line);
  const Eigen::ArrayXd variance = posterior.variance(player, line);
  const Eigen::ArrayXd covariance =
      posterior.evaluate(posterior.covariance_with(player, {x}, Eigen::VectorXd::Ones(1)), line);
  Gains out{line, mean - mean[own], (variance + variance[own] - 2 * covariance).max(0.0).sqrt()};
  out.deviation[own] = 0;
  return out;
}

inline std::vector<Gains> gains(const Posterior& posterior, const Profile& x) {
  std::vector<Gains> all;
  all.reserve(posterior.players());
  for (Index i = 0; i < posterior.players(); ++i) all.push_back(gains(posterior, x, i));
  return all;
}

/// B(x) = Σ_i max_a (mean + z·deviation) of the gains at x. A negative z gives a lower bound.
inline double paired_bound(const std::vector<Gains>& at, double z) {
  double total = 0;
  for (const Gains& player : at) total += player.bound(z).maxCoeff();
  return total;
}

}  // namespace arise
