#pragma once

#include <algorithm>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/loss_bounds.hpp>
#include <arise/core/arrays.hpp>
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

/// The same, without storing the loss bounds unless the threshold needs them.
inline Region region_of_interest(const Grid& grid, const UtilityBounds& utilities) {
  Region region{Mask(grid.size())};
  // min UCB_f is never below 0.
  detail::sweep_losses(grid, utilities, {}, [&](Index first, const Bounds& loss) {
    bool* const members = &region.members[first];
    const Index count = loss.lower.size();
    if (loss.lower.minCoeff() > 0) {
      std::fill_n(members, count, false);
    } else {
      std::transform(loss.lower.data(), loss.lower.data() + count, members,
                     [](double lower) { return lower <= 0; });
    }
  });
  return detail::meets(region.members, 0, grid.size())
             ? region
             : region_of_interest(loss_bounds(grid, utilities));
}

/// α(x, S) = UCB_f(x, S) - LCB_f(x, S) on the set S, and minus infinity off it. The partial maxima
/// range over S, which is by default all profiles.
inline Eigen::ArrayXd acquisition(const Grid& grid, const UtilityBounds& utilities,
                                  const Mask& within = {}) {
  Eigen::ArrayXd all = detail::filled_array(grid.size(), -infinity);
  detail::sweep_losses(grid, utilities, within, [&](Index first, Bounds& loss) {
    loss.upper -= loss.lower;
    detail::keep_within(loss.upper, within, first);
    std::copy_n(loss.upper.data(), loss.upper.size(), &all[first]);
  });
  return all;
}

}  // namespace arise
