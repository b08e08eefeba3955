#pragma once

#include <cmath>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// k(x, y) = c, with c fitted. As a factor it weighs one term of a sum.
class Constant : public detail::Tunable {
 public:
  explicit Constant(double value = 1)
      : Constant{detail::log_hyperparameter("a constant kernel's value", value, 2.0)} {}

  explicit Constant(Hyperparameter log_value) { parameters = {log_value}; }

  double operator()(const Eigen::VectorXd& /*x*/, const Eigen::VectorXd& /*y*/) const {
    return value();
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    return detail::filled_matrix(a.rows(), b.rows(), value());
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    return detail::filled_matrix(pairs.size(), 2, value());
  }

 private:
  [[nodiscard]] double value() const { return std::exp(parameters[0].value); }
};

/// k(x, y) = x·y
struct Linear {
  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return detail::dot(x, y);
  }

  [[nodiscard]] static Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
    return detail::multiply_transposed(a, b);
  }
};

/// The polynomials of degree two on the unit box: ((1 + u·v / d) / 2)², with
/// u = 2x - 1 and v = 2y - 1.
struct Quadratic {
  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return matrix(detail::as_row(x), detail::as_row(y))(0, 0);
  }

  [[nodiscard]] static Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
    Eigen::MatrixXd out = detail::multiply_transposed(centred(a), centred(b));
    for (Index k = 0; k < out.size(); ++k) out(k) = (0.5 + out(k)) * (0.5 + out(k));
    return out;
  }

  [[nodiscard]] static Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) {
    const Eigen::MatrixXd u = centred(points);
    Eigen::VectorXd inner = detail::filled_vector(u.rows(), 0.5);
    for (Index c = 0; c < u.cols(); ++c) {
      for (Index k = 0; k < u.rows(); ++k) inner[k] += u(k, c) * u(k, c);
    }
    detail::multiply_by(inner.data(), inner.data(), inner.size());
    return inner;
  }

 private:
  /// u / √(2d)
  static Eigen::MatrixXd centred(Eigen::MatrixXd points) {
    const double weight = std::sqrt(2 / static_cast<double>(points.cols()));
    for (Index k = 0; k < points.size(); ++k) points(k) = weight * (points(k) - 0.5);
    return points;
  }
};

/// k(x, y) = 1 if x = y, and 0 otherwise.
struct SamePoint {
  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return x == y ? 1.0 : 0.0;
  }
};

}  // namespace arise
