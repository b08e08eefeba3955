#pragma once

#include <cstddef>
#include <limits>

#include <Eigen/Core>

namespace arise {

using Index = Eigen::Index;

/// A set of profiles: one flag for each position of a `Grid`.
using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Interval {
  double lower = -infinity;
  double upper = infinity;

  [[nodiscard]] double width() const { return upper - lower; }
  [[nodiscard]] bool contains(double value) const { return lower <= value && value <= upper; }
};

}  // namespace arise
