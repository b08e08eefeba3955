#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// k(x, y) = c, with c fitted. As a factor it weighs one term of a sum.
class Constant {
 public:
  explicit Constant(double value = 1)
      : log_value_{detail::log_hyperparameter("a constant kernel's value", value, 2.0)} {}

  explicit Constant(Hyperparameter log_value) : log_value_{log_value} {}

  double operator()(const Eigen::VectorXd& /*x*/, const Eigen::VectorXd& /*y*/) const {
    return value();
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    return Eigen::MatrixXd::Constant(a.rows(), b.rows(), value());
  }

  [[nodiscard]] Eigen::VectorXd gradient(const Eigen::MatrixXd& /*points*/,
                                         const Eigen::MatrixXd& weights) const {
    return Eigen::VectorXd::Constant(1, value() * weights.sum());
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const { return {log_value_}; }

  void set_hyperparameters(std::span<const double> values) {
    detail::require_values(values, 1);
    log_value_.value = values[0];
  }

 private:
  [[nodiscard]] double value() const { return std::exp(log_value_.value); }

  Hyperparameter log_value_;
};

/// k(x, y) = x·y
struct Linear {
  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const { return x.dot(y); }

  [[nodiscard]] static Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
    Eigen::MatrixXd out(a.rows(), b.rows());
    detail::multiply_transposed(a, b, out);
    return out;
  }
};

/// The polynomials of degree two on the unit box: ((1 + u·v / d) / 2)², with u = 2x - 1, v = 2y
/// - 1.
struct Quadratic {
  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return matrix(detail::as_row(x), detail::as_row(y))(0, 0);
  }

  [[nodiscard]] static Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
    const double weight = 2 / static_cast<double>(a.cols());
    Eigen::MatrixXd out = Eigen::MatrixXd::Constant(a.rows(), b.rows(), 0.5);
    for (Index j = 0; j < b.rows(); ++j) {
      for (Index c = 0; c < a.cols(); ++c) {
        out.col(j).array() += weight * (b(j, c) - 0.5) * (a.col(c).array() - 0.5);
      }
    }
    return out.cwiseAbs2();
  }

  [[nodiscard]] static Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) {
    const double weight = 2 / static_cast<double>(points.cols());
    return (0.5 + weight * detail::squared_rows(points.array() - 0.5).array()).square();
  }
};

/// k(x, y) = 1 if x = y, and 0 otherwise.
struct SamePoint {
  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return x == y ? 1.0 : 0.0;
  }

  [[nodiscard]] static Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
    Eigen::MatrixXd out = Eigen::MatrixXd::Ones(a.rows(), b.rows());
    for (Index c = 0; c < a.cols(); ++c) {
      for (Index j = 0; j < b.rows(); ++j) {
        const double value = b(j, c);
        for (Index i = 0; i < a.rows(); ++i) out(i, j) = a(i, c) == value ? out(i, j) : 0.0;
      }
    }
    return out;
  }
};

}  // namespace arise
