#pragma once

#include <algorithm>
#include <concepts>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/simd.hpp>
#include <arise/core/types.hpp>
#include <arise/space/grid.hpp>

// Values at the positions of a grid, reduced along one player's lines. Lines are numbered in the
// order of x_-i.
namespace arise {
namespace detail {

/// Cuts `size` positions from `first` on into runs, and calls `work(line, offset, count)` on each.
/// Along the last axis a run lies in that line; along another, its lines follow on from that one.
template <std::invocable<Index, Index, Index> Work>
void for_each_run(const Grid::Axis& axis, Index first, Index size, const Work& work) {
  const Index length = axis.actions.size();
  const Index period = axis.stride == 1 ? length : axis.stride;
  for (Index offset = 0; offset < size;) {
    const Index position = first + offset;
    const Index count = std::min(period - position % period, size - offset);
    work(position / (axis.stride * length) * axis.stride + position % axis.stride, offset, count);
    offset += count;
  }
}

/// maxima(x_-i) = max(maxima(x_-i), values(x)) at the positions from `first` on.
inline void raise_maxima(Eigen::ArrayXd& maxima, const Grid::Axis& axis, Index first,
                         const Run& values) {
  for_each_run(axis, first, values.size(), [&](Index line, Index offset, Index count) {
    double* const top = maxima.data() + line;
    const double* const part = values.data() + offset;
    if (axis.stride == 1) {
      *top = std::max(*top, greatest(part, count));
    } else {
      for_each_pack(count, [=]<class P>(Index k) ARISE_INLINE {
        P::load(top + k).max(P::load(part + k)).store(top + k);
      });
    }
  });
}

/// total(x) += maxima(x_-i) - own(x), where `total` and `own` begin at position `first`.
inline void add_gains(Eigen::ArrayXd& total, const Eigen::ArrayXd& maxima, const Grid::Axis& axis,
                      Index first, const Eigen::ArrayXd& own) {
  for_each_run(axis, first, own.size(), [&](Index line, Index offset, Index count) {
    double* const sum = total.data() + offset;
    const double* const top = maxima.data() + line;
    const double* const part = own.data() + offset;
    for_each_pack(count, [=, one_line = axis.stride == 1]<class P>(Index k) ARISE_INLINE {
      const P best = one_line ? P::filled(*top) : P::load(top + k);
      (P::load(sum + k) + (best - P::load(part + k))).store(sum + k);
    });
  });
}

inline const Grid::Axis& checked_axis(const Grid& grid, Index values, Index player) {
  require(values == grid.size(), "there are ", values, " values for a grid of ", grid.size(),
          " profiles; it needs one each");
  const Grid::Axis* const axis = grid.axis(player);
  require(axis != nullptr, "the grid has no axis for player ", player);
  return *axis;
}

}  // namespace detail

/// max_a values(a, x_-i) for each of `player`'s lines.
inline Eigen::ArrayXd line_maxima(const Grid& grid, const Eigen::ArrayXd& values, Index player) {
  const Grid::Axis& axis = detail::checked_axis(grid, values.size(), player);
  Eigen::ArrayXd maxima = detail::filled_array(grid.size() / axis.actions.size(), -infinity);
  detail::raise_maxima(maxima, axis, 0, {values.data(), values.size()});
  return maxima;
}

/// max_a reached(a, x_-i) - own(x) at each x.
inline Eigen::ArrayXd line_gains(const Grid& grid, const Eigen::ArrayXd& reached,
                                 const Eigen::ArrayXd& own, Index player) {
  Eigen::ArrayXd gains = detail::filled_array(grid.size());
  detail::add_gains(gains, line_maxima(grid, reached, player),
                    detail::checked_axis(grid, own.size(), player), 0, own);
  return gains;
}

/// f(x) = Σ_i [max_a u_i(a, x_-i) - u_i(x)] over a whole grid; `utility(i)` gives u_i over it.
template <std::invocable<Index> Utility>
Eigen::ArrayXd losses(const Grid& grid, const Utility& utility) {
  Eigen::ArrayXd total = detail::filled_array(grid.size());
  for (Index i = 0; i < grid.space().players(); ++i) {
    const Eigen::ArrayXd& values = utility(i);
    const Eigen::ArrayXd maxima = line_maxima(grid, values, i);
    detail::add_gains(total, maxima, *grid.axis(i), 0, values);
  }
  return total;
}

}  // namespace arise
