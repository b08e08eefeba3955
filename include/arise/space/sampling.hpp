#pragma once

#include <algorithm>
#include <cmath>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/space/action_set.hpp>

// Finite samples of a continuous action set, one action a row.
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

/// Steps both ways along each coordinate, from the whole range down to a hundred-thousandth of it.
inline Eigen::MatrixXd steps_around(const ActionSet& actions, const Eigen::VectorXd& centre) {
  constexpr Index sizes = 12;
  Eigen::MatrixXd rows(2 * sizes * actions.dimension(), actions.dimension());
  Index k = 0;
  for (Index c = 0; c < actions.dimension(); ++c) {
    double step = actions.span(c);
    for (Index size = 0; size < sizes; ++size, step *= 0.35) {
      for (const double sign : {-1.0, 1.0}) {
        Eigen::VectorXd moved = centre;
        moved[c] = actions.shifted(c, centre[c], sign * step);
        rows.row(k++) = actions.nearest(moved);
      }
    }
  }
  return rows;
}

}  // namespace arise
