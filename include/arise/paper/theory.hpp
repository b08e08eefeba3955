#pragma once

#include <cmath>
#include <numbers>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/kernel.hpp>
#include <arise/paper/loss_bounds.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/surrogate/game_model.hpp>

/// The constants of Han, Zhang and Chen's two theorems. They hold for utilities drawn from a known
/// prior of unit variance, and for nested intervals (`AriseOptions::nested`).
namespace arise::theory {

/// β = 2 log(n·N·T / δ): every interval of T rounds covers, with probability 1 - δ.
inline double beta(const ProfileSpace& space, int rounds, double delta) {
  detail::require(rounds >= 1, "rounds is ", rounds, "; it must be at least 1");
  detail::require(delta > 0 && delta < 1, "delta is ", delta, "; it must lie between 0 and 1");
  return 2 * std::log(static_cast<double>(space.players()) * space.size() * rounds / delta);
}

/// C = 8 (n + 1)² / log(1 + σ⁻²)
inline double constant(Index players, double noise_variance) {
  detail::require(noise_variance > 0, "the noise variance is ", noise_variance,
                  "; it must be positive");
  return 8 * std::pow(static_cast<double>(players + 1), 2) / std::log1p(1 / noise_variance);
}

/// Bounds on γ, the players' summed maximum information gain from `rounds` calls. Greedy selection
/// by variance is the lower one, and is within 1 - 1/e of γ. The kernel sees unscaled actions.
template <Kernel K>
Interval information_gain(const ProfileSpace& space, const K& kernel, double noise_variance,
                          int rounds) {
  detail::require(noise_variance > 0, "the noise variance is ", noise_variance,
                  "; it must be positive");
  GameModel<K> model{space, {.fitting = Fitting::fixed, .standardise = false}, kernel};
  const Outcome anything{detail::filled_vector(space.players()),
                         detail::filled_vector(space.players(), noise_variance)};
  double gain = 0;
  for (int round = 0; round < rounds; ++round) {
    const Index position = argmax(model.variances(0));
    gain += std::log1p(model.variances(0)[position] / noise_variance) / 2;
    model.add(model.grid().profile(position), anything);
  }
  gain *= static_cast<double>(space.players());
  return {gain, gain / (1 - 1 / std::numbers::e)};
}

/// Theorem 1: after T >= β·γ·C / ε² calls with the acquisition over all profiles, the interval for
/// the least loss is at most ε wide. β and γ are those of T.
inline double calls_needed(double beta, double gain, double constant, double epsilon) {
  detail::require(epsilon > 0, "epsilon is ", epsilon, "; it must be positive");
  return std::ceil(beta * gain * constant / (epsilon * epsilon));
}

/// Theorem 2: the last query's loss is at most √(β·γ·C / T), if the grid holds an equilibrium and
/// `region_holds_maxima`.
inline double loss_bound(double beta, double gain, double constant, int rounds) {
  detail::require(rounds >= 1, "rounds is ", rounds, "; it must be at least 1");
  return std::sqrt(beta * gain * constant / rounds);
}

/// Theorem 2's condition: on every line that meets the region, the bounds on the partial maximum
/// over the region equal those over all profiles.
inline bool region_holds_maxima(const Grid& grid, const UtilityBounds& utilities,
                                const Mask& region) {
  for (Index i = 0; i < utilities.players(); ++i) {
    const PartialMaximumBounds all{grid, utilities, i};
    const PartialMaximumBounds inside{grid, utilities, i, region};
    for (Index line = 0; line < all.upper.size(); ++line) {
      if (inside.upper[line] > -infinity && inside.at(line) != all.at(line)) return false;
    }
  }
  return true;
}

}  // namespace arise::theory
