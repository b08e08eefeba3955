#pragma once

#include <cmath>
#include <optional>

#include <arise/core/arrays.hpp>
#include <arise/core/random.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/search_state.hpp>
#include <arise/search/sharpen.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// The default rule. It takes the leader and a challenger in turn, and simulates whatever profile
/// tells most about the deviations that threaten that candidate.
struct DeviationRule {
  /// It takes a game of any size.
  static void prepare(const ProfileSpace& /*space*/, ModelOptions& /*model*/) {}

  static Profile next(const SearchState& state, Random& random) {
    if (state.round % 2 == 0) {
      const Profile x = challenger(state, random);
      return sharpen(state, x, state.gains(x), 0.75, random);
    }
    if (std::optional<Profile> again = wild_result(state)) return *again;

    // No smooth model suspects a spike at an action that it has never seen. So half of the leader's
    // calls go there, and all of them once its loss seems too small for one call to show.
    const Leader best = leader(state);
    double noise = 0;
    for (Index i = 0; i < state.posterior.players(); ++i)
      noise += state.posterior.noise_variance(i);
    const bool explore = state.round % 4 == 3 || best.loss < std::sqrt(noise) / 2;
    return sharpen(state, best.profile, best.gains, 1.5, random, explore ? 100 : 1);
  }
};

}  // namespace arise
