#pragma once

#include <algorithm>

#include <arise/core/types.hpp>

namespace arise {

/// What a target is set for: the loss, which is the sum of the players' gains, or the regret, which
/// is the greatest of them.
enum class Criterion : char { loss, regret };

constexpr const char* name(Criterion criterion) {
  return criterion == Criterion::loss ? "loss" : "regret";
}

namespace detail {

/// Whether the players must share a target, or may each gain all of it.
constexpr bool is_shared(Criterion criterion) { return criterion == Criterion::loss; }

/// `total`, once this many more `players` have this `gain` each.
constexpr double with_gain(Criterion criterion, double total, double gain, double players = 1) {
  return is_shared(criterion) ? total + players * gain : std::max(total, gain);
}

/// What each of the players gains, if they gain alike and that makes `total`.
constexpr double even_gain(Criterion criterion, double total, Index players) {
  return total / with_gain(criterion, 0, 1, static_cast<double>(players));
}

}  // namespace detail
}  // namespace arise
