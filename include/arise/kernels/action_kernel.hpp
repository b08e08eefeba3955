#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/kernels/elementary.hpp>
#include <arise/kernels/equal_rows.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// The centre of the prior on log r: most utilities have no jumps.
inline constexpr double usual_log_rough = -14;

/// One player's factor of the default kernel: (c + smooth + r·[same action]) / (1 + c + r).
/// c lets the players' effects add; r absorbs jumps. Hyperparameters: smooth's, log c, log r.
template <Kernel Smooth>
class ActionKernel {
 public:
  explicit ActionKernel(Smooth smooth, double log_rough = usual_log_rough)
      : smooth_{std::move(smooth)}, log_rough_{log_rough, usual_log_rough, 6, -40, 8} {}

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return (shared() + smooth_(x, y) + rough() * SamePoint{}(x, y)) / total();
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    Eigen::MatrixXd out = kernels::matrix(smooth_, a, b);
    out.array() = (out.array() + shared()) * (1 / total());
    detail::add_where_equal(out, rough() / total(), a, b);
    return out;
  }

  [[nodiscard]] Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const {
    return (kernels::diagonal(smooth_, points).array() + (shared() + rough())) / total();
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    const Eigen::MatrixXd smooth = kernels::derivatives(smooth_, pairs);
    const Index own = smooth.cols();
    const double c = shared() / total();
    const double r = rough() / total();
    Eigen::MatrixXd out = detail::filled_matrix(pairs.size(), own + 2);
    detail::add_columns(out, 0, 1 / total(), smooth);
    out.col(0).array() += c + r * pairs.same.array();
    out.col(own).array() = c * (1 - out.col(0).array());
    out.col(own + 1) = r * (pairs.same - out.col(0));
    return out;
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const {
    return detail::joined(kernels::hyperparameters(smooth_), {log_shared_, log_rough_});
  }

  void set_hyperparameters(std::span<const double> values) {
    detail::require_values(values, hyperparameters().size());
    values = detail::take_hyperparameters(smooth_, values);
    log_shared_.value = values[0];
    log_rough_.value = values[1];
  }

 private:
  [[nodiscard]] double shared() const { return std::exp(log_shared_.value); }
  [[nodiscard]] double rough() const { return std::exp(log_rough_.value); }
  [[nodiscard]] double total() const { return 1 + shared() + rough(); }

  Smooth smooth_;
  Hyperparameter log_shared_{0, 0, 2, -12, 8};
  Hyperparameter log_rough_;
};

/// For categories, such as named actions: (1 + w·[same category]) / (1 + w), with log w fitted.
class CategoryKernel {
 public:
  explicit CategoryKernel(Hyperparameter log_weight = {0, 0, 2, -8, 12})
      : log_weight_{log_weight} {}

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return 1 - share() * (1 - SamePoint{}(x, y));
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    Eigen::MatrixXd out = detail::filled_matrix(a.rows(), b.rows(), 1 - share());
    detail::add_where_equal(out, share(), a, b);
    return out;
  }

  [[nodiscard]] static Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) {
    return detail::filled_vector(points.rows(), 1);
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    Eigen::MatrixXd out(pairs.size(), 2);
    const double w = share();
    for (Index k = 0; k < pairs.size(); ++k) {
      out(k, 0) = 1 - w * (1 - pairs.same[k]);
      out(k, 1) = (1 - w) * (out(k, 0) - 1);
    }
    return out;
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const { return {log_weight_}; }

  void set_hyperparameters(std::span<const double> values) {
    detail::require_values(values, 1);
    log_weight_.value = values[0];
  }

 private:
  /// w / (1 + w). A weight too small to matter is zero, which saves the work of applying it.
  [[nodiscard]] double share() const {
    return log_weight_.value < -12 ? 0 : 1 / (1 + std::exp(-log_weight_.value));
  }

  Hyperparameter log_weight_;
};

}  // namespace arise
