#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// The position of the greatest value. Ties, within a relative 1e-9, go to the lowest position.
[[gnu::noinline]] inline Index argmax(const Eigen::ArrayXd& values) {
  detail::require(values.size() > 0, "argmax: there are no values");
  const double top = detail::greatest(values.data(), values.size());
  const double tied = std::isfinite(top) ? top - 1e-9 * std::abs(top) : top;
  Index position = 0;
  while (position + 1 < values.size() && values[position] < tied) ++position;
  return position;
}

inline Index argmin(const Eigen::ArrayXd& values) { return argmax(-values); }

namespace detail {

/// Sorts, and keeps equals in their order. libstdc++ 12's `stable_sort` makes newer clangs warn.
template <std::movable T, std::predicate<const T&, const T&> Precedes>
void sort_stably(std::vector<T>& items, const Precedes& precedes) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return a < b ? !precedes(items[b], items[a]) : a != b && precedes(items[a], items[b]);
  });
  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const std::size_t k : order) sorted.push_back(std::move(items[k]));
  items = std::move(sorted);
}

}  // namespace detail

/// The positions of the `count` least values, least first.
inline std::vector<Index> least(const Eigen::ArrayXd& values, Index count) {
  std::vector<std::pair<double, Index>> kept;
  // A sample's least values give a bar that spares most of a long array from being sorted.
  const Index step =
      std::max<Index>(static_cast<Index>(std::sqrt(values.size() / std::max<Index>(count, 1))), 1) |
      1;
  for (Index k = 0; step > 1 && k < values.size(); k += step) kept.emplace_back(values[k], k);
  double bar = infinity;
  if (count > 0 && std::ssize(kept) >= count) {
    std::partial_sort(kept.begin(), kept.begin() + count, kept.end());
    bar = kept[count - 1].first;
  }
  kept.clear();
  for (Index k = 0; k < values.size(); ++k) {
    if (!(values[k] > bar)) kept.emplace_back(values[k], k);
  }
  std::vector<Index> order(std::min(count, std::ssize(kept)));
  std::partial_sort(kept.begin(), kept.begin() + std::ssize(order), kept.end());
  for (Index k = 0; k < std::ssize(order); ++k) order[k] = kept[k].second;
  return order;
}

}  // namespace arise
