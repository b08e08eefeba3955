#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <arise/engine/engine.hpp>

// The members of `Engine` that say what a run has found.
namespace arise::detail {

inline Stop Engine::stop() const {
  const bool is_spent = log_.ledger().told() >= options_.budget;
  if ((phase_ == Phase::done || is_spent) && !verdicts_.passed.empty()) return reached(space());
  if (verdicts_.last) return stop_after(*verdicts_.last, space(), options_);
  if (phase_ == Phase::done || has_nothing_feasible() ||
      FailurePolicy{log_}.simulator_is_broken(forgiven_))
    return Stop::simulator_failed;
  if (!is_spent) return interrupted_ ? Stop::interrupted : Stop::running;
  if (request_ && request_->kind != Check::Kind::verification && !verdict()->bounds.empty())
    return Stop::audited;
  return log_.answers() > 0 ? Stop::budget_spent : Stop::simulator_failed;
}

inline Posterior Engine::fitted() const {
  Posterior copy = posterior_;
  teach(copy);
  copy.fit();
  return copy;
}

inline std::optional<Verdict> Engine::verdict() const {
  const Findings found = findings();
  if (!verdicts_.passed.empty()) return best_first(verdicts_.passed, found, options_).front();
  if (verdicts_.last) return verdicts_.last;
  std::optional<Verdict> latest;
  if (request_) latest.emplace(request_->candidate, terms());
  if (std::optional<LossCheck> check = checker_.check) {
    const Ruling ruling = check->review(found, 0);
    const bool has_none = ruling == Ruling::blocked || ruling == Ruling::dropped;
    latest = verdict_of(*check, has_none ? ruling : Ruling::open, found);
    if (ruling == Ruling::blocked) return latest;
    verdicts_.vet(*latest, found);
    if (!request_ && check->x.is_pure() && latest->bounds.empty() &&
        !log_.at(check->x.likeliest()).works())
      latest.reset();
  }
  const Criterion criterion = options_.criterion();
  const std::optional<Verdict>& other = verdicts_.fallback;
  if (!other || (latest && refutation(*other, {*latest, options_}, found))) return latest;
  return latest && latest->bound(criterion) <= other->bound(criterion) ? latest : other;
}

inline Result Engine::result() const {
  Result out{.evaluations = log_.ledger().told(),
             .stop = stop(),
             .infeasible = log_.infeasible(),
             .failures = static_cast<int>(log_.failures().size())};
  if (out.failures > 0) out.last_error = log_.calls()[log_.failures().back()].error;
  if (has_nothing_feasible())
    out.last_error = request_ ? Infeasible{}.what() : "every profile is infeasible";
  if (log_.successes() == 0) return out;
  const Posterior model = fitted();
  SearchState state = search_.state_of(model, view());
  state.effort = 4;
  state.known = {};
  const Answer answer = search_.rule.answer(state);
  out.region = answer.region;
  const Findings found = findings();
  std::optional<Verdict> checked = verdict();
  for (const Verdict& each : verdicts_.refuted) {
    if (!checked && each.x == answer.profile) checked = each;
  }
  describe(out, checked ? checked->x : answer.profile, state, found, options_);
  if (checked) describe_check(out, *checked, space());

  if (request_) out.alternatives.clear();
  if (checked && checker_.check && out.strategies.empty() && checker_.check->x != checked->x) {
    // The search has moved on to a candidate that has no better bound yet.
    std::erase(out.alternatives, checker_.check->x.likeliest());
    out.alternatives.insert(out.alternatives.begin(), checker_.check->x.likeliest());
  }
  if (!opening_.can_fit(log_)) out.model_loss = {0, infinity};
  if (phase_ != Phase::done && verdicts_.passed.empty() && !is_quick() &&
      (options_.target() || request_))
    describe_forecast(out, checker_.check, found, options_);
  if (options_.equilibria && !request_) {
    for (const Verdict& each : best_first(verdicts_.passed, found, options_))
      out.equilibria.push_back(welfare_of(each, found, options_));
    out.no_other_pure_equilibrium = phase_ == Phase::done &&
                                    std::ssize(out.equilibria) < *options_.equilibria &&
                                    (checker_.is_out_of_reach || is_table_known());
    out.thoroughness = thoroughness(out, options_, phase_ == Phase::done);
    if (!out.equilibria.empty()) out.alternatives.clear();
  }
  const bool is_shown = out.stop == Stop::exhausted &&
                        (checker_.is_out_of_reach || out.check->raw_loss.lower > log_.rounding());
  if (!request_) form_->describe_absence(out, state, is_shown);
  return out;
}

inline std::vector<Gain> Engine::gains(const MixedProfile& x) const {
  x.require_member(space());
  std::optional<Verdict> checked = verdict();
  for (const Verdict& each : verdicts_.passed) checked = each.x == x ? each : checked;
  return gain_table(x, fitted(), log_,
                    checked && checked->x == x ? checked->gains : std::vector<Verdict::Gain>{});
}

}  // namespace arise::detail
