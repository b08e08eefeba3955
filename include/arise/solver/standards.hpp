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

/// The noise variance between repeats. The model's figure can only raise it, and only while repeats
/// are few: three equal coin flips do not show that a simulator is exact.
inline double repeat_variance(const Records& records, const Posterior& posterior, Index player) {
  const Sample& within = records.within_repeats(player);
  return std::max(within.scatter / std::max(within.count, 1.0),
                  (within.scatter + 2 * posterior.noise_variance(player)) / (within.count + 2));
}

/// A margin of z standard errors, where z is as large as the target affords: 0.4 ε / noise, kept
/// between 0.5 and 2.5.
inline Standard audit_standard(const Records& records, const Posterior& posterior,
                               const Options& options, std::optional<double> epsilon) {
  std::vector<double> variances;
  for (Index i = 0; i < posterior.players(); ++i) {
    variances.push_back(options.noise ? *options.noise * *options.noise
                                      : repeat_variance(records, posterior, i));
  }
  const double noise = std::sqrt(*std::max_element(variances.begin(), variances.end()));
  const double z = epsilon && noise > 0 ? std::clamp(0.4 * *epsilon / noise, 0.5, 2.5) : 1;
  const auto margin = [z, variances = std::move(variances)](const Record& record, Index player) {
    const Sample& stated = record.stated_variances[player];
    const double variance = stated.count == record.count() ? stated.mean : variances[player];
    return z * std::sqrt(variance / record.count());
  };
  return {.margin = margin,
          .in_quadrature = true,
          .rejection_margins = 2.5 / z,
          .rejection_calls = noise > 0 ? 3.0 : 1.0,
          .most_repeats = epsilon ? 24.0 : 6.0};
}

/// Confidence sequences. The profile under test was chosen from the data, so every profile ever
/// simulated needs a share of δ: the k-th gets δ / (n·k·(k + 1)) for each of the n players.
inline Standard verification_standard(const Verification& verification,
                                      std::optional<double> noise) {
  return {.margin = [verification, noise](const Record& record, Index player) {
    const double k = record.ordinal;
    const double alpha =
        verification.delta / (static_cast<double>(record.utilities.size()) * k * (k + 1));
    if (noise == 0.0) return 0.0;
    if (verification.range) return confidence::bounded(record.count(), *verification.range, alpha);
    if (noise) return confidence::known_noise(record.count(), *noise, alpha);
    return confidence::unknown_noise(record.utilities[player], alpha);
  }};
}

}  // namespace arise::detail
