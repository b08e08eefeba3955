#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// A function's value and gradient at one point. An infinite value marks a point to avoid.
struct Slope {
  double value = infinity;
  Eigen::VectorXd gradient{};
};

struct MinimiseOptions {
  Eigen::VectorXd lower{};
  Eigen::VectorXd upper{};
  /// A guess at 1 / sqrt(curvature) along each coordinate.
  Eigen::VectorXd scale{};
  /// The search ends after two steps in a row that gain less than this.
  double tolerance = 1e-9;
  int iterations = 200;
};

struct Minimum {
  Eigen::VectorXd point{};
  Slope slope{};
};

namespace detail {

using Objective = std::function<Slope(const Eigen::VectorXd&)>;

inline Eigen::VectorXd into_box(Eigen::VectorXd point, const MinimiseOptions& options) {
  for (Index k = 0; k < point.size(); ++k)
    point[k] = std::min(std::max(point[k], options.lower[k]), options.upper[k]);
  return point;
}

/// The quasi-Newton step over the coordinates that no bound holds.
inline Eigen::VectorXd descent(const Minimum& at, const Eigen::MatrixXd& hessian,
                               const MinimiseOptions& options) {
  Eigen::MatrixXd reduced = hessian;
  Eigen::VectorXd pull = -at.slope.gradient;
  for (Index k = 0; k < pull.size(); ++k) {
    if (pull[k] < 0 ? at.point[k] > options.lower[k] : at.point[k] < options.upper[k]) continue;
    for (Index j = 0; j < pull.size(); ++j) reduced(k, j) = reduced(j, k) = 0;
    reduced(k, k) = 1;
    pull[k] = 0;
  }
  if (cholesky(reduced)) pull = solve_factored(reduced, pull);
  double length = 0;
  for (const double each : pull) length = std::max(length, std::abs(each));
  constexpr double longest_step = 2;
  if (length > longest_step) pull *= longest_step / length;
  return pull;
}

/// Backtracks along the projected step until the Armijo condition holds.
inline std::optional<Minimum> line_search(const Objective& objective, const Minimum& from,
                                          Eigen::VectorXd step, const MinimiseOptions& options) {
  for (int attempt = 0; attempt < 12; ++attempt) {
    Minimum to{.point = into_box(from.point + step, options)};
    if (std::equal(to.point.data(), to.point.data() + step.size(), from.point.data())) break;
    const double promised = std::min(dot(from.slope.gradient, to.point - from.point), 0.0);
    to.slope = objective(to.point);
    const double change = to.slope.value - from.slope.value;
    if (change <= 1e-4 * promised) return to;
    const double vertex = promised / (2 * (promised - change));
    step *= std::isfinite(vertex) ? std::clamp(vertex, 0.1, 0.5) : 0.1;
  }
  return std::nullopt;
}

/// The BFGS update, with Powell's damping to keep the Hessian positive definite.
inline void learn_curvature(Eigen::MatrixXd& hessian, const Eigen::VectorXd& step,
                            Eigen::VectorXd turn) {
  const Eigen::VectorXd expected = multiply(hessian, step);
  const double curvature = dot(step, expected);
  if (!(curvature > 0)) return;
  if (dot(step, turn) < 0.2 * curvature) {
    const double share = 0.8 * curvature / (curvature - dot(step, turn));
    for (Index k = 0; k < turn.size(); ++k) turn[k] = std::lerp(expected[k], turn[k], share);
  }
  const double measured = dot(step, turn);
  for (Index k = 0; k < step.size(); ++k) {
    add_scaled(&hessian(0, k), turn[k] / measured, turn.data(), step.size());
    add_scaled(&hessian(0, k), -expected[k] / curvature, expected.data(), step.size());
  }
}

}  // namespace detail

/// A local minimum of a smooth function of a few variables within a box, by projected BFGS.
inline Minimum minimise(const detail::Objective& objective, const Eigen::VectorXd& start,
                        const MinimiseOptions& options) {
  Minimum best{.point = detail::into_box(start, options)};
  best.slope = objective(best.point);
  if (start.size() == 0 || !std::isfinite(best.slope.value)) return best;
  Eigen::MatrixXd hessian = detail::filled_matrix(start.size(), start.size());
  for (Index k = 0; k < start.size(); ++k)
    hessian(k, k) = k < options.scale.size() ? std::pow(options.scale[k], -2) : 1;

  int stalls = 0;
  for (int iteration = 0; iteration < options.iterations && stalls < 2; ++iteration) {
    std::optional<Minimum> next =
        detail::line_search(objective, best, detail::descent(best, hessian, options), options);
    if (!next) break;
    stalls = best.slope.value - next->slope.value < options.tolerance ? stalls + 1 : 0;
    detail::learn_curvature(hessian, next->point - best.point,
                            next->slope.gradient - best.slope.gradient);
    best = std::move(*next);
  }
  return best;
}

}  // namespace arise
