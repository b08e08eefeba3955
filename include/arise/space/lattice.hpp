#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// The most actions that one player may have, and the most numbers that they may hold together.
inline constexpr Index max_actions = 1'000'000;
inline constexpr Index max_action_coordinates = 20'000'000;

namespace detail {

inline void require_listable(double count, Index dimension) {
  require<TooLarge>(count <= max_actions, "a player would have at least ", count,
                    " actions; the limit is ", max_actions, ". Use a coarser set");
  require<TooLarge>(count * static_cast<double>(dimension) <= max_action_coordinates,
                    "a player would have at least ", count, " actions of ", dimension,
                    " coordinates; the limit is ", max_action_coordinates,
                    " numbers in all. Use a coarser set");
}

/// Every integer x with 0 <= x <= capacity and cost·x <= total, one a row, in lexicographic order.
inline Eigen::MatrixXd integer_plans(const std::vector<double>& cost,
                                     const std::vector<int>& capacity, double total) {
  const auto dimension = static_cast<Index>(cost.size());
  const double affordable = total * (1 + 1e-12);  // 3 × 0.1 must fit a total of 0.3
  std::vector<double> plan(dimension, 0.0);
  std::vector<double> spent_before(dimension + 1, 0.0);
  std::vector<double> listed;
  Index count = 0;
  for (Index channel = 0; channel >= 0;) {
    require_listable(static_cast<double>(++count), dimension);
    listed.insert(listed.end(), plan.begin(), plan.end());
    for (channel = dimension - 1; channel >= 0; --channel) {
      const double spent = spent_before[channel] + cost[channel] * ++plan[channel];
      if (plan[channel] <= capacity[channel] && spent <= affordable) {
        std::fill(spent_before.begin() + channel + 1, spent_before.end(), spent);
        break;
      }
      plan[channel] = 0;
    }
  }
  return Eigen::Map<const Eigen::MatrixXd>(listed.data(), dimension, count).transpose();
}

}  // namespace detail
}  // namespace arise
