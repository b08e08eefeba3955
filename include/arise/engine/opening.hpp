#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/samples/failure_policy.hpp>
#include <arise/samples/regime.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/space/roles.hpp>
#include <arise/surrogate/initial_design.hpp>

// The calls that are made before there is a model to ask.
namespace arise::detail {

/// Before a search: the initial design, and then random calls while too few have succeeded for a
/// fit.
class Opening {
 public:
  Opening() = default;

  /// The profiles that `log` holds already stand in for as many of the `initial` calls.
  Opening(const ProfileSpace& space, int initial, const SampleLog& log, Random random)
      : profiles_{space.distinct_size()},
        design_{initial_design(space, std::max(initial - log.working_profiles(), 0), random)},
        enough_to_fit_{static_cast<int>(std::min(space.distinct_size(), (initial + 1.0) / 2))} {}

  [[nodiscard]] bool can_fit(const SampleLog& log) const {
    const auto known = static_cast<double>(log.working_profiles() + log.infeasible());
    return log.working_profiles() >= enough_to_fit_ ||
           (log.working_profiles() > 0 && known >= profiles_);
  }

  [[nodiscard]] bool is_over(const SampleLog& log) const {
    return log.ledger().asked() >= std::ssize(design_) &&
           (can_fit(log) || log.ledger().told() - log.infeasible() >= patience * enough_to_fit_);
  }

  [[nodiscard]] std::optional<Profile> next(const ProfileSpace& space, const SampleLog& log,
                                            const Regime& regime, Random& random) const {
    const auto is_open = [&](const Profile& x) {
      return space.is_feasible(x) && !log.at(x).is_infeasible() &&
             !regime.has_settled(space, log, x);
    };
    if (const Index k = log.ledger().asked(); k < std::ssize(design_) && is_open(design_[k]))
      return design_[k];
    for (int k = 0; k < tries; ++k) {
      Profile x = with_few_actions(space, space.random_profile(random), 3, random);
      if (k > 0) x = random_counts(space, random);
      if (is_open(x)) return x;
    }
    return std::nullopt;
  }

 private:
  /// The search begins without a fit after this many times the calls that one needs.
  static constexpr Index patience = 4;
  /// Random profiles to try, where few are feasible.
  static constexpr int tries = 10'000;

  double profiles_ = 1;
  std::vector<Profile> design_;
  int enough_to_fit_ = 1;
};

/// Before a requested check: the next call that the model needs, to know the size of the noise
/// and of the gains at `play`.
inline std::optional<Profile> pilot_call(const ProfileSpace& space, const SampleLog& log,
                                         const MixedProfile& play, Random random) {
  constexpr double deviations = 6;
  constexpr int tries = 100;
  if (!play.is_pure() && is_crowd(space)) {
    constexpr int draws = 20;
    const Crowd crowd{space};
    return log.ledger().asked() < draws
               ? std::optional{crowd.draw(crowd.stacked(play.strategies()), random)}
               : std::nullopt;
  }
  const Profile& x = play.likeliest();
  const Record& own = log.at(x);
  if (own.is_infeasible()) return std::nullopt;
  if (std::ssize(own.results) + own.pending + own.failures.count < noisy_regime.repeats) return x;
  if (static_cast<double>(log.records().size()) > std::min(deviations, space.deviation_count()))
    return std::nullopt;
  for (int k = 0; k < tries; ++k) {
    const Index i = random.below(space.players());
    const Profile moved = ProfileSpace::imitate(x, i, space.random_profile(random), i);
    if (!log.records().contains(moved) && space.is_feasible(moved)) return moved;
  }
  return std::nullopt;
}

}  // namespace arise::detail
