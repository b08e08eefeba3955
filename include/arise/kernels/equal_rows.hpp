#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>

// Finds the equal rows of matrices. On a grid, many points share each player's action.
namespace arise::detail {

inline std::vector<std::uint64_t> row_hashes(const Eigen::MatrixXd& points) {
  std::vector<std::uint64_t> hashes(points.rows());
  for (Index c = 0; c < points.cols(); ++c) {
    for (Index k = 0; k < points.rows(); ++k) {
      const auto bits = std::bit_cast<std::uint64_t>(points(k, c) + 0.0);  // -0 becomes 0
      hashes[k] = (std::rotl(hashes[k], 23) ^ bits ^ (bits >> 32U)) * 0x9e3779b97f4a7c15U;
    }
  }
  return hashes;
}

inline bool are_equal_rows(const Eigen::MatrixXd& a, Index i, const Eigen::MatrixXd& b, Index j) {
  Index c = 0;
  while (c < a.cols() && a(i, c) == b(j, c)) ++c;
  return c == a.cols();
}

/// out(i, j) += amount wherever row i of `a` equals row j of `b`.
inline void add_where_equal(Eigen::MatrixXd& out, double amount, const Eigen::MatrixXd& a,
                            const Eigen::MatrixXd& b) {
  const std::vector<std::uint64_t> left = row_hashes(a);
  const std::vector<std::uint64_t> right = row_hashes(b);
  for (Index j = 0; j < b.rows(); ++j) {
    const std::uint64_t hash = right[j];
    for (Index i = 0; i < a.rows(); ++i) {
      if (left[i] == hash && are_equal_rows(a, i, b, j)) out(i, j) += amount;
    }
  }
}

/// Row k of the original is row `slot[k]` of `rows`, which are in order of first appearance.
struct DistinctRows {
  Eigen::MatrixXd rows;
  std::vector<Index> slot;
};

inline DistinctRows distinct_rows(const Eigen::MatrixXd& points) {
  const std::vector<std::uint64_t> hashes = row_hashes(points);
  const std::size_t last = std::bit_ceil(4 * hashes.size() + 1) - 1;
  std::vector<Index> seen(last + 1, -1);  // an open-addressed table of row numbers
  std::vector<Index> slot(hashes.size());
  Index count = 0;
  for (Index k = 0; k < points.rows(); ++k) {
    std::size_t at = (hashes[k] >> 32U) & last;
    while (seen[at] >= 0 && !are_equal_rows(points, seen[at], points, k)) at = (at + 1) & last;
    slot[k] = seen[at] >= 0 ? slot[seen[at]] : count++;
    seen[at] = k;
  }
  Eigen::MatrixXd rows(count, points.cols());
  for (Index k = 0; k < points.rows(); ++k) rows.row(slot[k]) = points.row(k);
  return {std::move(rows), std::move(slot)};
}

}  // namespace arise::detail
