#pragma once

#include <algorithm>
#include <cmath>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/space/action_set.hpp>

// Finite samples of a dense action set, one action a row.
namespace arise {

/// Equal steps along the first coordinate, and irrational rotations, which never bunch, along the
/// others.
inline Eigen::MatrixXd spread(const ActionSet& actions, Index count) {
  detail::require(count >= 2, "spread: count is ", count, "; it must be at least 2");
  const Index dimension = actions.dimension();
  double root = 2;  // of x^d = x + 1, whose powers are the rotations
  for (int k = 0; k < 30; ++k)
    root = std::pow(1 + root, 1 / static_cast<double>(std::max(dimension, Index{2})));
  Eigen::MatrixXd rows(count, dimension);
  Eigen::VectorXd cube = detail::filled_vector(dimension, 0.5);
  for (Index k = 0; k < count; ++k) {
    cube[0] = static_cast<double>(k) / static_cast<double>(count - 1);
    double turn = 1;
    for (Index c = 1; c < dimension; ++c) cube[c] = std::fmod(cube[c] + (turn /= root), 1.0);
    rows.row(k) = actions.from_cube(cube);
  }
  return rows;
}

/// Where a convex utility peaks. Past five coordinates, a box gives its two extreme corners and
/// their neighbours.
inline Eigen::MatrixXd corners(const ActionSet& actions) {
  const Index d = actions.dimension();
  if (actions.is_simplex()) return Eigen::MatrixXd::Identity(d, d);
  const bool all = d <= 5;
  Eigen::MatrixXd rows(all ? Index{1} << d : 2 * d + 2, d);
  for (Index k = 0; k < rows.rows(); ++k) {
    for (Index c = 0; c < d; ++c) {
      const bool high = all ? (k >> c) % 2 == 1 : (k % 2 == 1) != (k / 2 == c);
      rows(k, c) = high ? actions.upper()[c] : actions.lower()[c];
    }
  }
  return rows;
}

/// What stands for the whole set: its corners, and an even spread that grows with its dimension.
inline Eigen::MatrixXd cover(const ActionSet& actions) {
  return detail::stacked(corners(actions),
                         spread(actions, std::clamp<Index>(32 * actions.dimension() + 1, 65, 257)));
}

/// Steps have this many sizes, from the whole range down to a hundred-thousandth of it.
inline constexpr Index step_sizes = 12;
inline constexpr double step_ratio = 0.35;

/// The actions nearest to `centre` ± `step`, where that is a share of each coordinate's range, go
/// into the two `rows` from `first` on.
inline void step_both_ways(Eigen::MatrixXd& rows, Index first, const ActionSet& actions,
                           const Eigen::VectorXd& centre, const Eigen::VectorXd& step) {
  for (const double sign : {-1.0, 1.0}) {
    Eigen::VectorXd moved = centre;
    for (Index c = 0; c < moved.size(); ++c)
      moved[c] = actions.shifted(c, centre[c], sign * step[c] * actions.span(c));
    rows.row(first++) = actions.nearest(moved);
  }
}

/// Steps of every size along the coordinates. Many coordinates share the sizes out among them.
inline Eigen::MatrixXd steps_around(const ActionSet& actions, const Eigen::VectorXd& centre) {
  const Index stride = std::clamp<Index>(centre.size() / 2, 1, 4);
  Eigen::MatrixXd rows(2 * step_sizes / stride * centre.size(), centre.size());
  for (Index c = 0, k = 0; c < centre.size(); ++c) {
    Eigen::VectorXd step = detail::filled_vector(centre.size());
    for (Index size = c % stride; size < step_sizes; size += stride, k += 2) {
      step[c] = std::pow(step_ratio, size);
      step_both_ways(rows, k, actions, centre, step);
    }
  }
  return rows;
}

}  // namespace arise
