#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/panels.hpp>
#include <arise/core/types.hpp>
#include <arise/surrogate/factor_tables.hpp>

namespace arise::detail {

/// A product kernel between a grid and t sites, without the N × t matrix. With B trailing rows, the
/// entry for position a·B + b and site j is fixed(j) · leading(a, j) · trailing(b, j).
class FactoredCross {
 public:
  /// A weighted sum over the sites, ready for `add`. Sites of weight zero drop out, and those with
  /// one trailing column share it.
  struct Terms {
    struct Term {
      const double* leading;
      Index column;
      double weight;
    };
    std::vector<Term> each;
    Panels trailing;
  };

  /// `fixed` is the product of the players without an axis; `tables` has one table for each axis.
  FactoredCross(Eigen::VectorXd fixed, std::vector<Table> tables)
      : fixed_{std::move(fixed)}, trailing_{std::move(tables.back())} {
    tables.pop_back();
    Index leading_rows = 1;
    for (const Table& table : tables) leading_rows *= table.rows;
    // An axis joins the trailing group while that brings the two groups closer in size.
    while (!tables.empty() && trailing_.rows * tables.back().rows < leading_rows) {
      leading_rows /= tables.back().rows;
      trailing_ = product(tables.back(), trailing_);
      tables.pop_back();
    }
    leading_ =
        tables.empty() ? Table::of(filled_matrix(1, fixed_.size(), 1)) : std::move(tables[0]);
    for (Index k = 1; k < std::ssize(tables); ++k) leading_ = product(leading_, tables[k]);
  }

  [[nodiscard]] Index leading_rows() const { return leading_.rows; }
  [[nodiscard]] Index trailing_rows() const { return trailing_.rows; }

  [[nodiscard]] Terms terms(const Eigen::VectorXd& weights) const {
    std::vector<Index> place(std::max(trailing_.rows, weights.size()), -1);
    std::vector<const double*> used;
    std::vector<Terms::Term> each;
    for (Index j = 0; j < weights.size(); ++j) {
      if (weights[j] == 0) continue;
      Index& column = place[trailing_.slot[j]];
      if (column < 0) {
        column = std::ssize(used);
        used.push_back(trailing_.column[j]);
      }
      each.push_back({leading_.column[j], column, weights[j] * fixed_[j]});
    }
    Terms out{std::move(each), Panels{trailing_.rows, std::ssize(used)}};
    for (Index k = 0; k < std::ssize(used); ++k) out.trailing.set_column(k, used[k]);
    return out;
  }

  /// Adds the sum at leading rows `first` and up, one a column of `out`: at most 2t flops an entry.
  static void add(Eigen::MatrixXd& out, const Terms& terms, Index first) {
    Eigen::MatrixXd weighed = filled_matrix(out.cols(), terms.trailing.columns());
    for (const Terms::Term& term : terms.each)
      add_scaled(&weighed(0, term.column), term.weight, term.leading + first, out.cols());
    add_product(out, terms.trailing, weighed);
  }

  /// Rows first, ..., first + count - 1 of the N × t matrix.
  [[nodiscard]] Eigen::MatrixXd rows(Index first, Index count) const {
    Eigen::MatrixXd out(count, fixed_.size());
    for (Index done = 0; done < count;) {
      const Index a = (first + done) / trailing_.rows;
      const Index b = (first + done) % trailing_.rows;
      const Index run = std::min(count - done, trailing_.rows - b);
      for (Index j = 0; j < out.cols(); ++j)
        set_scaled(&out(done, j), fixed_[j] * leading_.column[j][a], trailing_.column[j] + b, run);
      done += run;
    }
    return out;
  }

 private:
  static Table product(const Table& slow, const Table& fast) {
    Eigen::MatrixXd out(slow.rows * fast.rows, std::ssize(fast.slot));
    for (Index j = 0; j < out.cols(); ++j) {
      for (Index a = 0; a < slow.rows; ++a)
        set_scaled(&out(a * fast.rows, j), slow.column[j][a], fast.column[j], fast.rows);
    }
    return Table::of(std::move(out));
  }

  Eigen::VectorXd fixed_;
  Table trailing_;
  Table leading_;
};

}  // namespace arise::detail
