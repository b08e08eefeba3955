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

/// A correlation, and -2 d/dq of it, where q = r² is the squared scaled distance. Each shape gives
/// them from s = √(stretch·q), or from s = q / 2 if it has no stretch, and from e = exp(-s).
struct Correlation {
  double value;
  double slope;
};

struct SquaredExponential {
  static constexpr double stretch = 0;
  static Correlation at(double /*s*/, double e) { return {e, e}; }
};

struct Matern12 {
  static constexpr double stretch = 1;
  /// The slope is only ever multiplied by a part of q.
  static Correlation at(double s, double e) { return {e, e / std::max(s, 1e-100)}; }
};

struct Matern32 {
  static constexpr double stretch = 3;
  static Correlation at(double s, double e) { return {e + s * e, 3 * e}; }
};

struct Matern52 {
  static constexpr double stretch = 5;
  static Correlation at(double s, double e) {
    return {(1 + s + s * s / 3) * e, 5.0 / 3 * (e + s * e)};
  }
};

/// Turns each q into its s, and returns each e. That is held far above the subnormal numbers, whose
/// arithmetic is slow.
[[gnu::noinline]] inline Eigen::ArrayXd decay(Eigen::MatrixXd& q, double stretch) {
  for_each_pack(q.size(), [=, s = q.data()]<class P>(Index k) ARISE_INLINE {
    (stretch > 0 ? (P::filled(stretch) * P::load(s + k)).sqrt() : P::filled(0.5) * P::load(s + k))
        .store(s + k);
  });
  Eigen::ArrayXd exponent(q.size());
  for (Index k = 0; k < q.size(); ++k) exponent[k] = std::max(-q(k), -100.0);
  return exponent.exp();
}

/// to += weight·(from - centre)²
[[gnu::noinline]] inline void add_squares(double* to, double weight, const double* from,
                                          double centre, Index count) {
  for_each_pack(count, [=]<class P>(Index k) ARISE_INLINE {
    const P gap = P::load(from + k) - P::filled(centre);
    P::load(to + k).plus(P::filled(weight), gap * gap).store(to + k);
  });
}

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
        detail::shapes::add_squares(q.data() + j * a.rows(), weight, a.data() + c * a.rows(),
                                    b(j, c), a.rows());
    }
    const Eigen::ArrayXd e = detail::shapes::decay(q, Shape::stretch);
    for (Index k = 0; k < q.size(); ++k) q(k) = Shape::at(q(k), e[k]).value;
    return q;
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
    const Eigen::ArrayXd e = detail::shapes::decay(q, Shape::stretch);
    Eigen::ArrayXd slopes(q.size());
    for (Index k = 0; k < q.size(); ++k) {
      const detail::shapes::Correlation shape = Shape::at(q(k), e[k]);
      out(k) = shape.value;
      slopes[k] = shape.slope;
    }
    for (Index c = 0; c < count; ++c) {
      double* const column = out.data() + (c + 1) * pairs.size();
      detail::set_scaled(column, precision(c), squares + c * pairs.size(), pairs.size());
      detail::multiply_by(column, slopes.data(), pairs.size());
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
