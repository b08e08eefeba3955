#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/equal_rows.hpp>
#include <arise/kernels/kernel.hpp>
#include <arise/kernels/player_product.hpp>

namespace arise::detail {

/// A kernel's matrix at fixed points, for one value of the hyperparameters after another. Each
/// factor of a `PlayerProduct` is evaluated only at the pairs of its distinct actions.
class Gram {
 public:
  template <Kernel K>
  Gram(const K& kernel, const Eigen::MatrixXd& points) : count_{points.rows()} {
    if (count_ == 0) return;
    const auto* const product = as_product(kernel);
    if (product == nullptr) add_factor(points);
    for (Index i = 0; product != nullptr && i < std::ssize(product->factors()); ++i) {
      add_factor(product->part(points, i));
    }
  }

  /// The lower triangle. `kernel` may differ from the first in its hyperparameters only.
  template <Kernel K>
  Eigen::MatrixXd evaluate(const K& kernel) {
    const auto* const product = as_product(kernel);
    for (Index i = 0; i < std::ssize(factors_); ++i) {
      const Pairs& pairs = factors_[i].pairs;
      factors_[i].table = product != nullptr ? product->factors()[i].kernel.derivatives(pairs)
                                             : kernels::derivatives(kernel, pairs);
    }
    values_ = product_without(nullptr);
    Eigen::MatrixXd out = filled_matrix(count_, count_);
    for (Index j = 0; j < count_; ++j)
      std::copy_n(&values_[Pairs::place(j, j, count_)], count_ - j, &out(j, j));
    return out;
  }

  /// Σ weights·∂k/∂θ over the pairs of points, for each hyperparameter θ at the last evaluation.
  [[nodiscard]] std::vector<double> gradient(const Eigen::VectorXd& weights) const {
    const Eigen::VectorXd whole = weights.cwiseProduct(values_);
    std::vector<double> out;
    for (const Factor& factor : factors_) {
      const Eigen::Map<const Eigen::ArrayXd> own{factor.table.data(), factor.table.rows()};
      // Dividing a factor out of the whole is cheaper than multiplying the others, if it can be
      // done.
      const bool divisible = own.abs().minCoeff() > 1e-100;
      Eigen::VectorXd others = divisible
                                   ? pooled(factor, whole)
                                   : pooled(factor, weights.cwiseProduct(product_without(&factor)));
      if (divisible) others.array() /= own;
      for (Index c = 1; c < factor.table.cols(); ++c)
        out.push_back(dot(others.data(), &factor.table(0, c), others.size()));
    }
    return out;
  }

 private:
  struct Factor {
    Pairs pairs;
    /// For each pair of points, its place among `pairs`.
    std::vector<std::uint32_t> places;
    Eigen::MatrixXd table{};
  };

  void add_factor(const Eigen::MatrixXd& points) {
    DistinctRows distinct = distinct_rows(points);
    std::vector<std::uint32_t> places(count_ * (count_ + 1) / 2);
    for (Index j = 0; j < count_; ++j) {
      for (Index i = j; i < count_; ++i) {
        const auto [low, high] = std::minmax(distinct.slot[i], distinct.slot[j]);
        places[Pairs::place(i, j, count_)] = Pairs::place(high, low, distinct.rows.rows());
      }
    }
    factors_.push_back({Pairs{std::move(distinct.rows)}, std::move(places)});
  }

  [[nodiscard]] Eigen::VectorXd product_without(const Factor* skipped) const {
    Eigen::VectorXd out = filled_vector(count_ * (count_ + 1) / 2, 1);
    for (const Factor& factor : factors_) {
      if (&factor == skipped) continue;
      for (Index k = 0; k < out.size(); ++k) out[k] *= factor.table(factor.places[k]);
    }
    return out;
  }

  static Eigen::VectorXd pooled(const Factor& factor, const Eigen::VectorXd& weights) {
    Eigen::VectorXd out = filled_vector(factor.pairs.size());
    for (Index k = 0; k < weights.size(); ++k) out[factor.places[k]] += weights[k];
    return out;
  }

  Index count_;
  std::vector<Factor> factors_;
  Eigen::VectorXd values_;
};

}  // namespace arise::detail
