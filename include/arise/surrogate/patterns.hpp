#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/space/grid.hpp>
#include <arise/surrogate/encoding.hpp>

namespace arise::detail {

/// A grid's positions, sorted by who bids more: the last coordinate of an ordered encoding.
class Patterns {
 public:
  Patterns(const Encoding& encoding, const Grid& grid) {
    constexpr Index tile = 4096;
    for (Index first = 0; first < grid.size(); first += tile) {
      const Eigen::MatrixXd points =
          encoding.points(grid, first, std::min(tile, grid.size() - first));
      for (Index k = 0; k < points.rows(); ++k) {
        if (of(points, k) >= std::ssize(members_)) members_.resize(of(points, k) + 1);
        members_[of(points, k)].push_back(static_cast<std::uint32_t>(first + k));
      }
    }
  }

  static Index of(const Eigen::MatrixXd& points, Index row) {
    return static_cast<Index>(points(row, points.cols() - 1));
  }

  /// The positions among first, ..., first + count - 1 that have `pattern`.
  [[nodiscard]] std::span<const std::uint32_t> members(Index pattern, Index first,
                                                       Index count) const {
    if (pattern >= std::ssize(members_)) return {};
    const std::vector<std::uint32_t>& all = members_[pattern];
    return {std::lower_bound(all.begin(), all.end(), first),
            std::lower_bound(all.begin(), all.end(), first + count)};
  }

 private:
  std::vector<std::vector<std::uint32_t>> members_;
};

}  // namespace arise::detail
