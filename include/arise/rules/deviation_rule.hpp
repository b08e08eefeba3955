#pragma once

#include <arise/core/random.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/search_state.hpp>
#include <arise/search/threats.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// The default rule. It takes the leader and a challenger in turn, and simulates whatever profile
/// tells most about the deviations that threaten that candidate.
struct DeviationRule {
  static Profile next(const SearchState& state, Random& random) {
    if (state.round % 2 == 0) return sharpen(state, challenger(state, random), 0.75);
    // No smooth model suspects a spike at an action that it has never seen, so some calls go there.
    const double novelty_bonus = state.round % 4 == 3 ? 10 : 0;
    return sharpen(state, leader(state).profile, 1.5, novelty_bonus);
  }
};

}  // namespace arise
