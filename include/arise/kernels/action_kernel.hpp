#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/kernels/elementary.hpp>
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
    const Eigen::MatrixXd same = SamePoint::matrix(a, b);
    Eigen::MatrixXd out = kernels::matrix(smooth_, a, b);
    out.array() = (out.array() + shared() + rough() * same.array()) * (1 / total());
    return out;
  }

  [[nodiscard]] Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const {
    return (kernels::diagonal(smooth_, points).array() + (shared() + rough())) / total();
  }

  [[nodiscard]] Eigen::VectorXd gradient(const Eigen::MatrixXd& points,
                                         const Eigen::MatrixXd& weights) const {
    const double everywhere = weights.sum();
    const double same = SamePoint::matrix(points, points).cwiseProduct(weights).sum();
    const double smooth = kernels::matrix(smooth_, points, points).cwiseProduct(weights).sum();
    const double whole = (shared() * everywhere + smooth + rough() * same) / total();
    Eigen::VectorXd own(2);
    own[0] = shared() * (everywhere - whole);
    own[1] = rough() * (same - whole);
    return detail::joined(kernels::gradient(smooth_, points, weights), own) / total();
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
    return SamePoint::matrix(a, b).array() * share() + (1 - share());
  }

  [[nodiscard]] static Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) {
    return Eigen::VectorXd::Ones(points.rows());
  }

  [[nodiscard]] Eigen::VectorXd gradient(const Eigen::MatrixXd& points,
                                         const Eigen::MatrixXd& weights) const {
    const double same = SamePoint::matrix(points, points).cwiseProduct(weights).sum();
    return Eigen::VectorXd::Constant(1, share() * (1 - share()) * (same - weights.sum()));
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
