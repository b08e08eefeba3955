#pragma once

#include <algorithm>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/loss_bounds.hpp>
#include <arise/core/types.hpp>
#include <arise/space/grid.hpp>

namespace arise {

/// The profiles that may still be equilibria. It is never empty.
struct Region {
  Mask members{};
  /// The bounds rule out every profile, so the region holds those that may have the least loss.
  bool no_equilibrium = false;

  [[nodiscard]] Index size() const { return members.count(); }
};

/// R = {x : LCB_f(x) <= min(min UCB_f, 0)}, or with the threshold min UCB_f where that is empty.
inline Region region_of_interest(const Bounds& loss) {
  const double least_upper = loss.upper.minCoeff();
  const double threshold = std::min(least_upper, 0.0);
  const bool empty = loss.lower.minCoeff() > threshold;
  return {loss.lower <= (empty ? least_upper : threshold), empty};
}

/// α(x, S) = UCB_f(x, S) - LCB_f(x, S) on the set S, and minus infinity off it.
inline Eigen::ArrayXd acquisition(const Grid& grid, const std::vector<Bounds>& utilities,
                                  const Mask& within) {
  const Bounds loss = loss_bounds(grid, utilities, within);
  return within.select(loss.upper - loss.lower, -infinity);
}

}  // namespace arise
