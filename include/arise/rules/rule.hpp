#pragma once

#include <concepts>

#include <arise/core/random.hpp>
#include <arise/model/model_options.hpp>
#include <arise/search/answer.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// Chooses the next profile to simulate. Four more members are optional:
///
///     Answer answer(const SearchState&) const;                  // by default, the leader
///     void prepare(const ProfileSpace&, ModelOptions&) const;   // by default, require_enumerable
///     bool mixes() const;                                       // whether answers are mixed
///     void record(Tape&);                                       // its state, for a journal
template <class R>
concept Rule = std::copyable<R> && requires(R& rule, const SearchState& state, Random& random) {
  { rule.next(state, random) } -> std::convertible_to<Proposal>;
};

namespace detail::rules {

template <Rule R>
Answer answer([[maybe_unused]] const R& rule, const SearchState& state) {
  static_assert(
      requires { rule.answer(state); } || !requires { &R::answer; },
      "a rule's answer must be a const member that takes a SearchState");
  if constexpr (requires { rule.answer(state); }) {
    return rule.answer(state);
  } else {
    Leader best = leader(state);
    if (best.profile.empty()) return {shortlist(state).front().profile};
    // What the model cannot tell from the leader will do as well.
    const double ceiling = 2 * best.loss - paired_bound(best.gains, 0);
    return {symmetric_leader(state, std::move(best), 1, ceiling).profile};
  }
}

template <Rule R>
bool mixes([[maybe_unused]] const R& rule) {
  if constexpr (requires { rule.mixes(); }) {
    return rule.mixes();
  } else {
    return false;
  }
}

/// Lets a rule refuse a game or adjust the model, before any simulator call.
template <Rule R>
ModelOptions prepare([[maybe_unused]] const R& rule, const ProfileSpace& space,
                     ModelOptions model) {
  static_assert(
      requires { rule.prepare(space, model); } || !requires { &R::prepare; },
      "a rule's prepare must be a const member that takes a ProfileSpace and ModelOptions&");
  if constexpr (requires { rule.prepare(space, model); }) {
    rule.prepare(space, model);
  } else {
    require_enumerable(space);
  }
  return model;
}

}  // namespace detail::rules
}  // namespace arise
