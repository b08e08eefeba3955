#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/linear_algebra.hpp>
#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>

namespace arise::detail {

/// One player's factor between their actions (rows) and the sites: site j has column `slot[j]`.
struct Table {
  Eigen::MatrixXd columns;
  std::vector<Index> slot;

  [[nodiscard]] Index rows() const { return columns.rows(); }
};

/// A product kernel between a grid and t sites, without the N × t matrix. With B rows in
/// `trailing`, the entry for position a·B + b and site j is fixed(j) · leading(a, j) · trailing(b,
/// j).
class FactoredCross {
 public:
  /// `fixed` is the product of the players without an axis; `tables` has one table for each axis.
  FactoredCross(Eigen::VectorXd fixed, std::vector<Table> tables) : fixed_{std::move(fixed)} {
    Index size = 1;
    for (const Table& table : tables) size *= table.rows();
    trailing_ = std::move(tables.back());
    tables.pop_back();
    // An axis joins the trailing group while that brings the two groups closer in size.
    while (!tables.empty() && trailing_.rows() * trailing_.rows() * tables.back().rows() < size) {
      trailing_ = product(tables.back(), trailing_);
      tables.pop_back();
    }
    leading_ = tables.empty()
                   ? Table{Eigen::MatrixXd::Ones(1, 1), std::vector<Index>(fixed_.size())}
                   : std::move(tables[0]);
    for (Index k = 1; k < std::ssize(tables); ++k) leading_ = product(leading_, tables[k]);
  }

  /// Σ_j weights_j k(x, site_j) at every position: one matrix product of at most 2Nt flops. Sites
  /// of weight zero drop out of it, and those that share a trailing column are summed first.
  [[nodiscard]] Eigen::ArrayXd sum(const Eigen::VectorXd& weights) const {
    std::vector<Index> place(trailing_.columns.cols(), -1);
    std::vector<Index> used;
    for (Index j = 0; j < weights.size(); ++j) {
      if (weights[j] == 0 || place[trailing_.slot[j]] >= 0) continue;
      place[trailing_.slot[j]] = std::ssize(used);
      used.push_back(trailing_.slot[j]);
    }
    const bool in_place =
        std::ssize(used) == trailing_.columns.cols() && std::is_sorted(used.begin(), used.end());
    Eigen::MatrixXd gathered(trailing_.rows(), in_place ? 0 : std::ssize(used));
    for (Index k = 0; k < gathered.cols(); ++k) gathered.col(k) = trailing_.columns.col(used[k]);
    const Eigen::MatrixXd& trailing = in_place ? trailing_.columns : gathered;

    Eigen::ArrayXd out(leading_.rows() * trailing.rows());
    for_each_tile(leading_.rows(), 128, [&](Index first, Index count) {
      Eigen::MatrixXd weighed = Eigen::MatrixXd::Zero(count, trailing.cols());
      for (Index j = 0; j < weights.size(); ++j) {
        if (weights[j] == 0) continue;
        weighed.col(place[trailing_.slot[j]]) +=
            (weights[j] * fixed_[j]) * leading_.columns.col(leading_.slot[j]).segment(first, count);
      }
      Eigen::Map<Eigen::MatrixXd> part{&out[first * trailing.rows()], trailing.rows(), count};
      multiply_transposed(trailing, weighed, part);
    });
    return out;
  }

  /// Rows first, ..., first + count - 1 of the N × t matrix.
  [[nodiscard]] Eigen::MatrixXd rows(Index first, Index count) const {
    Eigen::MatrixXd out(count, fixed_.size());
    for (Index done = 0; done < count;) {
      const Index a = (first + done) / trailing_.rows();
      const Index b = (first + done) % trailing_.rows();
      const Index run = std::min(count - done, trailing_.rows() - b);
      for (Index j = 0; j < out.cols(); ++j) {
        out.col(j).segment(done, run) = (fixed_[j] * leading_.columns(a, leading_.slot[j])) *
                                        trailing_.columns.col(trailing_.slot[j]).segment(b, run);
      }
      done += run;
    }
    return out;
  }

 private:
  static Table product(const Table& slow, const Table& fast) {
    Table out{Eigen::MatrixXd(slow.rows() * fast.rows(), std::ssize(fast.slot)), {}};
    for (Index j = 0; j < out.columns.cols(); ++j) {
      out.slot.push_back(j);
      for (Index a = 0; a < slow.rows(); ++a) {
        out.columns.col(j).segment(a * fast.rows(), fast.rows()) =
            slow.columns(a, slow.slot[j]) * fast.columns.col(fast.slot[j]);
      }
    }
    return out;
  }

  Eigen::VectorXd fixed_;
  Table leading_;
  Table trailing_;
};

}  // namespace arise::detail
