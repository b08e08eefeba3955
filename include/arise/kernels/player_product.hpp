#pragma once

#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {
namespace detail {

/// Row k of the original is row `slot[k]` of `rows`.
struct DistinctRows {
  Eigen::MatrixXd rows;
  std::vector<Index> slot;
};

inline DistinctRows distinct_rows(const Eigen::MatrixXd& points, Index first, Index width) {
  const auto before = [&](Index a, Index b) {
    for (Index c = first; c < first + width; ++c) {
      if (points(a, c) != points(b, c)) return points(a, c) < points(b, c);
    }
    return false;
  };
  std::vector<Index> order(points.rows());
  std::iota(order.begin(), order.end(), Index{0});
  std::sort(order.begin(), order.end(), before);
  DistinctRows distinct{Eigen::MatrixXd(points.rows(), width), std::vector<Index>(order.size())};
  Index count = 0;
  for (Index k = 0; k < points.rows(); ++k) {
    if (k == 0 || before(order[k - 1], order[k])) {
      for (Index c = 0; c < width; ++c) distinct.rows(count, c) = points(order[k], first + c);
      ++count;
    }
    distinct.slot[order[k]] = count - 1;
  }
  distinct.rows.conservativeResize(count, width);
  return distinct;
}

/// out(i, j) *= table(rows[i], columns[j])
inline void multiply_by_lookup(Eigen::MatrixXd& out, const Eigen::MatrixXd& table,
                               const std::vector<Index>& rows, const std::vector<Index>& columns) {
  for (Index j = 0; j < out.cols(); ++j) {
    const double* const source = table.col(columns[j]).data();
    double* const target = out.col(j).data();
    for (Index i = 0; i < out.rows(); ++i) target[i] *= source[rows[i]];
  }
}

}  // namespace detail

/// k(x, y) = Π_i k_i(x_i, y_i), where each factor reads its own run of coordinates. With one factor
/// a player, the posterior takes the fast path. Factors are only evaluated at distinct actions.
///
///     PlayerProduct kernel{{Matern52{0.5}, 1}, {SquaredExponential{0.5, 0.5}, 2}};
class PlayerProduct {
 public:
  struct Factor {
    AnyKernel kernel;
    Index dimension;
  };

  explicit PlayerProduct(std::vector<Factor> factors) : factors_{std::move(factors)} {
    for (const Factor& factor : factors_) {
      detail::require(factor.dimension > 0, "a factor's dimension is ", factor.dimension,
                      "; it must be positive");
      first_column_.push_back(first_column_.back() + factor.dimension);
    }
  }

  PlayerProduct(std::initializer_list<Factor> factors)
      : PlayerProduct(std::vector<Factor>(factors)) {}

  [[nodiscard]] const std::vector<Factor>& factors() const { return factors_; }

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return matrix(detail::as_row(x), detail::as_row(y))(0, 0);
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    Eigen::MatrixXd out = Eigen::MatrixXd::Ones(a.rows(), b.rows());
    require_dimension(a);
    require_dimension(b);
    for (Index i = 0; i < count(); ++i) {
      if (a.rows() == 1) {  // sorting out the distinct actions would cost more than it saves
        out.array() *= factors_[i].kernel.matrix(part(b, i), part(a, i)).transpose().array();
        continue;
      }
      const detail::DistinctRows left = actions(a, i);
      const detail::DistinctRows right = &a == &b ? left : actions(b, i);
      detail::multiply_by_lookup(out, factors_[i].kernel.matrix(left.rows, right.rows), left.slot,
                                 right.slot);
    }
    return out;
  }

  [[nodiscard]] Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const {
    require_dimension(points);
    Eigen::VectorXd out = Eigen::VectorXd::Ones(points.rows());
    for (Index i = 0; i < count(); ++i) {
      out.array() *= factors_[i].kernel.diagonal(part(points, i)).array();
    }
    return out;
  }

  /// Factor i sees the weights times all the other factors, summed over equal actions.
  [[nodiscard]] Eigen::VectorXd gradient(const Eigen::MatrixXd& points,
                                         const Eigen::MatrixXd& weights) const {
    std::vector<detail::DistinctRows> distinct;
    std::vector<Eigen::MatrixXd> tables;
    for (Index i = 0; i < count(); ++i) {
      distinct.push_back(actions(points, i));
      tables.push_back(factors_[i].kernel.matrix(distinct[i].rows, distinct[i].rows));
    }
    const auto times_factors = [&](Index skipped) {
      Eigen::MatrixXd product = weights;
      for (Index i = 0; i < count(); ++i) {
        if (i != skipped)
          detail::multiply_by_lookup(product, tables[i], distinct[i].slot, distinct[i].slot);
      }
      return product;
    };
    const Eigen::MatrixXd whole = times_factors(-1);
    Eigen::VectorXd out;
    for (Index i = 0; i < count(); ++i) {
      // Dividing a factor out of the whole is cheaper than multiplying the others, where it can be
      // done.
      const bool divisible = tables[i].cwiseAbs().minCoeff() > 1e-100;
      Eigen::MatrixXd others =
          divisible ? pooled(whole, distinct[i]) : pooled(times_factors(i), distinct[i]);
      if (divisible) others.array() /= tables[i].array();
      out = detail::joined(out, factors_[i].kernel.gradient(distinct[i].rows, others));
    }
    return out;
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const {
    std::vector<Hyperparameter> all;
    for (const Factor& factor : factors_) {
      all = detail::joined(std::move(all), factor.kernel.hyperparameters());
    }
    return all;
  }

  void set_hyperparameters(std::span<const double> values) {
    detail::require_values(values, hyperparameters().size());
    for (Factor& factor : factors_) values = detail::take_hyperparameters(factor.kernel, values);
  }

 private:
  [[nodiscard]] Index count() const { return std::ssize(factors_); }

  void require_dimension(const Eigen::MatrixXd& points) const {
    detail::require(points.cols() == first_column_.back(), "the kernel's factors read ",
                    first_column_.back(), " coordinates and the points have ", points.cols());
  }

  [[nodiscard]] Eigen::MatrixXd part(const Eigen::MatrixXd& points, Index i) const {
    return points.middleCols(first_column_[i], factors_[i].dimension);
  }

  [[nodiscard]] detail::DistinctRows actions(const Eigen::MatrixXd& points, Index i) const {
    require_dimension(points);
    return detail::distinct_rows(points, first_column_[i], factors_[i].dimension);
  }

  static Eigen::MatrixXd pooled(const Eigen::MatrixXd& weights, const detail::DistinctRows& by) {
    const Index size = by.rows.rows();
    Eigen::MatrixXd columns = Eigen::MatrixXd::Zero(weights.rows(), size);
    for (Index j = 0; j < weights.cols(); ++j) columns.col(by.slot[j]) += weights.col(j);
    Eigen::MatrixXd out = Eigen::MatrixXd::Zero(size, size);
    for (Index j = 0; j < size; ++j) {
      for (Index i = 0; i < weights.rows(); ++i) out(by.slot[i], j) += columns(i, j);
    }
    return out;
  }

  std::vector<Factor> factors_;
  std::vector<Index> first_column_{0};
};

}  // namespace arise
