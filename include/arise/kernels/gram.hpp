#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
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

  /// The lower triangle, which lasts until the next evaluation. `kernel` may differ from the first
  /// in its hyperparameters only.
  template <Kernel K>
  const Eigen::MatrixXd& evaluate(const K& kernel) {
    const auto* const product = as_product(kernel);
    for (Index i = 0; i < std::ssize(factors_); ++i) {
      const Pairs& pairs = factors_[i].pairs;
      factors_[i].table = product != nullptr ? product->factors()[i].kernel.derivatives(pairs)
                                             : kernels::derivatives(kernel, pairs);
    }
    multiply_out(values_, nullptr);
    return values_;
  }

  /// Σ weights·∂k/∂θ over the pairs of points, for each hyperparameter θ at the last evaluation.
  [[nodiscard]] std::vector<double> gradient(const Eigen::VectorXd& weights) const {
    const auto weighted = [&](const Eigen::MatrixXd& values) {
      Eigen::VectorXd terms = weights;
      for (Index j = 0; j < count_; ++j)
        multiply_by(&terms[Pairs::place(j, j, count_)], &values(j, j), count_ - j);
      return terms;
    };
    const Eigen::VectorXd whole = weighted(values_);
    Eigen::MatrixXd rest;
    std::vector<double> out;
    for (const Factor& factor : factors_) {
      const Eigen::Map<const Eigen::ArrayXd> own{factor.table.data(), factor.table.rows()};
      // Dividing a factor out of the whole is cheaper than multiplying the others, if it can be
      // done.
      const bool divisible = own.abs().minCoeff() > 1e-100;
      if (!divisible) multiply_out(rest, &factor);
      Eigen::VectorXd others = divisible ? pooled(factor, whole) : pooled(factor, weighted(rest));
      if (divisible) others.array() /= own;
      for (Index c = 1; c < factor.table.cols(); ++c)
        out.push_back(dot(others.data(), &factor.table(0, c), others.size()));
    }
    return out;
  }

 private:
  struct Factor {
    Pairs pairs;
    /// For each action, the points that have it.
    std::vector<std::vector<Index>> members;
    /// For each action in turn, and each point from its first member on, where their pair is.
    std::vector<std::uint32_t> places{};
    Eigen::MatrixXd table{};
  };

  void add_factor(const Eigen::MatrixXd& points) {
    DistinctRows distinct = distinct_rows(points);
    std::vector<std::vector<Index>> members(distinct.rows.rows());
    for (Index j = 0; j < count_; ++j) members[distinct.slot[j]].push_back(j);
    Factor& factor = factors_.emplace_back(Factor{Pairs{std::move(distinct.rows)}, members});
    for (Index a = 0; a < std::ssize(members); ++a) {
      for (Index i = members[a][0]; i < count_; ++i) {
        const auto [first, second] = std::minmax(a, distinct.slot[i]);
        factor.places.push_back(
            static_cast<std::uint32_t>(Pairs::place(second, first, std::ssize(members))));
      }
    }
  }

  /// The product of all factors but one. The points of one action have one column between them.
  void multiply_out(Eigen::MatrixXd& out, const Factor* skipped) const {
    if (out.size() == 0) out = filled_matrix(count_, count_);
    for (Index j = 0; j < count_; ++j) fill(&out(j, j), 1, count_ - j);
    Eigen::VectorXd column(count_);
    for (const Factor& factor : factors_) {
      if (&factor == skipped) continue;
      const std::uint32_t* place = factor.places.data();
      for (const std::vector<Index>& points : factor.members) {
        for (Index i = points[0]; i < count_; ++i) column[i] = factor.table(*place++);
        for (const Index j : points) multiply_by(&out(j, j), &column[j], count_ - j);
      }
    }
  }

  /// One term for each pair of points, summed for each pair of actions.
  [[nodiscard]] Eigen::VectorXd pooled(const Factor& factor, const Eigen::VectorXd& terms) const {
    Eigen::VectorXd out = filled_vector(factor.pairs.size());
    Eigen::VectorXd column(count_);
    const std::uint32_t* place = factor.places.data();
    for (const std::vector<Index>& points : factor.members) {
      const Index first = points[0];
      std::copy_n(&terms[Pairs::place(first, first, count_)], count_ - first, &column[first]);
      for (const Index j : std::span{points}.subspan(1))
        add_scaled(&column[j], 1, &terms[Pairs::place(j, j, count_)], count_ - j);
      for (Index i = first; i < count_; ++i) out[*place++] += column[i];
    }
    return out;
  }

  Index count_;
  std::vector<Factor> factors_;
  Eigen::MatrixXd values_;
};

}  // namespace arise::detail
