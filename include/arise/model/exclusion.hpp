#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/surrogate/encoding.hpp>

namespace arise::detail {

/// A region learnt from examples: the points nearer to a bad one than to any good one. Good points
/// near its edge wear it away.
class Exclusion {
 public:
  /// A tie, or nearly one, goes to the good point, so that the edge gets tried.
  static constexpr double nearer = 0.9;

  Exclusion() = default;

  /// Points are rows, and each bad one has a level.
  Exclusion(const Encoding& encoding, Eigen::MatrixXd bad, std::vector<double> levels,
            Eigen::MatrixXd good)
      : bad_{std::move(bad)}, levels_{std::move(levels)}, good_{std::move(good)} {
    for (const Block& block : encoding.blocks())
      is_category_.insert(is_category_.end(), block.dimension, block.kind == Block::Kind::category);
  }

  [[nodiscard]] bool empty() const { return levels_.empty(); }

  /// For each point, the level of the nearest bad one; infinity outside the region.
  [[nodiscard]] Eigen::ArrayXd levels(const Eigen::MatrixXd& points) const {
    Eigen::ArrayXd out = filled_array(points.rows(), infinity);
    Eigen::ArrayXd least = out;
    for (Index j = 0; j < good_.rows() && !empty(); ++j)
      least = least.min(nearer * distances(points, good_, j));
    for (Index j = 0; j < bad_.rows(); ++j) {
      const Eigen::ArrayXd squared = distances(points, bad_, j);
      for (Index k = 0; k < out.size(); ++k) {
        if (squared[k] >= least[k]) continue;
        least[k] = squared[k];
        out[k] = levels_[j];
      }
    }
    return out;
  }

 private:
  /// Squared, to row j of `others`. Categories are 0 or 1 apart.
  [[nodiscard]] Eigen::ArrayXd distances(const Eigen::MatrixXd& points,
                                         const Eigen::MatrixXd& others, Index j) const {
    Eigen::ArrayXd squared = filled_array(points.rows());
    for (Index c = 0; c < std::ssize(is_category_); ++c)
      squared +=
          ((is_category_[c] ? 1e30 : 1) * (points.col(c).array() - others(j, c)).square()).min(1.0);
    return squared;
  }

  Eigen::MatrixXd bad_;
  std::vector<double> levels_;
  Eigen::MatrixXd good_;
  std::vector<bool> is_category_;
};

}  // namespace arise::detail
