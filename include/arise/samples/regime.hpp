#pragma once

#include <limits>
#include <optional>

#include <arise/core/types.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

/// How a run differs between an exact simulator and a noisy one.
struct Regime {
  /// One result settles a profile, and all that differ from it by swaps within a role.
  bool settles;
  /// Calls of a candidate before it is scouted, which tell the model the noise.
  Index repeats;
  /// A model of fewer calls than this is often sure and wrong, and a dropped check spends δ.
  int first_look;
  /// Noise may have wronged a candidate, so its loss is forgotten once the run has grown this much.
  double memory;
  /// Two pure equilibria differ if the loss between them rises by this share of the target.
  double ridge;
  /// Two mixtures are one if their probabilities are all this near.
  double blur;
  /// The best of a continuous player's scouted actions that a check takes on.
  Index most_handed_over;
  /// A sample takes a call of each situation. Past this many, a crowd's are drawn instead.
  double most_summed;

  /// The profile to simulate in place of `x`.
  [[nodiscard]] Profile to_ask(const ProfileSpace& space, const Profile& x) const {
    return settles ? others_in_order(space, x, std::nullopt) : x;
  }

  /// Whether a call of `x` would tell nothing new.
  [[nodiscard]] bool has_settled(const ProfileSpace& space, const SampleLog& log,
                                 const Profile& x) const {
    return settles && log.records().contains(to_ask(space, x));
  }

  /// Of one call, where the model has `learnt` this. A model never takes a call for quite exact.
  [[nodiscard]] double variance(double learnt) const { return settles ? 0 : learnt; }
};

inline constexpr Regime exact_regime{.settles = true,
                                     .repeats = 0,
                                     .first_look = 0,
                                     .memory = infinity,
                                     .ridge = 0,
                                     .blur = 1e-6,
                                     .most_handed_over = std::numeric_limits<int>::max(),
                                     .most_summed = 1500};

inline constexpr Regime noisy_regime{.settles = false,
                                     .repeats = 3,
                                     .first_look = 24,
                                     .memory = 2,
                                     .ridge = 0.5,
                                     .blur = 0.05,
                                     .most_handed_over = 3,
                                     .most_summed = 4};

}  // namespace arise::detail
