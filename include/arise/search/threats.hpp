#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/expansion.hpp>
#include <arise/search/search_state.hpp>

namespace arise {

/// A gain that may spoil a candidate, and that a simulator call could make more certain.
struct Threat {
  /// The gain's covariance with the player's utility at each profile.
  Expansion covariance;
  double deviation;
  double weight;
};

namespace detail {

inline constexpr Index threats_a_player = 4;

/// The few uncertain gains of greatest bound, each weighed by how near it is to the greatest of
/// all.
inline std::vector<std::pair<Index, double>> most_threatening(const Eigen::ArrayXd& bound,
                                                              const Eigen::ArrayXd& deviation) {
  std::vector<std::pair<Index, double>> chosen;
  double widest = 0;
  for (const Index a : least(-bound, threats_a_player)) {
    if (deviation[a] > 0) chosen.emplace_back(a, 0);
    widest = std::max(widest, deviation[a]);
  }
  const double top = bound.maxCoeff();
  double total = 0;
  for (auto& [a, weight] : chosen) {
    weight = std::exp(std::max((bound[a] - top) / (0.5 * widest), -200.0));
    total += weight;
  }
  for (auto& [a, weight] : chosen) weight /= std::max(total, 1.0);
  return chosen;
}

}  // namespace detail

/// Each player's gains at `x` with the greatest bounds at `z` deviations.
inline std::vector<Threat> threats(const SearchState& state, const Profile& x, double z) {
  const std::vector<Gains> all = state.gains(x);
  std::vector<Threat> found;
  for (Index i = 0; i < std::ssize(all); ++i) {
    for (const auto& [a, weight] : detail::most_threatening(all[i].bound(z), all[i].deviation)) {
      found.push_back(
          {state.posterior.covariance_with(i, {all[i].line.profile(a), x}, Eigen::Vector2d{1, -1}),
           all[i].deviation[a], weight});
    }
  }
  return found;
}

/// For each profile of `grid`, how far one call there would shrink the threats' deviations:
/// Σ weight·(s - √(s² - cov² / (variance + noise))).
inline Eigen::ArrayXd shrinkage(const Posterior& posterior, const std::vector<Threat>& threats,
                                const Grid& grid) {
  Eigen::ArrayXd score = Eigen::ArrayXd::Zero(grid.size());
  Eigen::ArrayXd precision;
  Index player = -1;
  for (const Threat& threat : threats) {
    if (player != threat.covariance.player) {
      player = threat.covariance.player;
      if (grid.is_whole()) static_cast<void>(posterior.variances(player));  // keeps them current
      precision = 1 / (posterior.variance(player, grid) + posterior.noise_variance(player));
    }
    const Eigen::ArrayXd covariance = posterior.evaluate(threat.covariance, grid);
    const double s = threat.deviation;
    score += threat.weight * (s - (s * s - covariance.square() * precision).max(0.0).sqrt());
  }
  return score;
}

/// A factor of `bonus` for each action of a profile that no call has used.
inline Eigen::ArrayXd novelty(const Posterior& posterior, const Grid& grid, double bonus) {
  Eigen::ArrayXd weight = Eigen::ArrayXd::Ones(grid.size());
  for (const Grid::Axis& axis : grid.axes()) {
    const Mask untried = posterior.untried(axis.player);
    for (Index k = 0; k < grid.size(); ++k) weight[k] *= untried[axis.step_at(k)] ? bonus : 1;
  }
  return weight;
}

/// The query that most shrinks the threats to `x`, with a bonus for `novelty`.
inline Profile sharpen(const SearchState& state, const Profile& x, double z, double bonus = 1) {
  const Grid& grid = state.posterior.grid();
  Eigen::ArrayXd score = shrinkage(state.posterior, threats(state, x, z), grid);
  if (bonus > 1) score *= novelty(state.posterior, grid, bonus);
  return state.best(grid, std::move(score));
}

}  // namespace arise
