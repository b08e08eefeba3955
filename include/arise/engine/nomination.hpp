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
#include <arise/search/handover.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/mixed_profile.hpp>

// Which candidate is worth a check, and when.
namespace arise::detail {

struct NominationTuning {
  /// A model of fewer calls than this is often sure and wrong, and a dropped check spends δ.
  static constexpr int fewest_calls = 24;
  /// The model rules a profile out if its loss is too high even at this many standard errors below.
  static constexpr double doubt = 2;
  /// The run grows by this factor between looks for one, since a look costs as much as a round.
  static constexpr double look_growth = 1.04;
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

/// Where the surest gain of a check leads, if the player's twins follow.
inline Profile successor_of(const LossCheck& check, const ProfileSpace& space) {
  const Move& move = check.moves[check.surest()];
  Profile x = check.x.likeliest();
  for (const LossCheck::Group& group : check.groups) {
    for (const Index i : group.twins)
      x = group.twins[0] == move.player ? move.from(space, x, i) : x;
  }
  return x;
}

/// For a check that every profile misses `epsilon`: the deviations from each that seem to gain
/// most. Nothing until all have been tried, and the model is sure that even the best misses it.
inline std::optional<Brief> case_against_all(const SearchState& state, const SampleLog& log,
                                             double epsilon) {
  const Posterior& posterior = state.posterior;
  if (log.working_profiles() + log.infeasible() < posterior.space().size()) return std::nullopt;
  const Candidate& best = shortlist(state).front();
  if (best.loss < infinity &&
      believed_loss(best.profile, state, -NominationTuning::doubt) <= epsilon)
    return std::nullopt;
  Brief brief;
  for (Index k = 0; k < posterior.grid().size(); ++k) {
    const Profile x = posterior.grid().profile(k);
    const auto loss_at = [&](const Profile& y) { return paired_bound(gains(posterior, y), 0); };
    if (!log.at(x).works() || has_copy(state.known, posterior.space(), x, loss_at)) continue;
    std::vector<Move>& moves = brief.table.emplace_back(x, std::vector<Move>{}).second;
    double loss = 0;
    for (const Gains& player : gains(posterior, x)) {
      const Index a = argmax(player.bound(-1));
      if (player.bound(-1)[a] <= 0 || (state.by_regret && player.mean[a] <= loss)) continue;
      if (state.by_regret) moves.clear();
      moves.push_back({player.line.axes().front().player, a});
      loss = with_gain(loss, 1, player.mean[a], state.by_regret);
    }
    if (loss <= epsilon) return std::nullopt;
  }
  return brief;
}

}  // namespace arise::detail
