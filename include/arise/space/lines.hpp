#pragma once

#include <algorithm>
#include <concepts>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/space/grid.hpp>

namespace arise {
namespace detail {

/// Calls `work(line, position, count)` on runs of `count` positions whose lines along `axis` are
/// consecutive too. Only for an axis of stride above 1.
template <std::invocable<Index, Index, Index> Work>
void for_each_run(Index size, const Grid::Axis& axis, const Work& work) {
  const Index block = axis.stride * axis.actions.size();
  for (Index position = 0; position < size; position += axis.stride) {
    work(position / block * axis.stride, position, axis.stride);
  }
}

inline const Grid::Axis& checked_axis(const Grid& grid, const Eigen::ArrayXd& values,
                                      Index player) {
  require(values.size() == grid.size(), "there are ", values.size(), " values for a grid of ",
          grid.size(), " profiles; it needs one each");
  const Grid::Axis* const axis = grid.axis(player);
  if (axis == nullptr) throw InvalidInput{text("the grid has no axis for player ", player)};
  return *axis;
}

}  // namespace detail

/// max_a values(a, x_-i) for each of `player`'s lines, in the order of x_-i.
inline Eigen::ArrayXd line_maxima(const Grid& grid, const Eigen::ArrayXd& values, Index player) {
  const Grid::Axis& axis = detail::checked_axis(grid, values, player);
  const Index length = axis.actions.size();
  Eigen::ArrayXd maxima = Eigen::ArrayXd::Constant(grid.size() / length, -infinity);
  if (axis.stride == 1) {
    for (Index k = 0; k < maxima.size(); ++k)
      maxima[k] = values.segment(k * length, length).maxCoeff();
  } else {
    detail::for_each_run(grid.size(), axis, [&](Index line, Index position, Index count) {
      maxima.segment(line, count) =
          maxima.segment(line, count).max(values.segment(position, count));
    });
  }
  return maxima;
}

/// total(x) += maxima(x_-i) - own(x): what `player` would gain by moving to the top of their line.
inline void add_gains(Eigen::ArrayXd& total, const Grid& grid, const Eigen::ArrayXd& maxima,
                      const Eigen::ArrayXd& own, Index player) {
  const Grid::Axis& axis = detail::checked_axis(grid, own, player);
  const Index length = axis.actions.size();
  if (axis.stride == 1) {
    for (Index k = 0; k < maxima.size(); ++k) {
      total.segment(k * length, length) += maxima[k] - own.segment(k * length, length);
    }
  } else {
    detail::for_each_run(grid.size(), axis, [&](Index line, Index position, Index count) {
      total.segment(position, count) += maxima.segment(line, count) - own.segment(position, count);
    });
  }
}

/// max_a reached(a, x_-i) - own(x) at each x.
inline Eigen::ArrayXd line_gains(const Grid& grid, const Eigen::ArrayXd& reached,
                                 const Eigen::ArrayXd& own, Index player) {
  Eigen::ArrayXd gains = Eigen::ArrayXd::Zero(grid.size());
  add_gains(gains, grid, line_maxima(grid, reached, player), own, player);
  return gains;
}

/// f(x) = Σ_i [max_a u_i(a, x_-i) - u_i(x)] over a whole grid; `utility(i)` gives u_i over it.
template <std::invocable<Index> Utility>
Eigen::ArrayXd losses(const Grid& grid, const Utility& utility) {
  Eigen::ArrayXd total = Eigen::ArrayXd::Zero(grid.size());
  for (Index i = 0; i < grid.space().players(); ++i) {
    const Eigen::ArrayXd& values = utility(i);
    add_gains(total, grid, line_maxima(grid, values, i), values, i);
  }
  return total;
}

}  // namespace arise
