#pragma once

#include <concepts>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/equal_rows.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// k(x, y) = Π_i k_i(x_i, y_i), where each factor reads its own run of coordinates. With one factor
/// a player, the posterior takes the fast path. Factors are only evaluated at distinct actions.
///
///     PlayerProduct kernel{{Matern52{0.5}, 1}, {SquaredExponential{0.5, 0.5}, 2}};
class PlayerProduct {
 public:
  struct Factor {
    AnyKernel kernel;
    Index dimension;
  };

  explicit PlayerProduct(std::vector<Factor> factors) : factors_{std::move(factors)} {
    for (const Factor& factor : factors_) {
      detail::require(factor.dimension > 0, "a factor's dimension is ", factor.dimension,
                      "; it must be positive");
      first_column_.push_back(first_column_.back() + factor.dimension);
    }
  }

  PlayerProduct(std::initializer_list<Factor> factors)
      : PlayerProduct(std::vector<Factor>(factors)) {}

  [[nodiscard]] const std::vector<Factor>& factors() const { return factors_; }

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return matrix(detail::as_row(x), detail::as_row(y))(0, 0);
  }

  /// The coordinates that factor i reads.
  [[nodiscard]] Eigen::MatrixXd part(const Eigen::MatrixXd& points, Index i) const {
    detail::require(points.cols() == first_column_.back(), "the kernel's factors read ",
                    first_column_.back(), " coordinates and the points have ", points.cols());
    return detail::columns_of(points, first_column_[i], factors_[i].dimension);
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    Eigen::MatrixXd out = detail::filled_matrix(a.rows(), b.rows(), 1);
    for (Index i = 0; i < std::ssize(factors_); ++i) {
      const detail::DistinctRows left = detail::distinct_rows(part(a, i));
      const detail::DistinctRows right = detail::distinct_rows(part(b, i));
      // Kernels are quickest down a long column.
      if (a.rows() == 1) {
        const Eigen::MatrixXd table = factors_[i].kernel.matrix(right.rows, left.rows);
        for (Index j = 0; j < b.rows(); ++j) out(j) *= table(right.slot[j]);
      } else {
        const Eigen::MatrixXd table = factors_[i].kernel.matrix(left.rows, right.rows);
        Eigen::MatrixXd expanded(a.rows(), table.cols());
        for (Index j = 0; j < table.cols(); ++j) {
          for (Index k = 0; k < a.rows(); ++k) expanded(k, j) = table(left.slot[k], j);
        }
        for (Index j = 0; j < b.rows(); ++j)
          detail::multiply_by(out.data() + j * a.rows(), expanded.data() + right.slot[j] * a.rows(),
                              a.rows());
      }
    }
    return out;
  }

  [[nodiscard]] Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const {
    Eigen::VectorXd out = detail::filled_vector(points.rows(), 1);
    for (Index i = 0; i < std::ssize(factors_); ++i) {
      detail::multiply_by(out.data(), factors_[i].kernel.diagonal(part(points, i)).data(),
                          out.size());
    }
    return out;
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    Eigen::MatrixXd out = detail::filled_matrix(pairs.size(), 1, 1);
    for (Index i = 0; i < std::ssize(factors_); ++i)
      out = detail::product_rule(out, factors_[i].kernel.derivatives(Pairs{part(pairs.points, i)}));
    return out;
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const {
    std::vector<Hyperparameter> all;
    for (const Factor& factor : factors_) {
      all = detail::joined(std::move(all), factor.kernel.hyperparameters());
    }
    return all;
  }

  void set_hyperparameters(std::span<const double> values) {
    detail::require_values(values, hyperparameters().size());
    for (Factor& factor : factors_) values = detail::take_hyperparameters(factor.kernel, values);
  }

 private:
  std::vector<Factor> factors_;
  std::vector<Index> first_column_{0};
};

namespace detail {

/// Null unless `kernel` is a `PlayerProduct`, or holds one.
template <Kernel K>
const PlayerProduct* as_product([[maybe_unused]] const K& kernel) {
  if constexpr (std::same_as<K, PlayerProduct>) return &kernel;
  if constexpr (std::same_as<K, AnyKernel>) return kernel.template as<PlayerProduct>();
  return nullptr;
}

}  // namespace detail
}  // namespace arise
