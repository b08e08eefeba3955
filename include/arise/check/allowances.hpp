#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <arise/core/types.hpp>

namespace arise::detail {

/// The predicted gains of one player, who stands for `players` of them.
struct Temptations {
  struct Gain {
    double mean;
    /// What its claim's cost grows with.
    double spread;
  };

  double players = 1;
  std::vector<Gain> gains{};

  /// The greatest gain at z spreads, or 0 for staying.
  [[nodiscard]] double top(double z) const {
    double most = 0;
    for (const Gain& gain : gains) most = std::max(most, gain.mean + z * gain.spread);
    return most;
  }
};

/// The loss is the sum of the players' gains, and the regret is the greatest.
inline double with_gain(double total, double players, double gain, bool by_regret) {
  return by_regret ? std::max(total, gain) : total + players * gain;
}

inline double total_gain(const std::vector<Temptations>& all, double z, bool by_regret = false) {
  double total = 0;
  for (const Temptations& each : all)
    total = with_gain(total, each.players, each.top(z), by_regret);
  return total;
}

/// Splits `epsilon` so that every player's worst claim has the same slack in spreads, and so costs
/// about the same. `even_share` of the slack is shared evenly, in case the model is wrong about who
/// is tempted. If the predicted gains exceed `epsilon`, they are scaled down to it.
inline std::vector<double> allowances(const std::vector<Temptations>& all, double epsilon,
                                      double even_share) {
  const double predicted = total_gain(all, 0);
  const double aim = std::lerp(epsilon, predicted, even_share);
  Interval log_z{-20, 20};
  while (log_z.width() > 1e-6) {
    const double middle = (log_z.lower + log_z.upper) / 2;
    (total_gain(all, std::exp(middle)) > aim ? log_z.upper : log_z.lower) = middle;
  }
  const double z = predicted < epsilon ? std::exp(log_z.lower) : 0;
  const double total = total_gain(all, z);
  double players = 0;
  for (const Temptations& each : all) players += each.players;
  std::vector<double> split;
  split.reserve(all.size());
  for (const Temptations& each : all) {
    split.push_back(total > epsilon ? each.top(z) * epsilon / total
                                    : each.top(z) + (epsilon - total) / players);
  }
  return split;
}

}  // namespace arise::detail
