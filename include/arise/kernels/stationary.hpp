#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {
namespace detail::shapes {

/// A correlation at squared scaled distances q = r², and -2 d/dq of it. A shape's `at(q)` gives it.
struct Correlation {
  Eigen::MatrixXd value;
  Eigen::MatrixXd slope;
};

/// exp(-rate·x), held far above the subnormal numbers, whose arithmetic is slow.
inline Eigen::MatrixXd decay(const Eigen::MatrixXd& x, double rate = 1) {
  return (-rate * x.array()).max(-100.0).exp();
}

/// exp(-r² / 2)
struct SquaredExponential {
  static Correlation at(const Eigen::MatrixXd& q) {
    Eigen::MatrixXd value = decay(q, 0.5);
    return {value, std::move(value)};
  }
};

/// exp(-r)
struct Matern12 {
  static Correlation at(const Eigen::MatrixXd& q) {
    const Eigen::MatrixXd r = q.cwiseSqrt();
    const Eigen::MatrixXd value = decay(r);
    return {value, value.cwiseQuotient(r.cwiseMax(1e-100))};  // only ever multiplied by a part of q
  }
};

/// (1 + s) exp(-s) with s = √3 r
struct Matern32 {
  static Correlation at(const Eigen::MatrixXd& q) {
    const Eigen::MatrixXd s = (3 * q).cwiseSqrt();
    const Eigen::MatrixXd e = decay(s);
    return {e + s.cwiseProduct(e), 3 * e};
  }
};

/// (1 + s + s² / 3) exp(-s) with s = √5 r
struct Matern52 {
  static Correlation at(const Eigen::MatrixXd& q) {
    const Eigen::MatrixXd s = (5 * q).cwiseSqrt();
    const Eigen::MatrixXd e = decay(s);
    const Eigen::MatrixXd kinked = e + s.cwiseProduct(e);
    return {kinked + 5.0 / 3 * q.cwiseProduct(e), 5.0 / 3 * kinked};
  }
};

}  // namespace detail::shapes

/// A kernel of r² = Σ_c ((x_c - y_c) / l_c)², with one length scale l_c a coordinate. Fitting
/// starts from the given length scales and keeps a log-normal prior around them.
///
///     Matern52 kernel{0.4, 0.9};
template <class Shape>
class Stationary : public detail::Tunable {
 public:
  explicit Stationary(const Eigen::VectorXd& length_scales) {
    for (const double length : length_scales)
      parameters.push_back(detail::log_hyperparameter("a length scale", length, 1.0));
  }

  Stationary(std::initializer_list<double> length_scales)
      : Stationary(Eigen::VectorXd::Map(length_scales.begin(), std::ssize(length_scales))) {}

  /// One length scale for all the coordinates, however many.
  static Stationary isotropic(double length_scale) {
    Stationary kernel{length_scale};
    kernel.isotropic_ = true;
    return kernel;
  }

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return matrix(detail::as_row(x), detail::as_row(y))(0, 0);
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    require_dimension(a);
    require_dimension(b);
    detail::require(a.cols() == b.cols(), "the two sets of points have ", a.cols(), " and ",
                    b.cols(), " coordinates");
    Eigen::MatrixXd q = detail::filled_matrix(a.rows(), b.rows());
    for (Index c = 0; c < a.cols(); ++c) {
      const double weight = precision(c);
      for (Index j = 0; j < b.rows(); ++j)
        q.col(j).array() += weight * (a.col(c).array() - b(j, c)).square();
    }
    return Shape::at(q).value;
  }

  [[nodiscard]] static Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) {
    return detail::filled_vector(points.rows(), 1);
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    require_dimension(pairs.points);
    const Index count = std::ssize(parameters);
    const double* const squares = isotropic_ ? pairs.distance.data() : pairs.squares.data();
    Eigen::MatrixXd out(pairs.size(), 1 + count);
    Eigen::MatrixXd q = detail::filled_matrix(pairs.size(), 1);
    for (Index c = 0; c < count; ++c)
      detail::add_scaled(q.data(), precision(c), squares + c * pairs.size(), pairs.size());
    const detail::shapes::Correlation shape = Shape::at(q);
    std::copy_n(shape.value.data(), pairs.size(), out.data());
    for (Index c = 0; c < count; ++c) {
      double* const column = out.data() + (c + 1) * pairs.size();
      detail::set_scaled(column, precision(c), squares + c * pairs.size(), pairs.size());
      detail::multiply_by(column, shape.slope.data(), pairs.size());
    }
    return out;
  }

 private:
  [[nodiscard]] double precision(Index c) const {
    return std::exp(-2 * parameters[isotropic_ ? 0 : c].value);
  }

  void require_dimension(const Eigen::MatrixXd& points) const {
    detail::require(isotropic_ || points.cols() == std::ssize(parameters), "the kernel has ",
                    parameters.size(), " length scales and the points have ", points.cols(),
                    " coordinates; it needs one for each coordinate");
  }

  bool isotropic_ = false;
};

using SquaredExponential = Stationary<detail::shapes::SquaredExponential>;
using Matern12 = Stationary<detail::shapes::Matern12>;
using Matern32 = Stationary<detail::shapes::Matern32>;
using Matern52 = Stationary<detail::shapes::Matern52>;

}  // namespace arise
