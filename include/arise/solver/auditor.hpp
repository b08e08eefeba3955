#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <arise/core/types.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/search_state.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/records.hpp>
#include <arise/solver/trial.hpp>

namespace arise::detail {

/// Decides which candidate is on trial, and remembers how earlier ones fared.
class Auditor {
 public:
  [[nodiscard]] const std::optional<Trial>& trial() const { return trial_; }
  [[nodiscard]] const std::map<Profile, double>& refuted() const { return refuted_; }

  /// The user chose the candidate, so its verdict ends the run.
  [[nodiscard]] bool is_requested() const { return requested_; }

  /// Why the run is over, if a trial has ended it.
  [[nodiscard]] std::optional<Stop> verdict(std::optional<double> epsilon) const {
    if (!trial_ || trial_->is_open()) return std::nullopt;
    if (trial_->status() == Trial::Status::refuted) return Stop::refuted;
    if (trial_->status() == Trial::Status::set_aside) return Stop::undecided;
    return epsilon && trial_->bound() <= *epsilon ? Stop::target_reached : Stop::audited;
  }

  void request(Trial trial) {
    trial_ = std::move(trial);
    requested_ = true;
  }

  /// `state` must refer to `posterior`.
  void review(Posterior& posterior, SearchState state, const Records& records,
              const Options& options) {
    if (!trial_ && options.epsilon) open(state, options);
    if (!trial_) return;
    trial_->review(posterior, state, records, options);
    if (requested_) return;
    if (trial_->status() == Trial::Status::refuted) {
      const Finding& finding = trial_->finding();
      refuted_[trial_->candidate()] = std::max(finding.loss.lower, finding.witness_gain);
      trial_.reset();
    } else if (trial_->status() == Trial::Status::set_aside) {
      Pause& pause = pauses_[trial_->candidate()];
      pause.patience *= 2;
      pause.until = state.round + 2 * pause.patience;
      trial_.reset();
    }
  }

 private:
  /// A candidate that was set aside waits, and then gets a longer hearing. Both double each time.
  struct Pause {
    double patience = 1;
    double until = 0;
  };

  /// An audit's calls narrow the model's bound too, so it starts before that bound is on target.
  void open(SearchState& state, const Options& options) {
    const double target = *options.epsilon + resolution(state.posterior);
    for (const auto& [x, pause] : pauses_) {
      if (state.round < pause.until) state.refuted[x] = infinity;
    }
    const Candidate best = leader(state, 2, target);
    if (best.profile.empty()) return;
    const auto pause = pauses_.find(best.profile);
    trial_.emplace(best.profile, Trial::Terms{options.epsilon, options.audit, options.verify,
                                              pause != pauses_.end() ? pause->second.patience : 1});
  }

  std::optional<Trial> trial_;
  bool requested_ = false;
  std::map<Profile, double> refuted_;
  std::map<Profile, Pause> pauses_;
};

}  // namespace arise::detail
