#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/pairs.hpp>

namespace arise {

template <class K>
concept FunctionOfTwoPoints = requires(const K& kernel, const Eigen::VectorXd& x) {
  { kernel(x, x) } -> std::convertible_to<double>;
};

/// A positive semi-definite function of two points. Calls may come from several threads at once.
template <class K>
concept Kernel = FunctionOfTwoPoints<K> && std::copy_constructible<K>;

/// A number to fit, usually a logarithm, with a normal prior and hard limits.
struct Hyperparameter {
  double value = 0;
  double prior_mean = 0;
  double prior_deviation = 1;
  double lower = -10;
  double upper = 10;
};

/// A kernel with numbers to fit. `set_hyperparameters` takes their values, in the order listed.
template <class K>
concept TunableKernel = Kernel<K> && requires(K& kernel, std::span<const double> values) {
  { std::as_const(kernel).hyperparameters() } -> std::same_as<std::vector<Hyperparameter>>;
  kernel.set_hyperparameters(values);
};

// What the library does with a kernel. Each function calls the kernel's member of the same name
// where there is one, and otherwise makes do with operator(). Points are rows.
namespace kernels {

template <Kernel K>
std::vector<Hyperparameter> hyperparameters(const K& kernel) {
  static_assert(
      TunableKernel<K> || !requires { &K::set_hyperparameters; },
      "to be fitted, a kernel needs hyperparameters() const and "
      "set_hyperparameters(std::span<const double>)");
  if constexpr (TunableKernel<K>) {
    return kernel.hyperparameters();
  } else {
    return {};
  }
}

template <Kernel K>
void set_hyperparameters([[maybe_unused]] K& kernel,
                         [[maybe_unused]] std::span<const double> values) {
  if constexpr (TunableKernel<K>) kernel.set_hyperparameters(values);
}

/// k(a_i, b_j) at (i, j).
template <Kernel K>
Eigen::MatrixXd matrix(const K& kernel, const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  if constexpr (requires { kernel.matrix(a, b); }) {
    return kernel.matrix(a, b);
  } else {
    Eigen::MatrixXd out(a.rows(), b.rows());
    Eigen::VectorXd x(a.cols());
    Eigen::VectorXd y(b.cols());
    for (Index j = 0; j < b.rows(); ++j) {
      for (Index c = 0; c < y.size(); ++c) y[c] = b(j, c);
      for (Index i = 0; i < a.rows(); ++i) {
        for (Index c = 0; c < x.size(); ++c) x[c] = a(i, c);
        out(i, j) = kernel(x, y);
      }
    }
    return out;
  }
}

/// k(x, x) for each point.
template <Kernel K>
Eigen::VectorXd diagonal(const K& kernel, const Eigen::MatrixXd& points) {
  if constexpr (requires { kernel.diagonal(points); }) {
    return kernel.diagonal(points);
  } else {
    Eigen::VectorXd out(points.rows());
    Eigen::VectorXd x(points.cols());
    for (Index i = 0; i < points.rows(); ++i) {
      for (Index c = 0; c < x.size(); ++c) x[c] = points(i, c);
      out[i] = kernel(x, x);
    }
    return out;
  }
}

/// A row for each of `pairs`: k, and then ∂k/∂θ for each hyperparameter θ. The fallback is central
/// differences.
template <Kernel K>
Eigen::MatrixXd derivatives(const K& kernel, const Pairs& pairs) {
  if constexpr (requires { kernel.derivatives(pairs); }) {
    return kernel.derivatives(pairs);
  } else if constexpr (!TunableKernel<K>) {
    return Pairs::packed(matrix(kernel, pairs.points, pairs.points));
  } else {
    std::vector<double> values;
    for (const Hyperparameter& parameter : hyperparameters(kernel))
      values.push_back(parameter.value);
    Eigen::MatrixXd out = detail::filled_matrix(pairs.size(), 1 + std::ssize(values));
    detail::add_columns(out, 0, 1, Pairs::packed(matrix(kernel, pairs.points, pairs.points)));
    for (Index k = 0; k < std::ssize(values); ++k) {
      for (const double step : {1e-5, -1e-5}) {
        std::vector<double> moved = values;
        moved[k] += step;
        K nearby = kernel;
        set_hyperparameters(nearby, moved);
        detail::add_columns(out, k + 1, 0.5 / step,
                            Pairs::packed(matrix(nearby, pairs.points, pairs.points)));
      }
    }
    return out;
  }
}

}  // namespace kernels

namespace detail {

inline std::vector<Hyperparameter> joined(std::vector<Hyperparameter> head,
                                          const std::vector<Hyperparameter>& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

inline void require_values(std::span<const double> values, std::size_t count) {
  require(values.size() == count, "set_hyperparameters: there are ", values.size(),
          " values; it needs ", count);
}

/// Gives `kernel` the values that it needs from the front of `values`, and returns the others.
template <Kernel K>
std::span<const double> take_hyperparameters(K& kernel, std::span<const double> values) {
  const std::size_t count = kernels::hyperparameters(kernel).size();
  kernels::set_hyperparameters(kernel, values.first(count));
  return values.subspan(count);
}

/// The logarithm of a positive `value`, with a prior of this deviation centred on it.
inline Hyperparameter log_hyperparameter(const char* name, double value, double deviation) {
  require(std::isfinite(value) && value > 0, name, " is ", value, "; it must be positive");
  const double centre = std::log(value);
  return {centre, centre, deviation, centre - 5 * deviation, centre + 5 * deviation};
}

}  // namespace detail
}  // namespace arise
