#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <set>

#include <arise/core/types.hpp>

namespace arise::detail {

/// The least step between the values of a payoff that takes only a few, such as a win and a loss.
class Grain {
 public:
  void add(double value) {
    if (values_.size() <= most_values) values_.insert(value);
  }

  /// 0 for a payoff of one value, or of many. Steps within `rounding` do not count.
  [[nodiscard]] double step(double rounding) const {
    if (values_.size() < 2 || values_.size() > most_values) return 0;
    double least = infinity;
    for (auto high = std::next(values_.begin()); high != values_.end(); ++high) {
      if (const double gap = *high - *std::prev(high); gap > rounding) least = std::min(least, gap);
    }
    return least < infinity ? least : 0;
  }

 private:
  /// More than a score has, and few enough to keep for each player of a crowd.
  static constexpr std::size_t most_values = 16;

  std::set<double> values_;
};

}  // namespace arise::detail
