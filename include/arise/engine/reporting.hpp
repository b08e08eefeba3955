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

inline const Posterior& Engine::fitted() const {
  if (fitted_) return *fitted_;
  // Reading a model changes it only by the values that it keeps over a whole grid.
  if (heard_ == std::ssize(log_.calls()) && posterior_.is_fitted() && !is_enumerable(space()))
    return posterior_;
  const bool is_spared = needs_no_model();
  Posterior model = is_spared ? prior_ : posterior_;
  if (const std::optional<Verdict> checked = is_spared ? verdict() : std::nullopt)
    model.load(results_near(checked->x, log_, most_modelled));
  if (!is_spared) teach(model);
  model.fit();
  return fitted_.emplace(std::move(model));
}

inline std::optional<Verdict> Engine::verdict() const {
  const Findings found = findings();
  if (!verdicts_.passed.empty()) return ranked_equilibria().front().first;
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
  SearchState state = search_.state_of(fitted(), view());
  state.effort = 4;
  state.known = {};
  const Findings found = findings();
  std::optional<Verdict> checked = verdict();
  const bool is_spared = checked && needs_no_model();
  const Answer answer = is_spared ? Answer{checked->x} : search_.rule.answer(state);
  out.region = answer.region;
  for (const Verdict& each : verdicts_.refuted) {
    if (!checked && each.x == answer.profile) checked = each;
  }
  const MixedProfile& x = checked ? checked->x : answer.profile;
  describe(out, x, state, found, options_);
  describe_samples(out, samples(x), space(), options_.delta);
  if (checked) describe_check(out, *checked, space());

  if (x.strategies().empty() && !request_ && !is_spared)
    out.alternatives = alternatives(state, out.profile,
                                    options_.target().value_or(0) + resolution(state.posterior));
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
    for (const auto& [each, worth] : ranked_equilibria())
      out.equilibria.push_back({worth, each.x.likeliest(), each.x.strategies(),
                                each.bound(Criterion::loss), each.bound(Criterion::regret)});
    out.no_other_pure_equilibrium = phase_ == Phase::done &&
                                    std::ssize(out.equilibria) < *options_.equilibria &&
                                    (checker_.is_out_of_reach || is_table_known());
    out.thoroughness = thoroughness(out, options_, phase_ == Phase::done);
    if (!out.equilibria.empty()) out.alternatives.clear();
  }
  const bool is_shown = out.stop == Stop::exhausted &&
                        (checker_.is_out_of_reach || out.check->raw_loss.lower > log_.rounding());
  if (!request_) form_->describe_absence(out, state, is_shown);
  if (is_spared) out.model_sees_no_pure_equilibrium = false;
  return out;
}

inline std::vector<Gain> Engine::gains(const MixedProfile& x) const {
  x.require_member(space());
  std::optional<Verdict> checked = verdict();
  for (const Verdict& each : verdicts_.passed) checked = each.x == x ? each : checked;
  return gain_table(x, fitted(), findings(),
                    checked && checked->x == x ? checked->gains : std::vector<Verdict::Gain>{});
}

}  // namespace arise::detail
