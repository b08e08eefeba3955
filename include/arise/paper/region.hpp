#pragma once

#include <algorithm>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/paper/loss_bounds.hpp>
#include <arise/space/grid.hpp>

namespace arise {

/// α(x, S) = UCB_f(x, S) - LCB_f(x, S) on the set S, and minus infinity off it. The partial maxima
/// range over S, which is by default all profiles.
inline Eigen::ArrayXd acquisition(const Grid& grid, const UtilityBounds& utilities,
                                  const Mask& within = {}) {
  Eigen::ArrayXd all = detail::filled_array(grid.size(), -infinity);
  LossBounds::sweep(grid, utilities, within, [&](Index first, Bounds& loss) {
    loss.upper -= loss.lower;
    detail::keep_within(loss.upper, within, first);
    std::copy_n(loss.upper.data(), loss.upper.size(), &all[first]);
  });
  return all;
}

/// Algorithm 1, line 4: the profiles that may still be equilibria. If there are none, the threshold
/// becomes min UCB_f, so the region is never empty.
///
///     R = {x : LCB_f(x) <= min(min UCB_f, 0)}
///
///     const RegionOfInterest region{grid, utilities};
///     const Profile next = grid.profile(argmax(region.acquisition(grid, utilities)));
struct RegionOfInterest {
  Mask members;
  /// The bounds rule out every profile, so the region holds those that may have the least loss.
  bool no_equilibrium = false;

  explicit RegionOfInterest(const Bounds& loss) {
    const double least_upper = loss.upper.minCoeff();
    const double threshold = std::min(least_upper, 0.0);
    no_equilibrium = loss.lower.minCoeff() > threshold;
    members = loss.lower <= (no_equilibrium ? least_upper : threshold);
  }

  /// The same, without storing the loss bounds unless the threshold needs them.
  RegionOfInterest(const Grid& grid, const UtilityBounds& utilities) : members(grid.size()) {
    // min UCB_f is never below 0.
    LossBounds::sweep(grid, utilities, {}, [&](Index first, const Bounds& loss) {
      const Index count = loss.lower.size();
      if (loss.lower.minCoeff() > 0) {
        std::fill_n(&members[first], count, false);
      } else {
        std::transform(loss.lower.data(), loss.lower.data() + count, &members[first],
                       [](double lower) { return lower <= 0; });
      }
    });
    if (!detail::meets(members, 0, grid.size()))
      *this = RegionOfInterest{LossBounds{grid, utilities}};
  }

  [[nodiscard]] Index size() const { return members.count(); }

  /// α(x, R), which line 5 maximises.
  [[nodiscard]] Eigen::ArrayXd acquisition(const Grid& grid, const UtilityBounds& utilities) const {
    return arise::acquisition(grid, utilities, members);
  }
};

inline RegionOfInterest region_of_interest(const Bounds& loss) { return RegionOfInterest{loss}; }

}  // namespace arise
