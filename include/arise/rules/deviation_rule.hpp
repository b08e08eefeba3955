#pragma once

#include <cmath>
#include <optional>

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

  static Proposal next(const SearchState& state, Random& random) {
    if (state.round % 2 == 0) {
      const Profile x = detail::challenger(state, random);
      return detail::sharpen(state, x, state.gains(x), Tuning::challenger_z, random);
    }
    if (std::optional<Profile> again = detail::wild_result(state)) return *again;

    // No smooth model suspects a spike at an action that it has never seen, so some calls go there.
    const detail::Leader best = detail::leader(state);
    if (best.profile.empty()) return detail::shortlist(state).front().profile;
    double noise = 0;
    for (Index i = 0; i < state.posterior.players(); ++i)
      noise += state.posterior.noise_variance(i);
    const bool explore = (state.round + 1) % Tuning::explore_period == 0 ||
                         best.loss < Tuning::hidden_loss * std::sqrt(noise);
    return detail::sharpen(state, best.profile, best.gains, Tuning::leader_z, random, explore);
  }

 private:
  struct Tuning {
    static constexpr double leader_z = 1.5;       // the answer must survive even unlikely gains
    static constexpr double challenger_z = 0.75;  // a rival need only face its likely ones
    static constexpr int explore_period = 4;      // rounds, and so every other one of the leader's
    static constexpr double hidden_loss = 0.5;    // of the noise: too small for one call to show
  };
};

}  // namespace arise
