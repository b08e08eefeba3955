#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>

#include <Eigen/Core>

#include <arise/core/ieee.hpp>

namespace arise {

using Index = Eigen::Index;

/// A set of profiles: one flag for each position of a `Grid`.
using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

/// Values at consecutive positions of a `Grid`.
using Run = Eigen::Map<const Eigen::ArrayXd>;

/// Receives a run and its first position.
using RunWork = std::function<void(Index, const Run&)>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Interval {
  double lower = -infinity;
  double upper = infinity;

  [[nodiscard]] double width() const { return upper - lower; }
  [[nodiscard]] bool contains(double value) const { return lower <= value && value <= upper; }
  bool operator==(const Interval&) const = default;
};

namespace detail {

inline void widen(Interval& interval, double value) {
  interval = {std::min(interval.lower, value), std::max(interval.upper, value)};
}

}  // namespace detail

}  // namespace arise
