#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/linear_algebra.hpp>
#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>

namespace arise::detail {

/// A product kernel between a grid and t sites, without the N × t matrix. With B rows in
/// `trailing`, the entry for position a·B + b and site j is fixed(j) · leading(a, j) · trailing(b,
/// j).
class FactoredCross {
 public:
  /// `fixed` is the product of the players without an axis; `tables` has one table for each axis.
  FactoredCross(Eigen::VectorXd fixed, std::vector<Eigen::MatrixXd> tables)
      : fixed_{std::move(fixed)} {
    Index size = 1;
    for (const Eigen::MatrixXd& table : tables) size *= table.rows();
    trailing_ = std::move(tables.back());
    tables.pop_back();
    // An axis joins the trailing group while that brings the two groups closer in size.
    while (!tables.empty() && trailing_.rows() * trailing_.rows() * tables.back().rows() < size) {
      trailing_ = rowwise_product(tables.back(), trailing_);
      tables.pop_back();
    }
    leading_ = tables.empty() ? Eigen::MatrixXd::Ones(1, fixed_.size()) : std::move(tables[0]);
    for (Index k = 1; k < std::ssize(tables); ++k) leading_ = rowwise_product(leading_, tables[k]);
  }

  /// Σ_j weights_j k(x, site_j) at every position: one matrix product of 2Nt flops.
  [[nodiscard]] Eigen::ArrayXd sum(const Eigen::VectorXd& weights) const {
    const Eigen::VectorXd scaled = weights.cwiseProduct(fixed_);
    if (leading_.rows() == 1) {
      return multiply(trailing_, scaled.cwiseProduct(leading_.row(0).transpose()));
    }
    Eigen::ArrayXd out(leading_.rows() * trailing_.rows());
    for_each_tile(leading_.rows(), 128, [&](Index first, Index count) {
      Eigen::MatrixXd weighed = leading_.middleRows(first, count);
      for (Index j = 0; j < scaled.size(); ++j) weighed.col(j) *= scaled[j];
      Eigen::Map<Eigen::MatrixXd> part{&out[first * trailing_.rows()], trailing_.rows(), count};
      multiply_transposed(trailing_, weighed, part);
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
        out.col(j).segment(done, run) =
            (fixed_[j] * leading_(a, j)) * trailing_.col(j).segment(b, run);
      }
      done += run;
    }
    return out;
  }

 private:
  static Eigen::MatrixXd rowwise_product(const Eigen::MatrixXd& slow, const Eigen::MatrixXd& fast) {
    Eigen::MatrixXd out(slow.rows() * fast.rows(), fast.cols());
    for (Index j = 0; j < out.cols(); ++j) {
      for (Index a = 0; a < slow.rows(); ++a) {
        out.col(j).segment(a * fast.rows(), fast.rows()) = slow(a, j) * fast.col(j);
      }
    }
    return out;
  }

  Eigen::VectorXd fixed_;
  Eigen::MatrixXd leading_;
  Eigen::MatrixXd trailing_;
};

}  // namespace arise::detail
