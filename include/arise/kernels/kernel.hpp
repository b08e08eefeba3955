#pragma once

#include <algorithm>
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

/// Every pair (i, j) of points with i >= j, in the order of a lower triangle's columns. A fit makes
/// it once, and evaluates its kernel on it at every step.
struct Pairs {
  explicit Pairs(Eigen::MatrixXd rows)
      : points{std::move(rows)},
        squares(size(), points.cols()),
        distance{detail::filled_vector(size())},
        same(size()) {
    for (Index c = 0; c < points.cols(); ++c) {
      Index pair = 0;
      for (Index j = 0; j < points.rows(); ++j) {
        for (Index i = j; i < points.rows(); ++i, ++pair) {
          const double gap = points(i, c) - points(j, c);
          squares(pair, c) = gap * gap;
          distance[pair] += gap * gap;
        }
      }
    }
    for (Index pair = 0; pair < size(); ++pair) same[pair] = distance[pair] == 0 ? 1 : 0;
  }

  [[nodiscard]] Index size() const { return points.rows() * (points.rows() + 1) / 2; }

  /// The place of the pair (i, j) among those of `count` points, where i >= j.
  static Index place(Index i, Index j, Index count) { return j * count - j * (j + 1) / 2 + i; }

  /// The lower triangle of a square matrix, as one column.
  static Eigen::MatrixXd packed(const Eigen::MatrixXd& matrix) {
    const Index count = matrix.rows();
    Eigen::MatrixXd out(count * (count + 1) / 2, 1);
    for (Index j = 0; j < count; ++j)
      std::copy_n(&matrix(j, j), count - j, &out(place(j, j, count), 0));
    return out;
  }

  /// One a row.
  Eigen::MatrixXd points;
  /// (x_ic - x_jc)², with a row for each pair and a column for each coordinate.
  Eigen::MatrixXd squares;
  /// |x_i - x_j|²
  Eigen::VectorXd distance;
  /// 1 where the two points are equal, and 0 elsewhere.
  Eigen::VectorXd same;
};

namespace detail {

template <class K>
concept TunableKernel = Kernel<K> && requires(K& kernel, std::span<const double> values) {
  { std::as_const(kernel).hyperparameters() } -> std::same_as<std::vector<Hyperparameter>>;
  kernel.set_hyperparameters(values);
};

/// to.col(first + c) += weight·from.col(c) for every column of `from`.
inline void add_columns(Eigen::MatrixXd& to, Index first, double weight,
                        const Eigen::MatrixXd& from) {
  add_scaled(to.data() + first * to.rows(), weight, from.data(), from.size());
}

}  // namespace detail

// What the library does with a kernel. Each function calls the kernel's member of the same name
// where there is one, and otherwise makes do with operator(). Points are rows.
namespace kernels {

template <Kernel K>
std::vector<Hyperparameter> hyperparameters(const K& kernel) {
  static_assert(
      detail::TunableKernel<K> || !requires { &K::set_hyperparameters; },
      "to be fitted, a kernel needs hyperparameters() const and "
      "set_hyperparameters(std::span<const double>)");
  if constexpr (detail::TunableKernel<K>) {
    return kernel.hyperparameters();
  } else {
    return {};
  }
}

/// Takes their values, in the order listed.
template <Kernel K>
void set_hyperparameters([[maybe_unused]] K& kernel,
                         [[maybe_unused]] std::span<const double> values) {
  if constexpr (detail::TunableKernel<K>) kernel.set_hyperparameters(values);
}

/// k(a_i, b_j) at (i, j).
template <Kernel K>
Eigen::MatrixXd matrix(const K& kernel, const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  if constexpr (requires { kernel.matrix(a, b); }) {
    return kernel.matrix(a, b);
  } else {
    Eigen::MatrixXd out(a.rows(), b.rows());
    Eigen::VectorXd x(a.cols());
    for (Index j = 0; j < b.rows(); ++j) {
      const Eigen::VectorXd y = b.row(j);
      for (Index i = 0; i < a.rows(); ++i) {
        x = a.row(i);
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
      x = points.row(i);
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
  } else if constexpr (!detail::TunableKernel<K>) {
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

/// Two tables of a value and its derivatives, each by its own hyperparameters, make a third.
inline Eigen::MatrixXd product_rule(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  Eigen::MatrixXd out(a.rows(), a.cols() + b.cols() - 1);
  for (Index c = 0; c < out.cols(); ++c) {
    double* const column = out.data() + c * a.rows();
    std::copy_n(a.data() + (c < a.cols() ? c : 0) * a.rows(), a.rows(), column);
    multiply_by(column, b.data() + std::max<Index>(c - a.cols() + 1, 0) * b.rows(), b.rows());
  }
  return out;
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

/// The hyperparameters of a kernel that has no other kernel inside it.
class Tunable {
 public:
  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const { return parameters; }

  void set_hyperparameters(std::span<const double> values) {
    require_values(values, parameters.size());
    for (Index k = 0; k < std::ssize(values); ++k) parameters[k].value = values[k];
  }

 protected:
  std::vector<Hyperparameter> parameters;
};

/// The logarithm of a positive `value`, with a prior of this deviation centred on it.
inline Hyperparameter log_hyperparameter(const char* name, double value, double deviation) {
  require(std::isfinite(value) && value > 0, name, " is ", value, "; it must be positive");
  const double centre = std::log(value);
  return {centre, centre, deviation, centre - 5 * deviation, centre + 5 * deviation};
}

}  // namespace detail
}  // namespace arise
