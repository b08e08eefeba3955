#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/utility_bounds.hpp>
#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/lines.hpp>

// Bounds on partial maxima and on the loss. `within` keeps the maxima to a set of profiles; an
// empty one stands for all.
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

/// Bounds on max_a u_i(a, x_-i) for each of `player`'s lines. A line that misses the set has minus
/// infinity.
inline Bounds partial_maximum_bounds(const Grid& grid, const UtilityBounds& utilities, Index player,
                                     const Mask& within = {}) {
  detail::require(utilities.players() == grid.space().players(), "there are bounds for ",
                  utilities.players(), " players; the game has ", grid.space().players());
  detail::require(within.size() == 0 || within.size() == grid.size(), "the set has ", within.size(),
                  " flags for a grid of ", grid.size(), " profiles; it needs one each");
  grid.space().require_player(player);
  const Grid::Axis& axis = detail::checked_axis(grid, utilities.size(player), player);
  const Eigen::ArrayXd nothing = detail::filled_array(grid.size() / axis.actions.size(), -infinity);
  Bounds best{nothing, nothing};
  Bounds run;
  for (Index first = 0; first < grid.size(); first += detail::swept_together) {
    const Index count = std::min(detail::swept_together, grid.size() - first);
    if (!detail::meets(within, first, count)) continue;
    utilities.read(player, first, count, run);
    detail::keep_within(run.lower, within, first);
    detail::keep_within(run.upper, within, first);
    detail::raise_maxima(best.lower, axis, first, {run.lower.data(), count});
    detail::raise_maxima(best.upper, axis, first, {run.upper.data(), count});
  }
  return best;
}

namespace detail {

/// Hands `work` the loss bounds of each run that meets `within`, with its first position, perhaps
/// from several threads.
inline void sweep_losses(const Grid& grid, const UtilityBounds& utilities, const Mask& within,
                         const std::function<void(Index, Bounds&)>& work) {
  constexpr Index tile = 32 * swept_together;
  const Index players = grid.space().players();
  std::vector<Bounds> best(players);
  for_each_tile(
      players, 1,
      [&](Index i, Index /*one*/) { best[i] = partial_maximum_bounds(grid, utilities, i, within); },
      grid.size() >= 8 * tile ? 2 : players + 1);
  for_each_tile(grid.size(), tile, [&](Index begin, Index size) {
    Bounds own;
    for (Index first = begin; first < begin + size; first += swept_together) {
      const Index count = std::min(swept_together, begin + size - first);
      if (!meets(within, first, count)) continue;
      Bounds loss{filled_array(count), filled_array(count)};
      for (Index i = 0; i < players; ++i) {
        utilities.read(i, first, count, own);
        add_gains(loss.lower, best[i].lower, *grid.axis(i), first, own.upper);
        add_gains(loss.upper, best[i].upper, *grid.axis(i), first, own.lower);
      }
      work(first, loss);
    }
  });
}

}  // namespace detail

/// UCB_f = Σ_i [UCB_v,i - L_i] and LCB_f = Σ_i [LCB_v,i - U_i], where v_i is the partial maximum.
inline Bounds loss_bounds(const Grid& grid, const UtilityBounds& utilities) {
  Bounds all{Eigen::ArrayXd(grid.size()), Eigen::ArrayXd(grid.size())};
  detail::sweep_losses(grid, utilities, {}, [&](Index first, const Bounds& loss) {
    std::copy_n(loss.lower.data(), loss.lower.size(), &all.lower[first]);
    std::copy_n(loss.upper.data(), loss.upper.size(), &all.upper[first]);
  });
  return all;
}

}  // namespace arise
