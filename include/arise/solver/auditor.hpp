#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <arise/bounds/gains.hpp>
#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/search_state.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/records.hpp>
#include <arise/solver/trial.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise::detail {

/// `x` with probabilities of 0 and 1; empty if `x` is, or if players of one role differ in it.
inline MixedProfile as_strategies(const ProfileSpace& space, const Profile& x) {
  if (x.empty()) return {};
  Strategies strategies(space.players());
  for (Index i = 0; i < space.players(); ++i) {
    if (space.first_twin(x, i) != space.first_of_role(i)) return {};
    strategies[i] = filled_vector(space.actions(i).size());
    strategies[i][x.index(i)] = 1;
  }
  return {space, std::move(strategies)};
}

/// Decides which candidate is on trial, and remembers how earlier ones fared.
class Auditor {
 public:
  [[nodiscard]] const std::optional<Trial>& trial() const { return trial_; }
  [[nodiscard]] const std::map<Profile, double>& refuted() const { return refuted_; }

  /// The user chose the candidate, so its verdict ends the run.
  [[nodiscard]] bool is_requested() const { return origin_ == Origin::request; }

  /// Why the run is over, if a trial has ended it.
  [[nodiscard]] std::optional<Stop> verdict(const Options& options) const {
    if (!trial_ || trial_->is_open()) return std::nullopt;
    if (trial_->status() == Trial::Status::refuted) return Stop::refuted;
    if (trial_->status() != Trial::Status::passed) return Stop::undecided;
    const bool strict_enough = !options.verify || trial_->kind() == Check::Kind::verification;
    if (strict_enough && options.epsilon && trial_->bound() <= *options.epsilon)
      return Stop::target_reached;
    return origin_ == Origin::exhaustion ? Stop::exhausted : Stop::audited;
  }

  void request(Trial trial) {
    trial_ = std::move(trial);
    origin_ = Origin::request;
  }

  /// Every profile is known well enough, so the model has no more say. Not for a run that
  /// `is_requested`.
  void conclude(MixedProfile best, const std::optional<Verification>& proof) {
    if (trial_ && trial_->status() == Trial::Status::passed) return;
    trial_.emplace(std::move(best), Trial::Terms{.verification = proof});
    origin_ = Origin::exhaustion;
  }

  /// `state` must refer to `posterior`. A search for mixed strategies gives its `mixed_leader`.
  void review(Posterior& posterior, SearchState& state, const Records& records,
              const Options& options, const std::function<MixedProfile()>& mixed_leader) {
    if (origin_ == Origin::dead_end) {
      trial_.reset();
      origin_ = Origin::search;
    }
    if (!trial_ && options.epsilon) open(state, records, options, mixed_leader);
    if (!trial_ || origin_ == Origin::dead_end) return;
    trial_->review(posterior, state, records, options);
    if (origin_ != Origin::search) return;
    const Trial::Status status = trial_->status();
    const Profile& x = trial_->candidate().likeliest();
    if (status == Trial::Status::refuted) {
      refuted_[x] = std::max(trial_->finding().loss.lower, trial_->finding().witness_gain);
    } else if (status != Trial::Status::set_aside) {
      return;
    }
    Pause& pause = pauses_[x];
    pause.patience *= 2;
    const double spent =
        status == Trial::Status::refuted ? state.round + 100 : state.round - opened_at_;
    pause.until = state.round + std::max(2 * pause.patience, spent / 4);
    trial_.reset();
  }

 private:
  enum class Origin : char { search, request, exhaustion, dead_end };

  /// No verdict against a candidate is final, as bad luck could bar the only equilibrium. It waits,
  /// and if the model still believes in it, gets a hearing twice as long.
  struct Pause {
    double patience = 1;
    double until = 0;
  };

  /// An audit's calls narrow the model's bound too, so it starts before that bound is on target.
  void open(SearchState& state, const Records& records, const Options& options,
            const std::function<MixedProfile()>& mixed_leader) {
    const double target = *options.epsilon + resolution(state.posterior);
    const bool exact = options.noise == 0.0;
    for (const auto& [x, pause] : pauses_) {
      if (state.round < pause.until) {
        state.refuted[x] = infinity;
      } else if (!exact) {
        state.refuted.erase(x);
      }
    }
    MixedProfile best = leader(state, 2, target).profile;
    if (mixed_leader) {
      // A pure profile that will do is far cheaper to audit than a mixture.
      best = as_strategies(state.posterior.space(), best.likeliest());
      if (best.likeliest().empty())
        best = if_ripe(mixed_leader(), state, records, options.audit, target);
    }
    if (best.likeliest().empty()) return;
    // Mixtures never recur exactly, so those with one likeliest profile share their pauses.
    const auto pause = pauses_.find(best.likeliest());
    if (pause != pauses_.end() && state.round < pause->second.until) return;

    trial_.emplace(std::move(best),
                   Trial::Terms{Trial::kind_of(options.audit), options.epsilon, options.verify,
                                pause != pauses_.end() ? pause->second.patience : 1});
    opened_at_ = state.round;
  }

  /// `leader`, or nothing while it misses the target or its audit would dwarf the search so far:
  /// more search often narrows its support.
  MixedProfile if_ripe(MixedProfile leader, const SearchState& state, const Records& records,
                       Audit audit, double target) {
    const std::vector<Gains> gains = state.gains(leader);
    if (is_stuck(leader, state, records, paired_bound(gains, 0) > target)) return {};
    const ProfileSpace& space = state.posterior.space();
    double calls = 0;
    for (Index i = 0; i < space.players() && audit == Audit::full; ++i)
      calls += space.actions(i).count() *
               static_cast<double>(leader.situations(space, i, true).size() - 1);
    return paired_bound(gains, 2) < target && calls <= 3.0 * state.round ? leader : MixedProfile{};
  }

  /// A mixed leader is an equilibrium of the means, with poor payoffs where the simulator fails. If
  /// it plays there, or `is_propped_up` by those payoffs, for many calls in a row, the run ends.
  bool is_stuck(const MixedProfile& leader, const SearchState& state, const Records& records,
                bool is_propped_up) {
    if (state.failing.empty() || !(is_propped_up || cannot_be_simulated(leader, records))) {
      last_unstuck_ = state.round;
      return false;
    }
    if (state.round - last_unstuck_ > 30 + 4 * state.posterior.space().deviation_count()) {
      trial_.emplace(leader, Trial::Terms{});
      trial_->halt(Trial::Status::blocked,
                   "the answer hangs on a profile that keeps failing; have the simulator return "
                   "payoffs there");
      origin_ = Origin::dead_end;
    }
    return true;
  }

  std::optional<Trial> trial_;
  Origin origin_ = Origin::search;
  int opened_at_ = 0;
  int last_unstuck_ = 0;
  std::map<Profile, double> refuted_;
  std::map<Profile, Pause> pauses_;
};

}  // namespace arise::detail
