#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/check/loss_check.hpp>
#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/gains.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/lines.hpp>
#include <arise/space/mixed_profile.hpp>

// Which candidate is worth a check, and when.
namespace arise::detail {

struct NominationTuning {
  /// A candidate is ripe when its paired bound at this many deviations meets the target.
  static constexpr double sure = 2;
  /// The search gets this many calls a deviation to become that sure. After that it needs ever
  /// less, since paired samples may settle what unpaired ones cannot.
  static constexpr double patience = 4;
  /// A model of fewer calls than this is often sure and wrong, and a dropped check spends δ.
  static constexpr double fewest_calls = 24;
  /// The search deserves as many calls as the check if that needs this many samples a claim, and in
  /// proportion otherwise: the closer the claims, the more a better candidate saves.
  static constexpr double dear_claims = 40;
  /// A mixture waits until one round of its check is at most this many times the run so far: more
  /// search often narrows its support.
  static constexpr double dearest_round = 3;
  /// A check that is not yet due is weighed again when the run has grown by this factor.
  static constexpr double second_look = 1.2;
  /// A crowd's equilibrium is dear to find, so the run grows by this factor between looks.
  static constexpr double crowd_look = 1.08;
  /// A crowd's search gets this many calls for each that its check should take.
  static constexpr double crowd_search = 1;
  static constexpr double crowd_deviations = 100;
  /// Repeats of a candidate tell the model its noise, and so whether it is rough.
  static constexpr Index repeats = 3;
};

inline void require_verifiable(const ProfileSpace& space) {
  require(std::isfinite(space.deviation_count()),
          "a player's actions are continuous, and a verification must try every deviation; audit "
          "instead");
}

/// The least loss that the model can tell from zero, since it never treats a call as quite exact.
inline double resolution(const Posterior& posterior) {
  double total = 0;
  for (Index i = 0; i < posterior.players(); ++i) total += 10 * std::sqrt(posterior.least_noise(i));
  return total;
}

/// The deviations at which a paired bound must meet the target. A quick audit always needs the
/// model to be sure.
inline double ripeness(const SearchState& state, Check::Kind kind) {
  if (kind == Check::Kind::quick_audit) return Claims::model_is_sure;
  const ProfileSpace& space = state.posterior.space();
  // A crowd's players share their deviations.
  const double deviations =
      is_crowd(space) ? std::min(space.deviation_count(), NominationTuning::crowd_deviations)
                      : space.deviation_count();
  const double allowed = NominationTuning::patience * deviations;
  return NominationTuning::sure * std::min(allowed / std::max(state.round, 1), 1.0);
}

/// The length of run at which `check` is worth its share of δ. A spike hides at an action that no
/// call has tried, so a search that is close to trying them all may finish.
inline double due_at(const LossCheck& check, const SearchState& state) {
  const ProfileSpace& space = state.posterior.space();
  const double calls = check.claims().calls_lacking();
  const double a_claim = calls / std::max<double>(check.claims().all.size(), 1);
  double due = std::min(calls * a_claim / NominationTuning::dear_claims,
                        NominationTuning::patience * space.deviation_count());
  // A crowd's claims all have a gain near zero, and one that the search misjudged is ruinous.
  if (check.claims().rounds.draws) due = calls * NominationTuning::crowd_search;
  for (Index i = 0; i < space.players(); ++i) {
    if (space.first_of_role(i) != i) continue;
    const Index untried = space.actions(i).is_finite() ? state.untried(i).count() : 0;
    if (untried > 0 && untried < state.round) due = std::max(due, 1.25 * space.actions(i).count());
  }
  return std::max(due, NominationTuning::fewest_calls);
}

/// Whether `x` meets the target at z deviations, apart from those that cannot be simulated.
inline bool meets_target(const MixedProfile& x, const SearchState& state, double z, double target) {
  const auto shown = x.is_pure() ? state.refuted.find(x.likeliest()) : state.refuted.end();
  double bound = 0;
  for (const Gains& player : state.gains(x))
    bound = with_gain(bound, 1,
                      std::max(state.where_working(player.line, player.bound(z)).maxCoeff(), 0.0),
                      state.by_regret);
  return bound < target && (shown == state.refuted.end() || shown->second < target);
}

/// `x` with probabilities of 0 and 1; nothing if players of one role differ in it.
inline std::optional<MixedProfile> as_strategies(const ProfileSpace& space, const Profile& x) {
  Strategies strategies(space.players());
  for (Index i = 0; i < space.players(); ++i) {
    if (space.first_twin(x, i) != space.first_of_role(i)) return std::nullopt;
    strategies[i] = filled_vector(space.actions(i).size());
    strategies[i][x.index(i)] = 1;
  }
  return MixedProfile{space, std::move(strategies)};
}

/// Whether a rule's answer is worth a check. A mixture that hangs on failing profiles never looks
/// good, so once the search has had its time, the check is left to say so.
inline bool is_ripe(const MixedProfile& x, const SearchState& state, double z, double target) {
  const ProfileSpace& space = state.posterior.space();
  double calls = 0;
  for (Index i = 0; i < space.players() && !is_crowd(space); ++i)
    calls +=
        space.actions(i).count() * static_cast<double>(x.situations(space, i, true).size() - 1);
  if (calls > NominationTuning::dearest_round * state.round) return false;
  const bool is_stuck = !x.is_pure() && !state.failing.empty() && z < NominationTuning::sure / 2;
  return is_stuck || meets_target(x, state, z, target);
}

/// Every profile has been tried, and the model is sure that even the best misses `epsilon`.
inline bool seems_out_of_reach(const SearchState& state, const SampleLog& log, double epsilon) {
  if (log.working_profiles() + std::ssize(log.infeasible()) < state.posterior.space().size())
    return false;
  const Candidate& best = shortlist(state).front();
  return best.loss == infinity || !meets_target(best.profile, state, -NominationTuning::sure,
                                                std::nextafter(epsilon, infinity));
}

}  // namespace arise::detail
