#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// Names one scenario of a simulator. It is below 2³¹, which suits any language.
using Seed = std::uint32_t;

/// Seeded draws whose algorithms do not depend on the standard library: SplitMix64 for the bits,
/// Box-Muller for normals. Also a standard uniform random bit generator.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed) : state_{scramble(seed + increment)} {}

  /// An independent generator that depends only on this one's state and on `label`.
  [[nodiscard]] Random stream(std::uint64_t label) const {
    return Random{state_ ^ scramble(label)};
  }

  /// The same for a list of numbers, each to its last bit.
  [[nodiscard]] Random stream(const Eigen::VectorXd& labels) const {
    Random out = *this;
    for (const double label : labels) out = out.stream(std::bit_cast<std::uint64_t>(label + 0.0));
    return out;
  }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() { return scramble(state_ += increment); }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }

  /// Uniform on 0, ..., count - 1.
  Index below(Index count) {
    detail::require(count > 0, "Random::below: count is ", count, "; it must be positive");
    const auto range = static_cast<result_type>(count);
    const result_type biased = (max() - range + 1) % range;
    result_type bits = (*this)();
    while (bits < biased) bits = (*this)();
    return static_cast<Index>(bits % range);
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  Eigen::VectorXd normals(Index count) {
    Eigen::VectorXd draws(count);
    for (double& draw : draws) draw = normal();
    return draws;
  }

  std::vector<Index> permutation(Index count) {
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), Index{0});
    for (Index k = count - 1; k > 0; --k) std::swap(order[k], order[below(k + 1)]);
    return order;
  }

 private:
  static constexpr result_type increment = 0x9e3779b97f4a7c15U;

  static constexpr result_type scramble(result_type bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  result_type state_;
};

}  // namespace arise
