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
    return values_ = product_without(nullptr);
  }

  /// Σ weights·∂k/∂θ over the pairs of points, for each hyperparameter θ at the last evaluation.
  [[nodiscard]] std::vector<double> gradient(const Eigen::VectorXd& weights) const {
    const auto weighted = [&](Eigen::MatrixXd values) {
      for (Index j = 0; j < count_; ++j)
        multiply_by(&values(j, j), &weights[Pairs::place(j, j, count_)], count_ - j);
      return values;
    };
    const Eigen::MatrixXd whole = weighted(values_);
    std::vector<double> out;
    for (const Factor& factor : factors_) {
      const Eigen::Map<const Eigen::ArrayXd> own{factor.table.data(), factor.table.rows()};
      // Dividing a factor out of the whole is cheaper than multiplying the others, if it can be
      // done.
      const bool divisible = own.abs().minCoeff() > 1e-100;
      Eigen::VectorXd others =
          divisible ? pooled(factor, whole) : pooled(factor, weighted(product_without(&factor)));
      if (divisible) others.array() /= own;
      for (Index c = 1; c < factor.table.cols(); ++c)
        out.push_back(dot(others.data(), &factor.table(0, c), others.size()));
    }
    return out;
  }

 private:
  struct Factor {
    Pairs pairs;
    /// For each point, the number of its action; and for each action, the points that have it.
    std::vector<Index> slot;
    std::vector<std::vector<Index>> members;
    Eigen::MatrixXd table{};

    /// Where the pair of two actions is.
    [[nodiscard]] Index place(Index a, Index b) const {
      return Pairs::place(std::max(a, b), std::min(a, b), std::ssize(members));
    }
  };

  void add_factor(const Eigen::MatrixXd& points) {
    DistinctRows distinct = distinct_rows(points);
    std::vector<std::vector<Index>> members(distinct.rows.rows());
    for (Index j = 0; j < count_; ++j) members[distinct.slot[j]].push_back(j);
    factors_.push_back(
        {Pairs{std::move(distinct.rows)}, std::move(distinct.slot), std::move(members)});
  }

  /// The points of one action have one column of a factor between them.
  [[nodiscard]] Eigen::MatrixXd product_without(const Factor* skipped) const {
    Eigen::MatrixXd out = filled_matrix(count_, count_);
    for (Index j = 0; j < count_; ++j) fill(&out(j, j), 1, count_ - j);
    Eigen::VectorXd column(count_);
    for (const Factor& factor : factors_) {
      for (Index a = 0; a < std::ssize(factor.members) && &factor != skipped; ++a) {
        for (Index i = factor.members[a][0]; i < count_; ++i)
          column[i] = factor.table(factor.place(factor.slot[i], a));
        for (const Index j : factor.members[a]) multiply_by(&out(j, j), &column[j], count_ - j);
      }
    }
    return out;
  }

  /// The lower triangle of `weights`, summed for each pair of actions.
  [[nodiscard]] Eigen::VectorXd pooled(const Factor& factor, const Eigen::MatrixXd& weights) const {
    Eigen::VectorXd out = filled_vector(factor.pairs.size());
    Eigen::VectorXd column(count_);
    for (Index a = 0; a < std::ssize(factor.members); ++a) {
      const Index first = factor.members[a][0];
      fill(&column[first], 0, count_ - first);
      for (const Index j : factor.members[a]) add_scaled(&column[j], 1, &weights(j, j), count_ - j);
      for (Index i = first; i < count_; ++i) out[factor.place(factor.slot[i], a)] += column[i];
    }
    return out;
  }

  Index count_;
  std::vector<Factor> factors_;
  Eigen::MatrixXd values_;
};

}  // namespace arise::detail
