#pragma once

#include <cmath>
#include <concepts>
#include <initializer_list>
#include <span>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// A correlation as a function of the squared scaled distance q = r². `slope` is -2 d/dq of it.
template <class S>
concept RadialShape = requires(const Eigen::ArrayXXd& q) {
  { S::value(q) } -> std::same_as<Eigen::ArrayXXd>;
  { S::slope(q) } -> std::same_as<Eigen::ArrayXXd>;
};

/// A kernel of r² = Σ_c ((x_c - y_c) / l_c)², with one length scale l_c a coordinate. Fitting
/// starts from the given length scales and keeps a log-normal prior around them.
///
///     Matern52 kernel{0.4, 0.9};
template <RadialShape Shape>
class Stationary {
 public:
  explicit Stationary(const Eigen::VectorXd& length_scales) {
    for (const double length : length_scales) add_length(length);
  }

  Stationary(std::initializer_list<double> length_scales) {
    for (const double length : length_scales) add_length(length);
  }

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
    return Shape::value(squared_distances(a, b));
  }

  [[nodiscard]] static Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) {
    return Eigen::VectorXd::Ones(points.rows());
  }

  [[nodiscard]] Eigen::VectorXd gradient(const Eigen::MatrixXd& points,
                                         const Eigen::MatrixXd& weights) const {
    const Eigen::ArrayXXd pull = Shape::slope(squared_distances(points, points)) * weights.array();
    Eigen::VectorXd out = Eigen::VectorXd::Zero(points.cols());
    for (Index c = 0; c < points.cols(); ++c) {
      for (Index j = 0; j < points.rows(); ++j) {
        out[c] += (pull.col(j) * (points.col(c).array() - points(j, c)).square()).sum();
      }
      out[c] *= precision(c);
    }
    return isotropic_ ? Eigen::VectorXd::Constant(1, out.sum()) : out;
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const { return log_lengths_; }

  void set_hyperparameters(std::span<const double> values) {
    detail::require_values(values, log_lengths_.size());
    for (Index c = 0; c < std::ssize(values); ++c) log_lengths_[c].value = values[c];
  }

 private:
  void add_length(double length) {
    log_lengths_.push_back(detail::log_hyperparameter("a length scale", length, 1.0));
  }

  [[nodiscard]] double precision(Index c) const {
    return std::exp(-2 * log_lengths_[isotropic_ ? 0 : c].value);
  }

  [[nodiscard]] Eigen::ArrayXXd squared_distances(const Eigen::MatrixXd& a,
                                                  const Eigen::MatrixXd& b) const {
    detail::require((isotropic_ || a.cols() == std::ssize(log_lengths_)) && b.cols() == a.cols(),
                    "the kernel has ", log_lengths_.size(), " length scales and the points have ",
                    a.cols(), " and ", b.cols(), " coordinates; it needs one for each coordinate");
    Eigen::ArrayXXd q = Eigen::ArrayXXd::Zero(a.rows(), b.rows());
    for (Index c = 0; c < a.cols(); ++c) {
      const double weight = precision(c);
      for (Index j = 0; j < b.rows(); ++j) {
        q.col(j) += weight * (a.col(c).array() - b(j, c)).square();
      }
    }
    return q;
  }

  std::vector<Hyperparameter> log_lengths_;
  bool isotropic_ = false;
};

namespace shapes {

/// exp(-x), held far above the subnormal numbers, whose arithmetic is slow.
inline Eigen::ArrayXXd decay(const Eigen::ArrayXXd& x) { return (-x.min(100.0)).exp(); }

/// exp(-r² / 2)
struct SquaredExponential {
  static Eigen::ArrayXXd value(const Eigen::ArrayXXd& q) { return decay(0.5 * q); }
  static Eigen::ArrayXXd slope(const Eigen::ArrayXXd& q) { return value(q); }
};

/// exp(-r)
struct Matern12 {
  static Eigen::ArrayXXd value(const Eigen::ArrayXXd& q) { return decay(q.sqrt()); }
  static Eigen::ArrayXXd slope(const Eigen::ArrayXXd& q) {
    return value(q) / q.sqrt().max(1e-100);  // only ever multiplied by a part of q
  }
};

/// (1 + s) exp(-s) with s = √3 r
struct Matern32 {
  static Eigen::ArrayXXd value(const Eigen::ArrayXXd& q) {
    const Eigen::ArrayXXd s = (3.0 * q).sqrt();
    return (1.0 + s) * decay(s);
  }
  static Eigen::ArrayXXd slope(const Eigen::ArrayXXd& q) { return 3.0 * decay((3.0 * q).sqrt()); }
};

/// (1 + s + s² / 3) exp(-s) with s = √5 r
struct Matern52 {
  static Eigen::ArrayXXd value(const Eigen::ArrayXXd& q) {
    const Eigen::ArrayXXd s = (5.0 * q).sqrt();
    return (1.0 + s + 5.0 / 3 * q) * decay(s);
  }
  static Eigen::ArrayXXd slope(const Eigen::ArrayXXd& q) {
    const Eigen::ArrayXXd s = (5.0 * q).sqrt();
    return 5.0 / 3 * (1.0 + s) * decay(s);
  }
};

}  // namespace shapes

using SquaredExponential = Stationary<shapes::SquaredExponential>;
using Matern12 = Stationary<shapes::Matern12>;
using Matern32 = Stationary<shapes::Matern32>;
using Matern52 = Stationary<shapes::Matern52>;

}  // namespace arise
