#pragma once

#include <cmath>
#include <optional>

#include <arise/core/types.hpp>
#include <arise/run/check.hpp>
#include <arise/run/options.hpp>
#include <arise/samples/regime.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// What the user has said about the simulator.
struct Statements {
  std::optional<double> noise{};
  /// In utilities, not costs.
  std::optional<Interval> range{};
  bool known_variances = false;
  bool skip_failing_seeds = false;
  bool minimise = false;

  bool operator==(const Statements&) const = default;
};

inline Statements statements_of(const Options& options) {
  const std::optional<Interval>& range = options.range;
  return {options.noise, range && options.minimise ? Interval{-range->upper, -range->lower} : range,
          options.known_variances, options.skip_failing_seeds, options.minimise};
}

inline const Regime& regime_under(Assumption assumption) {
  return assumption == Assumption::exact ? exact_regime : noisy_regime;
}

/// All that a check may read. It lasts only while the log stands still.
struct Findings {
  const ProfileSpace& space;
  const SampleLog& log;
  Statements stated;

  /// The first that applies. A statement that the samples contradict counts for nothing.
  [[nodiscard]] Assumption assumption() const {
    const bool is_stated = stated.noise || (stated.known_variances && log.all_state_variances());
    const bool believed = is_stated && !(stated.known_variances ? log.belies_variances()
                                                                : log.belies_noise(*stated.noise));
    if (believed && stated.noise == 0.0) return Assumption::exact;
    if (stated.range) return Assumption::range;
    return believed ? Assumption::stated_noise : Assumption::no_rare_jump;
  }

  [[nodiscard]] bool is_exact() const { return assumption() == Assumption::exact; }

  [[nodiscard]] const Regime& regime() const { return regime_under(assumption()); }

  /// Of one utility, under `Assumption::stated_noise`.
  [[nodiscard]] double stated_noise(const Outcome& outcome, Index player) const {
    const double noise = stated.noise.value_or(0);
    return stated.known_variances ? std::sqrt(outcome.variance(player).value_or(0)) : noise;
  }

  /// There have been repeats, and none differed.
  [[nodiscard]] bool repeats_are_equal() const {
    return log.repeats(0).freedom > 0 && !log.belies_noise(0);
  }
};

}  // namespace arise::detail
