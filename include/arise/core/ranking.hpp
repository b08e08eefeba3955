#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// The position of the greatest value. Ties, within a relative 1e-9, go to the lowest position.
inline Index argmax(const Eigen::ArrayXd& values) {
  detail::require(values.size() > 0, "argmax: there are no values");
  const double top = values.maxCoeff();
  const double tied = std::isfinite(top) ? top - 1e-9 * std::abs(top) : top;
  Index position = 0;
  while (position + 1 < values.size() && values[position] < tied) ++position;
  return position;
}

inline Index argmin(const Eigen::ArrayXd& values) { return argmax(-values); }

/// The positions of the `count` least values, least first.
inline std::vector<Index> least(const Eigen::ArrayXd& values, Index count) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), Index{0});
  const auto last = order.begin() + std::min(count, values.size());
  std::partial_sort(order.begin(), last, order.end(), [&](Index a, Index b) {
    return values[a] < values[b] || (values[a] == values[b] && a < b);
  });
  return {order.begin(), last};
}

}  // namespace arise
