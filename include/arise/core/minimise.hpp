#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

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

/// The BFGS Hessian, as a diagonal and two terms of one rank for each step so far. A kernel of many
/// players has far more hyperparameters than a search takes steps.
struct Curvature {
  Eigen::VectorXd diagonal;
  std::vector<std::pair<double, Eigen::VectorXd>> terms{};

  [[nodiscard]] Eigen::VectorXd times(const Eigen::VectorXd& v) const {
    Eigen::VectorXd out = v;
    multiply_by(out.data(), diagonal.data(), out.size());
    for (const auto& [weight, u] : terms)
      add_scaled(out.data(), weight * dot(u, v), u.data(), out.size());
    return out;
  }

  /// With Powell's damping, which keeps it positive definite.
  void learn(const Eigen::VectorXd& step, Eigen::VectorXd turn) {
    Eigen::VectorXd expected = times(step);
    const double curvature = dot(step, expected);
    if (!(curvature > 0)) return;
    if (dot(step, turn) < 0.2 * curvature) {
      const double share = 0.8 * curvature / (curvature - dot(step, turn));
      for (Index k = 0; k < turn.size(); ++k) turn[k] = std::lerp(expected[k], turn[k], share);
    }
    terms.emplace_back(1 / dot(step, turn), turn);
    terms.emplace_back(-1 / curvature, std::move(expected));
  }

  /// The x with H x = `pull` in the coordinates where `inverse`, the preconditioner, is not 0. By
  /// conjugate gradients.
  [[nodiscard]] Eigen::VectorXd solve(Eigen::VectorXd pull, const Eigen::VectorXd& inverse) const {
    const Index size = pull.size();
    Eigen::VectorXd x = filled_vector(size);
    Eigen::VectorXd way = x;
    double last = 1;
    double negligible = 0;
    for (Index k = 0; k < 3 * size; ++k) {
      Eigen::VectorXd scaled = pull;
      multiply_by(scaled.data(), inverse.data(), size);
      const double left = dot(scaled, pull);
      if (k == 0) negligible = 1e-12 * left;
      if (!(left > negligible)) break;
      add_scaled(scaled.data(), left / std::exchange(last, left), way.data(), size);
      way = std::move(scaled);
      const Eigen::VectorXd bent = times(way);
      const double length = left / dot(way, bent);
      if (!(length > 0 && length < infinity)) break;
      add_scaled(x.data(), length, way.data(), size);
      add_scaled(pull.data(), -length, bent.data(), size);
    }
    return x;
  }
};

/// The quasi-Newton step over the coordinates that no bound holds.
inline Eigen::VectorXd descent(const Minimum& at, const Curvature& hessian,
                               const MinimiseOptions& options) {
  Eigen::VectorXd pull = -at.slope.gradient;
  Eigen::VectorXd inverse(pull.size());
  for (Index k = 0; k < pull.size(); ++k) {
    const bool is_free =
        pull[k] < 0 ? at.point[k] > options.lower[k] : at.point[k] < options.upper[k];
    inverse[k] = is_free ? 1 / hessian.diagonal[k] : 0;
  }
  pull = hessian.solve(std::move(pull), inverse);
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

}  // namespace detail

/// A local minimum of a smooth function of a few variables within a box, by projected BFGS.
inline Minimum minimise(const detail::Objective& objective, const Eigen::VectorXd& start,
                        const MinimiseOptions& options) {
  Minimum best{.point = detail::into_box(start, options)};
  best.slope = objective(best.point);
  if (start.size() == 0 || !std::isfinite(best.slope.value)) return best;
  detail::Curvature hessian{detail::filled_vector(start.size(), 1)};
  for (Index k = 0; k < std::min(start.size(), options.scale.size()); ++k)
    hessian.diagonal[k] = std::pow(options.scale[k], -2);

  int stalls = 0;
  for (int iteration = 0; iteration < options.iterations && stalls < 2; ++iteration) {
    std::optional<Minimum> next =
        detail::line_search(objective, best, detail::descent(best, hessian, options), options);
    if (!next) break;
    stalls = best.slope.value - next->slope.value < options.tolerance ? stalls + 1 : 0;
    hessian.learn(next->point - best.point, next->slope.gradient - best.slope.gradient);
    best = std::move(*next);
  }
  return best;
}

}  // namespace arise
