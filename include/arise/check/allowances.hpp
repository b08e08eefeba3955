#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <arise/core/types.hpp>

// Allowances only say where to sample next. No bound depends on them.
namespace arise::detail {

/// The loss is the sum of the players' gains, and the regret is the greatest.
inline double with_gain(double total, double players, double gain, bool by_regret) {
  return by_regret ? std::max(total, gain) : total + players * gain;
}

/// What the samples say of one player's gains. That player stands for `players` of them.
struct Temptations {
  struct Gain {
    Index claim;
    double mean;
    /// Of one sample.
    double variance;
  };

  double players = 1;
  std::vector<Gain> gains{};

  /// Staying is the best of all, if no gain is positive.
  [[nodiscard]] Gain best() const {
    Gain most{-1, 0, 0};
    for (const Gain& gain : gains) most = gain.mean > most.mean ? gain : most;
    return most;
  }
};

inline double total_gain(const std::vector<Temptations>& all, bool by_regret) {
  double total = 0;
  for (const Temptations& each : all)
    total = with_gain(total, each.players, each.best().mean, by_regret);
  return total;
}

/// Each player's best gain so far, and a share of what those leave of `epsilon`. A claim costs
/// variance / slack², so the total is least if the shares go by the cube roots of the costs.
inline std::vector<double> allowances(const std::vector<Temptations>& all, double epsilon,
                                      bool by_regret) {
  // This much is shared evenly, since a few samples may misjudge a player's noise.
  constexpr double even_share = 0.2;
  if (by_regret || epsilon == 0) return std::vector<double>(all.size(), epsilon);
  const double best = total_gain(all, false);
  const double left = std::max(epsilon - best, even_share * epsilon / 2);
  double players = 0;
  for (const Temptations& each : all) players += each.players;
  std::vector<double> split;
  double costs = 0;
  for (const Temptations& each : all) {
    const double even = each.best().mean + left / players;
    double cost = 1e-100;
    for (const Temptations::Gain& gain : each.gains)
      cost += gain.variance / (left * left) / std::pow((even - gain.mean) / left, 3);
    costs += each.players * split.emplace_back(std::cbrt(cost / each.players));
  }
  // Rounding must not lift their sum above ε.
  const double scale = (1 - 1e-12) * epsilon / (best + left);
  for (std::size_t g = 0; g < all.size(); ++g)
    split[g] =
        scale * (all[g].best().mean + left * std::lerp(split[g] / costs, 1 / players, even_share));
  return split;
}

}  // namespace arise::detail
