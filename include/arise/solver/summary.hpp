#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/bounds/region.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/rules/answer.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/search_state.hpp>
#include <arise/solver/auditor.hpp>
#include <arise/solver/deviations.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/records.hpp>
#include <arise/solver/result.hpp>
#include <arise/solver/symmetry_check.hpp>
#include <arise/solver/trial.hpp>
#include <arise/space/roles.hpp>

// Fills in what a result says about its profile.
namespace arise::detail {

/// The best action, apart from those that the player takes anyway and gains nothing by.
inline std::optional<Deviation> temptation(const Gains& gains, Index player,
                                           const MixedProfile& x) {
  Eigen::ArrayXd others = gains.mean;
  if (x.mixes(player)) {
    for (const Index a : x.support(player))
      others[a] = others[a] > 1e-3 * gains.deviation[a] ? others[a] : -infinity;
  } else {
    others[gains.line.position(x.likeliest())] = -infinity;
  }
  const Index best = argmax(others);
  if (others[best] == -infinity) return std::nullopt;
  return Deviation{player, gains.line.profile(best), gains.mean[best], gains.deviation[best]};
}

inline PlayerSummary expected_utility(const Posterior& posterior, const MixedProfile& x,
                                      Index player) {
  if (x.is_pure())
    return {posterior.mean(player, x.likeliest()),
            std::sqrt(posterior.variance(player, x.likeliest()))};
  const Prospects each = prospects(posterior, x, player);
  const Eigen::VectorXd& own = x.strategies()[player];
  return {own.dot(each.mean), std::sqrt(std::max(own.dot(multiply(each.covariance, own)), 0.0))};
}

/// A profile that a chain of short steps joins to a better one is the same answer, blurred.
inline std::vector<Profile> alternatives(const SearchState& state, const Profile& x,
                                         double target) {
  constexpr Index most = 5;
  constexpr double short_step = 0.15;
  const ProfileSpace& space = state.posterior.space();
  const auto close = [&](const Profile& a, const Profile& b) {
    for (Index i = 0; i < space.players(); ++i) {
      const ActionSet& actions = space.actions(i);
      if (actions.is_named() && a.index(i) != b.index(i)) return false;
      for (Index c = 0; c < actions.dimension(); ++c) {
        const double span = actions.upper()[c] - actions.lower()[c];
        if (std::abs(a.action(i)[c] - b.action(i)[c]) > short_step * span) return false;
      }
    }
    return true;
  };
  std::vector<Profile> visited{others_in_order(space, x, std::nullopt)};
  std::vector<Profile> found;
  // What is merely unexplored is no rival: its predicted loss must be within the answer's own
  // doubt.
  const double plausible = target + paired_bound(state.gains(x), 2);
  for (const Candidate& each : shortlist(state)) {
    const Profile ordered = others_in_order(space, each.profile, std::nullopt);
    const bool apart = std::none_of(visited.begin(), visited.end(),
                                    [&](const Profile& other) { return close(ordered, other); });
    visited.push_back(ordered);
    if (apart && each.loss <= plausible && std::ssize(found) < most &&
        !state.refuted.contains(each.profile) &&
        paired_bound(state.gains(each.profile), -2) <= target) {
      found.push_back(each.profile);
    }
  }
  return found;
}

inline void describe_model(Result& result, const MixedProfile& x, const SearchState& state,
                           const Options& options) {
  const Posterior& posterior = state.posterior;
  const std::vector<Gains> at = gains(posterior, x);
  result.model_loss = {std::max(paired_bound(at, -3), 0.0), paired_bound(at, 3)};
  for (Index i = 0; i < posterior.players(); ++i) {
    PlayerSummary& player = result.players.emplace_back(expected_utility(posterior, x, i));
    player.utility *= options.minimise ? -1 : 1;
    player.temptation = temptation(at[i], i, x);
  }
  if (x.strategies().empty())
    result.alternatives =
        alternatives(state, x.likeliest(), options.epsilon.value_or(0) + resolution(posterior));
}

/// Every profile is known and none has a loss of zero, or the model rules out each of them.
inline bool sees_no_pure_equilibrium(const Result& result, const SearchState& state,
                                     const Records& records) {
  if (result.stop == Stop::exhausted) return result.loss_bound > records.rounding();
  if (result.region) return result.region->no_equilibrium;
  if (!state.enumerates() ||
      paired_bound(state.gains(result.profile), -2) <= resolution(state.posterior))
    return false;
  return region_of_interest(state.posterior.grid(), {state.posterior, 4}).no_equilibrium;
}

/// A deviation from a mixture counts as simulated once it has been against all that others may do.
inline void describe_mixed_coverage(Result& result, const MixedProfile& x,
                                    const ProfileSpace& space, const Records& records) {
  std::set<Profile> failed;
  for (Index i = 0; i < space.players(); ++i) {
    const std::vector<Term> faced = x.situations(space, i, true);
    for (Index a = 0; a < space.actions(i).size(); ++a) {
      bool whole = true;
      for (const Term& each : faced) {
        const Profile moved = space.deviate(each.profile, i, a);
        const Record& record = records.at(moved);
        whole = whole && record.count() > 0;
        if (record.count() == 0 && record.failures > 0) failed.insert(moved);
      }
      if (!whole && (x.mixes(i) || a != x.likeliest().index(i))) ++result.unsimulated_deviations;
    }
  }
  result.failed_deviations.assign(failed.begin(), failed.end());
}

inline void describe_coverage(Result& result, const MixedProfile& x, const ProfileSpace& space,
                              const Records& records) {
  if (!x.is_pure()) return describe_mixed_coverage(result, x, space, records);
  result.unsimulated_deviations = space.deviation_count();
  for (const auto& [other, record] : records.all()) {
    if (!deviator(result.profile, other)) continue;
    if (record.count() > 0) {
      --result.unsimulated_deviations;
    } else {
      result.failed_deviations.push_back(other);
    }
  }
}

inline void describe_trial(Result& result, const Trial& trial, const Records& records) {
  const Finding& finding = trial.finding();
  Check check{.kind = trial.kind(), .raw_loss = finding.loss, .obstacle = trial.obstacle()};
  if (trial.is_open()) check.calls_lacking = std::max(finding.unseen, Index{1});
  if (finding.witness && finding.witness_gain > 1e-3 * records.rounding()) {
    check.witness =
        Deviation{finding.witness->player, finding.witness->moved, finding.witness_gain};
  }
  result.check = std::move(check);
  if (trial.status() == Trial::Status::passed) result.loss_bound = trial.bound();
}

/// The candidate on trial, if there is one, replaces the rule's answer.
inline void describe(Result& result, const Answer& answer, const Auditor& auditor,
                     const SearchState& state, const Records& records, const Options& options) {
  const ProfileSpace& space = state.posterior.space();
  const std::optional<Trial>& trial = auditor.trial();
  const bool on_trial =
      trial && (auditor.is_requested() || records.at(trial->candidate().likeliest()).count() > 0);
  const MixedProfile& x = on_trial ? trial->candidate() : answer.profile;
  result.profile = x.likeliest();
  result.strategies = x.strategies();
  result.region = answer.region;
  describe_model(result, x, state, options);
  result.contradiction = contradiction(space, records, options.noise);
  describe_coverage(result, x, space, records);
  if (on_trial) describe_trial(result, *trial, records);
  result.no_pure_equilibrium = result.strategies.empty() && !auditor.is_requested() &&
                               sees_no_pure_equilibrium(result, state, records);
}

}  // namespace arise::detail
