#pragma once

#include <concepts>
#include <optional>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/search/leader.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// What ARISE's region of interest looked like when the answer was chosen.
struct RegionSummary {
  Index size = 0;
  /// The model sees no pure equilibrium on the grid.
  bool no_equilibrium = false;
  /// [min LCB_f, min UCB_f]: the model's interval for the least loss of any profile.
  Interval least_loss{};
};

struct Answer {
  Profile profile{};
  std::optional<RegionSummary> region{};
};

/// Chooses the next profile to simulate. Two more members are optional:
///
///     Answer answer(const SearchState&) const;                  // by default, the leader
///     void prepare(const ProfileSpace&, ModelOptions&) const;   // by default, require_enumerable
template <class R>
concept Rule = std::copyable<R> && requires(R& rule, const SearchState& state, Random& random) {
  { rule.next(state, random) } -> std::same_as<Profile>;
};

namespace rules {

template <Rule R>
Answer answer([[maybe_unused]] const R& rule, const SearchState& state) {
  if constexpr (requires { rule.answer(state); }) {
    return rule.answer(state);
  } else {
    return {leader(state)};
  }
}

/// Lets a rule refuse a game or adjust the model, before any simulator call.
template <Rule R>
ModelOptions prepare([[maybe_unused]] const R& rule, const ProfileSpace& space,
                     ModelOptions model) {
  if constexpr (requires { rule.prepare(space, model); }) {
    rule.prepare(space, model);
  } else {
    require_enumerable(space);
  }
  return model;
}

}  // namespace rules
}  // namespace arise
