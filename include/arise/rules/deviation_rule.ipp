#pragma once

#include <cmath>
#include <optional>
#include <utility>

#include <arise/rules/rule.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/sharpen.hpp>

namespace arise {

namespace detail {

struct DeviationTuning {
  static constexpr double leader_z = 1.5;       // the answer must survive even unlikely gains
  static constexpr double challenger_z = 0.75;  // a rival need only face its likely ones
  static constexpr int explore_period = 4;      // rounds, and so every other one of the leader's
  static constexpr double hidden_loss = 0.5;    // of the noise: too small for one call to show
};

}  // namespace detail

ARISE_DECL Proposal DeviationRule::next(const SearchState& state, Random& random) {
  if (state.round % 2 == 0) {
    const Profile x = detail::challenger(state, random);
    return detail::sharpen(state, x, state.gains(x), detail::DeviationTuning::challenger_z, random);
  }
  if (std::optional<Profile> again = detail::wild_result(state)) return *again;

  // No smooth model suspects a spike at an action that it has never seen, so some calls go there.
  const detail::Leader best = detail::leader(state);
  if (best.profile.empty()) return detail::shortlist(state).front().profile;
  double noise = 0;
  for (Index i = 0; i < state.posterior.players(); ++i) noise += state.posterior.noise_variance(i);
  const bool explore = (state.round + 1) % detail::DeviationTuning::explore_period == 0 ||
                       best.loss < detail::DeviationTuning::hidden_loss * std::sqrt(noise);
  return detail::sharpen(state, best.profile, best.gains, detail::DeviationTuning::leader_z, random,
                         explore);
}

ARISE_DECL Answer leading_answer(const SearchState& state) {
  detail::Leader best = detail::leader(state);
  if (best.profile.empty()) return {detail::shortlist(state).front().profile};
  // What the model cannot tell from the leader will do as well.
  const double ceiling = 2 * best.loss - detail::paired_bound(best.gains, 0);
  return {detail::symmetric_leader(state, std::move(best), 1, ceiling).profile};
}

}  // namespace arise
