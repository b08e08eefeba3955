#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <arise/check/verdict.hpp>
#include <arise/core/types.hpp>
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
};

/// All that a check may read. It lasts only while the log stands still.
struct Findings {
  const ProfileSpace& space;
  const SampleLog& log;
  Statements stated;

  /// The first that applies. A statement that the samples contradict counts for nothing.
  [[nodiscard]] Assumption assumption() const {
    const bool is_stated = stated.noise || (stated.known_variances && log.all_state_variances());
    const bool believed = is_stated && !contradict_stated_noise();
    if (believed && stated.noise == 0.0) return Assumption::exact;
    if (stated.range) return Assumption::range;
    return believed ? Assumption::stated_noise : Assumption::no_rare_jump;
  }

  [[nodiscard]] bool is_exact() const { return assumption() == Assumption::exact; }

  /// Of one utility, under `Assumption::stated_noise`.
  [[nodiscard]] double deviation(const Outcome& outcome, Index player) const {
    const double noise = stated.noise.value_or(0);
    return stated.known_variances ? std::sqrt(outcome.variance(player).value_or(0)) : noise;
  }

  /// Whether repeats scatter more than the stated noise would make them once in 10⁵ times, by the
  /// Chernoff bound on the tail of χ².
  [[nodiscard]] bool contradict_stated_noise() const {
    const double variance = std::pow(stated.noise.value_or(0) + log.rounding(), 2);
    for (Index i = 0; i < log.players(); ++i) {
      const SampleLog::Scatter& seen = stated.known_variances ? log.misfit(i) : log.repeats(i);
      const double ratio = std::min(seen.sum / (stated.known_variances ? 1 : variance), max_utility) /
                           std::max(seen.freedom, 1.0);
      if (ratio > 1 && seen.freedom * (1 + std::log(ratio) - ratio) / 2 < std::log(1e-5))
        return true;
    }
    return false;
  }

  /// There have been repeats, and none differed.
  [[nodiscard]] bool repeats_are_equal() const {
    for (Index i = 0; i < log.players(); ++i) {
      const SampleLog::Scatter& repeats = log.repeats(i);
      if (repeats.freedom == 0 || std::sqrt(repeats.sum / repeats.freedom) > log.rounding())
        return false;
    }
    return true;
  }
};

}  // namespace arise::detail
