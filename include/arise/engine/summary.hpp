#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/check/intervals.hpp>
#include <arise/check/report.hpp>
#include <arise/check/symmetry.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/engine/costs.hpp>
#include <arise/engine/model_errors.hpp>
#include <arise/engine/nomination.hpp>
#include <arise/engine/standing.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/gains.hpp>
#include <arise/search/prospects.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/roles.hpp>
#include <arise/space/situations.hpp>
#include <arise/surrogate/encoding.hpp>

// Fills in what a result says about its profile.
namespace arise::detail {

/// The best action, apart from those that the player takes anyway and gains nothing by.
inline std::optional<Deviation> temptation(const Gains& gains, Index player,
                                           const MixedProfile& x) {
  Eigen::ArrayXd others = gains.mean;
  if (x.mixes(player)) {
    for (const Index a : x.support(player))
      others[a] = others[a] > 1e-3 * gains.standard_error[a] ? others[a] : -infinity;
  } else {
    others[gains.line.position(x.likeliest())] = -infinity;
  }
  const Index best = argmax(others);
  if (others[best] == -infinity) return std::nullopt;
  return Deviation{player, gains.line.profile(best), gains.mean[best], gains.standard_error[best]};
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
        const double apart = std::abs(actions.offset(c, b.action(i)[c], a.action(i)[c]));
        if (apart > short_step * actions.span(c)) return false;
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

inline void describe_model(Result& result, const MixedProfile& x, const Posterior& posterior,
                           const Findings& found) {
  const ModelErrors errors{posterior, found, x};
  result.players.resize(posterior.players());
  result.model_loss = {0, 0};
  for (const std::vector<Index>& twins : found.space.twins(x.likeliest())) {
    Gains own = gains(posterior, x, twins[0]);
    errors.widen(own, x, twins[0]);
    result.model_loss.lower += static_cast<double>(twins.size()) * std::max(own.top(-3), 0.0);
    result.model_loss.upper += static_cast<double>(twins.size()) * own.top(3);
    PlayerSummary player = expected_utility(posterior, x, twins[0]);
    player.utility *= found.stated.minimise ? -1 : 1;
    player.standard_error = errors.of_utility(player.standard_error);
    player.noise = std::sqrt(posterior.noise_variance(twins[0]));
    for (const Index i : twins) {
      player.temptation = temptation({own.line.for_twin(i), own.mean, own.standard_error}, i, x);
      result.players[i] = player;
    }
  }
}

/// The samples' mean replaces the model's utility if it is surer, and they are enough to tell.
inline void describe_samples(Result& result, const Samples& samples, const ProfileSpace& space,
                             double delta) {
  constexpr Index enough = 30;
  const std::vector<std::vector<Index>> groups = space.twins(result.profile);
  result.outcomes = outcomes_of(samples, groups, delta);
  if (result.outcomes.samples < (samples.assumption == Assumption::exact ? 1 : enough)) return;
  for (const std::vector<Index>& twins : groups) {
    const Series own = series_of(samples, twins, 1 / static_cast<double>(twins.size()));
    for (const Index i : twins) {
      PlayerSummary& player = result.players[i];
      if (own.standard_error() > player.standard_error) continue;
      player.utility = own.moments.mean;
      player.standard_error = own.standard_error();
    }
  }
}

/// A deviation from a mixture counts as simulated once it has been against all that others may do.
inline void describe_mixed_coverage(Result& result, const MixedProfile& x,
                                    const ProfileSpace& space, const SampleLog& log) {
  std::set<Profile> failed;
  for (Index i = 0; i < space.players(); ++i) {
    const std::vector<Term> faced = situations(space, x, i, true);
    for (Index a = 0; a < space.actions(i).size(); ++a) {
      bool whole = true;
      for (const Term& each : faced) {
        const Profile moved = space.deviate(each.profile, i, a);
        const Record& record =
            log.at(log.at(moved).works() ? moved : others_in_order(space, moved, std::nullopt));
        whole = whole && record.works();
        if (record.only_fails()) failed.insert(moved);
      }
      if (!whole && (x.mixes(i) || a != x.likeliest().index(i))) ++result.unsimulated_deviations;
    }
  }
  result.failed_deviations.assign(failed.begin(), failed.end());
}

/// One player's deviation stands for those of the same role who act alike.
inline void describe_role_coverage(Result& result, const ProfileSpace& space,
                                   const SampleLog& log) {
  std::map<Profile, bool> works;
  for (const auto& [x, record] : log.records()) {
    if (record.pending == 0 || record.works())
      works[others_in_order(space, x, std::nullopt)] |= record.works() || record.is_infeasible();
  }
  for (const std::vector<Index>& twins : space.twins(result.profile)) {
    for (Index a = 0; a < space.actions(twins[0]).size(); ++a) {
      const Profile moved = space.deviate(result.profile, twins[0], a);
      const auto found = works.find(others_in_order(space, moved, std::nullopt));
      if (moved == result.profile || found == works.end()) continue;
      if (found->second) result.unsimulated_deviations -= static_cast<double>(twins.size());
      if (!found->second) result.failed_deviations.push_back(moved);
    }
  }
}

inline void describe_coverage(Result& result, const MixedProfile& x, const ProfileSpace& space,
                              const SampleLog& log) {
  if (!x.is_pure() && is_crowd(space)) {
    result.unsimulated_deviations = infinity;
    return;
  }
  if (!x.is_pure()) return describe_mixed_coverage(result, x, space, log);
  result.unsimulated_deviations = space.deviation_count();
  if (space.has_shared_roles() && result.unsimulated_deviations < infinity)
    return describe_role_coverage(result, space, log);
  for (Index i = 0; i < space.players() && space.is_constrained(); ++i)
    result.unsimulated_deviations -=
        static_cast<double>((!Grid::line(space, result.profile, i).feasible()).count());
  for (const auto& [other, record] : log.records()) {
    if (!deviator(result.profile, other)) continue;
    if (record.works() || record.is_infeasible()) {
      --result.unsimulated_deviations;
    } else if (record.only_fails()) {
      result.failed_deviations.push_back(other);
    }
  }
}

inline void describe(Result& result, const MixedProfile& x, const SearchState& state,
                     const Findings& found, const Options& options) {
  const ProfileSpace& space = state.posterior.space();
  result.profile = x.likeliest();
  result.strategies = x.strategies();
  describe_model(result, x, state.posterior, found);
  result.treated_as_exact = !options.noise && found.repeats_are_equal();
  result.contradiction = SymmetryTest{found, options.delta}.contradiction;
  describe_coverage(result, x, space, found.log);
}

inline void describe_check(Result& result, Verdict verdict, const ProfileSpace& space) {
  if (result.contradiction) verdict.block(*result.contradiction);
  result.check = verdict.check;
  // An exact simulator's check covers all the random actions that were tried.
  double share = 0;
  for (Index i = 0; i < space.players(); ++i) {
    if (!space.actions(i).is_finite())
      share = std::max(share, -std::log(verdict.check.delta) /
                                  static_cast<double>(random_action_count(space.actions(i))));
  }
  if (share > 0 && verdict.check.assumption == Assumption::exact &&
      verdict.check.kind != Check::Kind::quick_audit)
    result.check->covers +=
        text(", so up to ", std::ceil(100 * share), "% of them could pay more unseen");
  if (verdict.bounds.empty()) return;
  result.loss_bound = verdict.bound(Criterion::loss);
  result.regret_bound = verdict.bound(Criterion::regret);
  for (std::size_t i = 0; i < verdict.bounds.size(); ++i)
    result.players[i].gain_bound = verdict.bounds[i];
}

/// The range allows for gains that are a little lower or higher, and for luck in the whole check's
/// length. Both were set so that it holds about four times in five.
inline void describe_forecast(Result& result, std::optional<LossCheck> check, const Findings& found,
                              const Options& options) {
  constexpr double z = 0.3;
  constexpr double luck = 1.5;
  if (check) check->review(found, 0);
  Interval calls{check ? calls_lacking(*check, std::nullopt) : shortest_check(found.space, options),
                 infinity};
  std::optional<double> likeliest;
  if (check && !check->is_early() && calls_lacking(*check, z) < infinity) {
    const auto made = static_cast<double>(check->rounds.queue.asked);
    calls.upper = std::ceil(luck * (made + calls_lacking(*check, z)) - made);
    calls.lower =
        std::clamp(std::floor(calls_lacking(*check, -z) / luck / luck), calls.lower, calls.upper);
    likeliest = std::clamp(calls_lacking(*check, 0), calls.lower, calls.upper);
  }
  if (result.check && result.check->obstacle.empty())
    result.check->calls_lacking =
        static_cast<Index>(std::min(likeliest.value_or(calls.lower), 1e15));
  if (!options.target()) return;
  result.forecast = calls;
  result.calls_to_target = likeliest;
}

inline std::string thoroughness(const Result& result, const Options& options, bool is_done) {
  const std::string found =
      text("found ", result.equilibria.size(), " of the ", *options.equilibria, " asked for, in ",
           result.evaluations, " calls; ");
  if (result.no_other_pure_equilibrium)
    return found +
           "the samples show that no other pure profile meets the target, near-copies of these "
           "apart";
  if (std::ssize(result.equilibria) == *options.equilibria)
    return found + "it looked no further, so there may be others";
  const char* const why =
      result.evaluations >= options.budget ? "the budget is spent" : "the search is not over";
  return found + (is_done ? "it could go no further" : why) + ", so there may be others";
}

/// No finite sample bounds the loss over a continuum.
inline Stop reached(const ProfileSpace& space) {
  return space.deviation_count() < infinity ? Stop::target_reached : Stop::target_reached_on_sample;
}

inline Stop stop_after(const Verdict& verdict, const ProfileSpace& space, const Options& options) {
  if (verdict.ruling == Ruling::refuted) return Stop::refuted;
  if (verdict.ruling != Ruling::passed) return Stop::undecided;
  const bool is_strict_enough = !options.verify || verdict.check.kind == Check::Kind::verification;
  if (is_strict_enough && options.target() &&
      verdict.bound(options.criterion()) <= options.target())
    return reached(space);
  return verdict.concludes ? Stop::exhausted : Stop::audited;
}

}  // namespace arise::detail
