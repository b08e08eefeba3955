#pragma once

#include <algorithm>
#include <utility>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// Every pair (i, j) of points with i >= j, in the order of a lower triangle's columns. A fit makes
/// it once, and evaluates its kernel on it at every step.
struct Pairs {
  explicit Pairs(Eigen::MatrixXd rows)
      : points{std::move(rows)},
        squares(size(), points.cols()),
        distance{detail::filled_vector(size())},
        same(size()) {
    for (Index c = 0; c < points.cols(); ++c) {
      Index pair = 0;
      for (Index j = 0; j < points.rows(); ++j) {
        for (Index i = j; i < points.rows(); ++i, ++pair) {
          const double gap = points(i, c) - points(j, c);
          squares(pair, c) = gap * gap;
          distance[pair] += gap * gap;
        }
      }
    }
    for (Index pair = 0; pair < size(); ++pair) same[pair] = distance[pair] == 0 ? 1 : 0;
  }

  [[nodiscard]] Index size() const { return points.rows() * (points.rows() + 1) / 2; }

  /// The place of the pair (i, j) among those of `count` points, where i >= j.
  static Index place(Index i, Index j, Index count) { return j * count - j * (j + 1) / 2 + i; }

  /// The lower triangle of a square matrix, as one column.
  static Eigen::MatrixXd packed(const Eigen::MatrixXd& matrix) {
    const Index count = matrix.rows();
    Eigen::MatrixXd out(count * (count + 1) / 2, 1);
    for (Index j = 0; j < count; ++j)
      std::copy_n(&matrix(j, j), count - j, &out(place(j, j, count), 0));
    return out;
  }

  /// One a row.
  Eigen::MatrixXd points;
  /// (x_ic - x_jc)², with a row for each pair and a column for each coordinate.
  Eigen::MatrixXd squares;
  /// |x_i - x_j|²
  Eigen::VectorXd distance;
  /// 1 where the two points are equal, and 0 elsewhere.
  Eigen::VectorXd same;
};

namespace detail {

/// to.col(first + c) += weight·from.col(c) for every column of `from`.
inline void add_columns(Eigen::MatrixXd& to, Index first, double weight,
                        const Eigen::MatrixXd& from) {
  add_scaled(to.data() + first * to.rows(), weight, from.data(), from.size());
}

// Two tables of a value and its derivatives, each by its own hyperparameters, make a third.

inline Eigen::MatrixXd sum_rule(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  Eigen::MatrixXd out(a.rows(), a.cols() + b.cols() - 1);
  std::copy(b.data() + b.rows(), b.data() + b.size(), std::copy_n(a.data(), a.size(), out.data()));
  add_scaled(out.data(), 1, b.data(), b.rows());
  return out;
}

inline Eigen::MatrixXd product_rule(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  Eigen::MatrixXd out(a.rows(), a.cols() + b.cols() - 1);
  for (Index c = 0; c < out.cols(); ++c) {
    out.col(c) =
        a.col(c < a.cols() ? c : 0).cwiseProduct(b.col(std::max<Index>(c - a.cols() + 1, 0)));
  }
  return out;
}

}  // namespace detail
}  // namespace arise
