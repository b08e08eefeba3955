#pragma once

#include <algorithm>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/space/action_set.hpp>

// Several players of one role, described by features that ignore their order: the mean and the
// covariance of numeric actions, or the share of each named action.
namespace arise::detail {

/// Past this, named actions share their features, in turn.
inline constexpr Index most_crowd_shares = 64;

inline std::vector<Block> crowd_blocks(const ActionSet& actions) {
  if (actions.is_named())
    return {{Block::Kind::features, std::min(actions.size(), most_crowd_shares)}};
  const Index d = actions.dimension();
  return {{Block::Kind::numbers, d}, {Block::Kind::features, d * (d + 1) / 2}};
}

/// `actions[i]` holds player i's action in each profile, one a row.
inline Eigen::MatrixXd crowd_features(const ActionSet& set,
                                      const std::vector<Eigen::MatrixXd>& actions,
                                      const std::vector<Index>& crowd) {
  const Index d = set.dimension();
  const auto size = static_cast<double>(crowd.size());
  const Index width = crowd_blocks(set).back().dimension + (set.is_named() ? 0 : d);
  Eigen::MatrixXd out = filled_matrix(actions[0].rows(), width);
  std::vector<Index> sorted = crowd;
  for (Index k = 0; k < out.rows(); ++k) {
    // Summing in one order gives equal crowds equal bits, so that they count as repeats.
    std::sort(sorted.begin(), sorted.end(), [&](Index a, Index b) {
      Index c = 0;
      while (c + 1 < d && actions[a](k, c) == actions[b](k, c)) ++c;
      return actions[a](k, c) < actions[b](k, c);
    });
    if (set.is_named()) {
      for (const Index i : sorted) out(k, static_cast<Index>(actions[i](k, 0)) % width) += 1 / size;
      continue;
    }
    const auto unit = [&](Index i, Index c) { return set.to_unit(c, actions[i](k, c)); };
    Index column = d;
    for (Index c = 0; c < d; ++c) {
      for (const Index i : sorted) out(k, c) += unit(i, c) / size;
      for (Index e = 0; e <= c; ++e, ++column) {
        // A variance on the unit interval is at most 1/4.
        for (const Index i : sorted)
          out(k, column) += 4 * (unit(i, c) - out(k, c)) * (unit(i, e) - out(k, e)) / size;
      }
    }
  }
  return out;
}

}  // namespace arise::detail
