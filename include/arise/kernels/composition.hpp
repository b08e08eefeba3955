#pragma once

#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/kernels/elementary.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// The sum or the product of two kernels of the same points. Hyperparameters go left to right.
///
///     auto kernel = Matern52{0.5, 0.5} + 0.1 * Linear{};
template <char operation, Kernel Left, Kernel Right>
class Composition {
 public:
  Composition(Left left, Right right) : left_{std::move(left)}, right_{std::move(right)} {}

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return operation == '+' ? left_(x, y) + right_(x, y) : left_(x, y) * right_(x, y);
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    return combine(kernels::matrix(left_, a, b), kernels::matrix(right_, a, b));
  }

  [[nodiscard]] Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const {
    return combine(kernels::diagonal(left_, points), kernels::diagonal(right_, points));
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    const Eigen::MatrixXd left = kernels::derivatives(left_, pairs);
    const Eigen::MatrixXd right = kernels::derivatives(right_, pairs);
    if (operation == '*') return detail::product_rule(left, right);
    Eigen::MatrixXd out(left.rows(), left.cols() + right.cols() - 1);
    out.rightCols(right.cols()) = right;
    out.leftCols(left.cols()) = left;
    out.col(0) += right.col(0);
    return out;
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const {
    return detail::joined(kernels::hyperparameters(left_), kernels::hyperparameters(right_));
  }

  void set_hyperparameters(std::span<const double> values) {
    detail::require_values(values, hyperparameters().size());
    kernels::set_hyperparameters(right_, detail::take_hyperparameters(left_, values));
  }

 private:
  static Eigen::MatrixXd combine(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
    if (operation == '+') return a + b;
    return a.cwiseProduct(b);
  }

  Left left_;
  Right right_;
};

template <Kernel Left, Kernel Right>
Composition<'+', Left, Right> operator+(Left left, Right right) {
  return {std::move(left), std::move(right)};
}

template <Kernel Left, Kernel Right>
Composition<'*', Left, Right> operator*(Left left, Right right) {
  return {std::move(left), std::move(right)};
}

/// `kernel` times a fitted weight that starts at `weight`.
template <Kernel K>
Composition<'*', Constant, K> operator*(double weight, K kernel) {
  return {Constant{weight}, std::move(kernel)};
}

}  // namespace arise
