#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <arise/bounds/confidence_sequence.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/solver/examination.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/records.hpp>

// The margins that make an examination an audit or a verification.
namespace arise::detail {

/// The least difference between two of a player's values, or else of anyone's. Payoffs that move in
/// steps, such as wins and losses, can only vary by a whole step.
inline double least_step(const Records& records, Index player, std::optional<double> epsilon) {
  // If nothing has varied at all, only the target gives a scale.
  if (records.values().width() <= 0) return 20 * epsilon.value_or(0);
  std::vector<double> values;
  for (const auto& [x, record] : records.all()) {
    if (record.count() > 0) values.push_back(record.latest[player]);
  }
  std::sort(values.begin(), values.end());
  double step = records.values().width();
  for (Index k = 1; k < std::ssize(values); ++k) {
    if (values[k] > values[k - 1]) step = std::min(step, values[k] - values[k - 1]);
  }
  return step;
}

/// Each player's noise variance, from the repeats. While those are few, the model's figure or one
/// unseen step can raise it: three equal coin flips do not show that a simulator is exact.
inline std::vector<double> repeat_variances(const Records& records, const Posterior& posterior,
                                            const Options& options) {
  std::vector<double> variances(posterior.players());
  for (Index i = 0; i < posterior.players(); ++i) {
    const Sample& within = records.within_repeats(i);
    const double seen = within.scatter / std::max(within.count, 1.0);
    if (options.noise) {
      const double stated = *options.noise * *options.noise;
      variances[i] = seen > 3 * stated ? seen : stated;
      continue;
    }
    const double step = least_step(records, i, options.epsilon);
    const double unseen = std::max(2 * posterior.noise_variance(i), step * step);
    variances[i] = std::max(seen, (within.scatter + unseen) / (within.count + 2));
  }
  return variances;
}

/// A step too rare to have shown in n calls may still be worth about 2 / n of its size.
struct RareSteps {
  /// One a player; 0 unless most of their repeats tie.
  std::vector<double> sizes;
  /// Until some profile has both tied and changed, the simulator may be exact, and a share of
  /// everyone's repeats counts for each profile.
  double shared_calls = 0;

  RareSteps(const Records& records, Index players, const Options& options) : sizes(players) {
    bool seen = false;
    for (Index i = 0; i < players && !options.noise; ++i) {
      double ties = 0;
      double widest = 0;
      for (const auto& [x, record] : records.all()) {
        if (record.count() == 0 || record.ties[i] == 0) continue;
        ties += record.ties[i];
        widest = std::max(widest, record.widest_change[i]);
      }
      if (2 * ties <= records.within_repeats(i).count) continue;
      sizes[i] = std::max(widest, least_step(records, i, options.epsilon));
      seen = seen || widest > 0;
    }
    if (!seen) shared_calls = records.within_repeats(0).count / 4;
  }

  [[nodiscard]] double margin(const Record& record, Index player) const {
    if (record.stated_variances[player].count == record.count()) return 0;
    return 2 * sizes[player] / (record.count() + shared_calls);
  }
};

/// One profile's noise variance: as stated or pooled, unless its own repeats show much more.
inline double variance_at(const Record& record, Index player, double pooled) {
  const Sample& stated = record.stated_variances[player];
  const double expected = stated.count == record.count() ? stated.mean : pooled;
  const double own = record.utilities[player].scatter / std::max(record.count() - 1, 1.0);
  return own > 4 * expected ? own : expected;
}

/// A margin of z standard errors, where z is as large as the target affords: 0.4 ε / noise, kept
/// between `least_z` and 2.5. What a standard error has above ε counts twice more, since a sample
/// that coarse can clear a gain of ε by luck.
inline Standard audit_standard(const Records& records, const Posterior& posterior,
                               const Options& options, double least_z) {
  std::vector<double> variances = repeat_variances(records, posterior, options);
  const double most = *std::max_element(variances.begin(), variances.end());
  const auto margins =
      [variances = std::move(variances), rare = RareSteps{records, posterior.players(), options},
       epsilon = options.epsilon, least_z](const Record& record, Index player) -> Margins {
    const double noise = std::sqrt(variance_at(record, player, variances[player]));
    const double error = noise / std::sqrt(record.count());
    const double unseen = rare.margin(record, player);
    if (!epsilon || noise == 0) return {least_z * error + unseen, 2.5 * error};
    return {std::clamp(0.4 * *epsilon / noise, least_z, 2.5) * error +
                2 * std::max(error - *epsilon, 0.0) + unseen,
            2.5 * error};
  };
  return {.margins = margins, .in_quadrature = true, .rejection_calls = most > 0 ? 3.0 : 1.0};
}

/// Gaussian noise never gives one value twice, so many ties rule it out.
inline bool has_many_ties(const Record& record, Index player) {
  return 4 * record.ties[player] > record.count() - 1;
}

/// Whether repeats scatter more than `noise` could make them once in 10⁵ times, by the Chernoff
/// bound on the tail of χ².
inline bool is_noisier_than(double noise, const Records& records, Index players) {
  for (Index i = 0; i < players; ++i) {
    const Sample& within = records.within_repeats(i);
    const double ratio =
        std::min(within.scatter / std::max(within.count, 1.0) / (noise * noise), 1e100);
    if (ratio > 1 && within.count * (1 + std::log(ratio) - ratio) / 2 < std::log(1e-5)) return true;
  }
  return false;
}

/// Confidence sequences. The profile under test was chosen from the data, so every profile ever
/// simulated needs a share of δ: the k-th gets δ / (n·k·(k + 1)) for each of the n players.
inline Standard verification_standard(const Verification& verification,
                                      std::optional<double> noise) {
  const auto margin = [verification, noise](const Record& record, Index player) {
    const double k = record.ordinal;
    const double alpha =
        verification.delta / (static_cast<double>(record.utilities.size()) * k * (k + 1));
    if (noise == 0.0) return 0.0;
    if (verification.range) return confidence::bounded(record.count(), *verification.range, alpha);
    if (noise) return confidence::known_noise(record.count(), *noise, alpha);
    return has_many_ties(record, player)
               ? infinity
               : confidence::unknown_noise(record.utilities[player], alpha);
  };
  return {.margins = [margin](const Record& record, Index player) -> Margins {
    const double both = margin(record, player);
    return {both, both};
  }};
}

}  // namespace arise::detail
