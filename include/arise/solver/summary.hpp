#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/search_state.hpp>
#include <arise/solver/deviations.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/records.hpp>
#include <arise/solver/result.hpp>
#include <arise/solver/trial.hpp>

// Fills in what a result says about its profile.
namespace arise::detail {

inline std::optional<Deviation> temptation(const Gains& gains, Index player, const Profile& x) {
  if (gains.line.size() == 1) return std::nullopt;
  Eigen::ArrayXd others = gains.mean;
  others[gains.line.position(x)] = -infinity;
  const Index best = argmax(others);
  return Deviation{player, gains.line.profile(best), gains.mean[best], gains.deviation[best]};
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
  std::vector<Profile> visited{seen_by(space, x, std::nullopt)};
  std::vector<Profile> found;
  // What is merely unexplored is no rival: its predicted loss must be within the answer's own
  // doubt.
  const double plausible = target + paired_bound(state.gains(x), 2);
  for (const Candidate& each : shortlist(state)) {
    const Profile ordered = seen_by(space, each.profile, std::nullopt);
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

inline void describe_model(Result& result, const SearchState& state, const Options& options) {
  const Posterior& posterior = state.posterior;
  const Profile& x = result.profile;
  const std::vector<Gains> at = gains(posterior, x);
  result.model_loss = {paired_bound(at, -3), paired_bound(at, 3)};
  for (Index i = 0; i < posterior.players(); ++i) {
    result.players.push_back({(options.minimise ? -1 : 1) * posterior.mean(i, x),
                              std::sqrt(posterior.variance(i, x)), temptation(at[i], i, x)});
  }
  result.alternatives = alternatives(state, x, options.epsilon.value_or(0) + resolution(posterior));
}

inline void describe_coverage(Result& result, const ProfileSpace& space, const Records& records) {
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

inline void describe_trial(Result& result, const Trial& trial) {
  const Finding& finding = trial.finding();
  Check check{.kind = trial.kind(), .raw_loss = finding.loss, .obstacle = trial.obstacle()};
  if (trial.is_open()) check.calls_lacking = std::max(finding.unseen, Index{1});
  if (finding.witness) {
    check.witness = Deviation{finding.witness->player, finding.witness->terms.front().profile,
                              finding.witness_gain};
  }
  result.check = std::move(check);
  if (trial.status() == Trial::Status::passed) result.loss_bound = trial.bound();
}

}  // namespace arise::detail
