#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>

#include <Eigen/Core>

#include <arise/core/ieee.hpp>

/// Marks the definitions at the engine's boundary. With ARISE_COMPILED, they are left out of every
/// file but engine.cpp.
#ifdef ARISE_COMPILED
#define ARISE_DECL
#else
#define ARISE_DECL inline
#endif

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

#ifdef ARISE_COMPILED
/// Eigen allocates by the processor that a file is built for. A file built for another than the
/// engine was would free its memory wrongly, so it fails to link instead.
template <int Alignment>
void engine_needs_the_same_march_flags();
[[gnu::used]] inline void (*const same_flags)() =
    engine_needs_the_same_march_flags<EIGEN_DEFAULT_ALIGN_BYTES>;
#endif

inline void widen(Interval& interval, double value) {
  interval = {std::min(interval.lower, value), std::max(interval.upper, value)};
}

}  // namespace detail

}  // namespace arise
