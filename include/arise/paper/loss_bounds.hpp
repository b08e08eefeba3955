#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>
#include <arise/paper/utility_bounds.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/lines.hpp>

namespace arise {
namespace detail {

/// A run of this many bounds stays in the first cache.
inline constexpr Index swept_together = 512;

inline bool meets(const Mask& within, Index first, Index count) {
  return within.size() == 0 || std::memchr(&within[first], 1, count) != nullptr;
}

/// Gives minus infinity to the values, from position `first` on, that are not `within`.
inline void keep_within(Eigen::ArrayXd& values, const Mask& within, Index first) {
  for (Index k = 0; within.size() > 0 && k < values.size(); ++k) {
    if (!within[first + k]) values[k] = -infinity;
  }
}

}  // namespace detail

/// Equations 2 and 3: bounds on the partial maximum v_i(x_-i) = max_a u_i(a, x_-i), for each of one
/// player's lines. The maxima range over the profiles `within` a set S, by default all; a line that
/// misses S has minus infinity.
///
///     UCB_v,i = max_a U_i(a, x_-i)        LCB_v,i = max_a L_i(a, x_-i)
///
///     const PartialMaximumBounds best{grid, utilities, 0};  // best.at(line)
struct PartialMaximumBounds : Bounds {
  PartialMaximumBounds(const Grid& grid, const UtilityBounds& utilities, Index player,
                       const Mask& within = {}) {
    detail::require(utilities.players() == grid.space().players(), "there are bounds for ",
                    utilities.players(), " players; the game has ", grid.space().players());
    detail::require(within.size() == 0 || within.size() == grid.size(), "the set has ",
                    within.size(), " flags for a grid of ", grid.size(),
                    " profiles; it needs one each");
    grid.space().require_player(player);
    const Grid::Axis& axis = detail::checked_axis(grid, utilities.size(player), player);
    lower = upper = detail::filled_array(grid.size() / axis.actions.size(), -infinity);
    Bounds run;
    for (Index first = 0; first < grid.size(); first += detail::swept_together) {
      const Index count = std::min(detail::swept_together, grid.size() - first);
      if (!detail::meets(within, first, count)) continue;
      utilities.read(player, first, count, run);
      detail::keep_within(run.lower, within, first);
      detail::keep_within(run.upper, within, first);
      detail::raise_maxima(lower, axis, first, {run.lower.data(), count});
      detail::raise_maxima(upper, axis, first, {run.upper.data(), count});
    }
  }
};

/// Bounds at each profile on the loss of equation 1, f(x) = Σ_i [v_i(x_-i) - u_i(x)].
///
///     UCB_f = Σ_i [UCB_v,i - L_i]         LCB_f = Σ_i [LCB_v,i - U_i]
///
///     const LossBounds loss{grid, utilities};  // loss.at(grid.position(x))
struct LossBounds : Bounds {
  LossBounds(const Grid& grid, const UtilityBounds& utilities)
      : Bounds{Eigen::ArrayXd(grid.size()), Eigen::ArrayXd(grid.size())} {
    sweep(grid, utilities, {}, [&](Index first, const Bounds& loss) {
      std::copy_n(loss.lower.data(), loss.lower.size(), &lower[first]);
      std::copy_n(loss.upper.data(), loss.upper.size(), &upper[first]);
    });
  }

  /// The fast path, which stores nothing. With the partial maxima over `within`, it hands `work`
  /// the first position and the bounds of each run that meets that set, perhaps from several
  /// threads.
  static void sweep(const Grid& grid, const UtilityBounds& utilities, const Mask& within,
                    const std::function<void(Index, Bounds&)>& work) {
    constexpr Index tile = 32 * detail::swept_together;
    const Index players = grid.space().players();
    std::vector<Bounds> best(players);
    detail::for_each_tile(
        players, 1,
        [&](Index i, Index /*one*/) { best[i] = PartialMaximumBounds{grid, utilities, i, within}; },
        grid.size() >= 8 * tile ? 2 : players + 1);
    detail::for_each_tile(grid.size(), tile, [&](Index begin, Index size) {
      Bounds own;
      for (Index first = begin; first < begin + size; first += detail::swept_together) {
        const Index count = std::min(detail::swept_together, begin + size - first);
        if (!detail::meets(within, first, count)) continue;
        Bounds loss{detail::filled_array(count), detail::filled_array(count)};
        for (Index i = 0; i < players; ++i) {
          utilities.read(i, first, count, own);
          detail::add_gains(loss.lower, best[i].lower, *grid.axis(i), first, own.upper);
          detail::add_gains(loss.upper, best[i].upper, *grid.axis(i), first, own.lower);
        }
        work(first, loss);
      }
    });
  }
};

inline Bounds partial_maximum_bounds(const Grid& grid, const UtilityBounds& utilities, Index player,
                                     const Mask& within = {}) {
  return PartialMaximumBounds{grid, utilities, player, within};
}

inline Bounds loss_bounds(const Grid& grid, const UtilityBounds& utilities) {
  return LossBounds{grid, utilities};
}

}  // namespace arise
