#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/lines.hpp>

namespace arise {

/// An interval for each profile of a grid, or for each line.
struct Bounds {
  Eigen::ArrayXd lower{};
  Eigen::ArrayXd upper{};

  [[nodiscard]] Interval at(Index position) const { return {lower[position], upper[position]}; }
};

/// μ_i ± √β·s_i over the whole space, for each player.
inline std::vector<Bounds> utility_bounds(const Posterior& posterior, double beta) {
  detail::require(std::isfinite(beta) && beta >= 0, "beta is ", beta, "; it must not be negative");
  std::vector<Bounds> bounds(posterior.players());
  for (Index i = 0; i < posterior.players(); ++i) {
    bounds[i].upper = (beta * posterior.variances(i)).sqrt();
    bounds[i].lower = posterior.means(i) - bounds[i].upper;
    bounds[i].upper += posterior.means(i);
  }
  return bounds;
}

/// Bounds on max_a u_i(a, x_-i) for each of `player`'s lines.
inline Bounds partial_maximum_bounds(const Grid& grid, const Bounds& utility, Index player) {
  return {line_maxima(grid, utility.lower, player), line_maxima(grid, utility.upper, player)};
}

/// The same with (a, x_-i) kept to `within`. A line that misses the set has minus infinity.
inline Bounds partial_maximum_bounds(const Grid& grid, const Bounds& utility, Index player,
                                     const Mask& within) {
  detail::require(within.size() == grid.size(), "the set has ", within.size(),
                  " flags for a grid of ", grid.size(), " profiles; it needs one each");
  return {line_maxima(grid, within.select(utility.lower, -infinity), player),
          line_maxima(grid, within.select(utility.upper, -infinity), player)};
}

/// UCB_f = Σ_i [UCB_v,i - L_i] and LCB_f = Σ_i [LCB_v,i - U_i], where v_i is the partial maximum
/// over all profiles, or over the set `within` if one is given.
inline Bounds loss_bounds(const Grid& grid, const std::vector<Bounds>& utilities,
                          const Mask& within = {}) {
  detail::require(std::ssize(utilities) == grid.space().players(), "there are bounds for ",
                  utilities.size(), " players; the game has ", grid.space().players());
  Bounds loss{Eigen::ArrayXd::Zero(grid.size()), Eigen::ArrayXd::Zero(grid.size())};
  for (Index i = 0; i < std::ssize(utilities); ++i) {
    const Bounds best = within.size() == 0 ? partial_maximum_bounds(grid, utilities[i], i)
                                           : partial_maximum_bounds(grid, utilities[i], i, within);
    add_gains(loss.lower, grid, best.lower, utilities[i].upper, i);
    add_gains(loss.upper, grid, best.upper, utilities[i].lower, i);
  }
  return loss;
}

/// Narrows `latest` to its overlap with `earlier`. An interval that would be empty, as happens
/// after a refit, starts afresh.
inline void nest(Bounds& latest, const Bounds& earlier) {
  for (Index k = 0; k < earlier.lower.size(); ++k) {
    const double lower = std::max(latest.lower[k], earlier.lower[k]);
    const double upper = std::min(latest.upper[k], earlier.upper[k]);
    if (lower > upper) continue;
    latest.lower[k] = lower;
    latest.upper[k] = upper;
  }
}

}  // namespace arise
