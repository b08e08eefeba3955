#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <arise/solver/solver.hpp>

// The members of `Solver` that say what a run has found.
namespace arise {

template <Rule R>
Stop Solver<R>::stop() const {
  const bool is_spent = log_.ledger().told() >= options_.budget;
  if ((phase_ == Phase::done || is_spent) && !verdicts_.passed.empty())
    return detail::reached(space());
  if (verdicts_.last) return detail::stop_after(*verdicts_.last, space(), options_);
  if (phase_ == Phase::done || has_nothing_feasible() ||
      detail::FailurePolicy{log_}.simulator_is_broken(forgiven_))
    return Stop::simulator_failed;
  if (!is_spent) return interrupted_ ? Stop::interrupted : Stop::running;
  if (commission_ && commission_->kind != Check::Kind::verification && !verdict()->bounds.empty())
    return Stop::audited;
  return log_.answers() > 0 ? Stop::budget_spent : Stop::simulator_failed;
}

template <Rule R>
Posterior Solver<R>::posterior() const {
  Posterior copy = fitted();
  if (options_.minimise) copy.negate();
  return copy;
}

template <Rule R>
Posterior Solver<R>::fitted() const {
  Posterior copy = posterior_;
  teach(copy);
  copy.fit();
  return copy;
}

template <Rule R>
std::optional<detail::Verdict> Solver<R>::verdict() const {
  using detail::Ruling;
  const detail::Findings found = findings();
  if (!verdicts_.passed.empty())
    return detail::best_first(verdicts_.passed, found, options_).front();
  if (verdicts_.last) return verdicts_.last;
  std::optional<detail::Verdict> latest;
  if (commission_) latest.emplace(commission_->candidate, terms());
  if (std::optional<detail::LossCheck> check = checker_.check) {
    const Ruling ruling = check->review(found, 0);
    const bool has_none = ruling == Ruling::blocked || ruling == Ruling::dropped;
    latest = detail::verdict_of(*check, has_none ? ruling : Ruling::open, found);
    if (ruling == Ruling::blocked) return latest;
    verdicts_.vet(*latest, found);
    if (!commission_ && check->x.is_pure() && latest->bounds.empty() &&
        !log_.at(check->x.likeliest()).works())
      latest.reset();
  }
  const bool by_regret = options_.regret.has_value();
  const std::optional<detail::Verdict>& other = verdicts_.fallback;
  if (!other || (latest && detail::refutation(*other, {*latest, options_}, found))) return latest;
  return latest && latest->bound(by_regret).value_or(infinity) <= other->bound(by_regret) ? latest
                                                                                          : other;
}

template <Rule R>
Result Solver<R>::result() const {
  Result out{.evaluations = log_.ledger().told(),
             .stop = stop(),
             .infeasible = log_.infeasible(),
             .failures = static_cast<int>(log_.failures().size())};
  if (out.failures > 0) out.last_error = log_.calls()[log_.failures().back()].error;
  if (has_nothing_feasible())
    out.last_error = commission_ ? Infeasible{}.what() : "every profile is infeasible";
  if (log_.successes() == 0) return out;
  const Posterior model = fitted();
  SearchState state = search_.state_of(model, view());
  state.effort = 4;
  state.known = {};
  const Answer answer = detail::rules::answer(search_.rule, state);
  out.region = answer.region;
  const detail::Findings found = findings();
  std::optional<detail::Verdict> checked = verdict();
  for (const detail::Verdict& each : verdicts_.refuted) {
    if (!checked && each.x == answer.profile) checked = each;
  }
  detail::describe(out, checked ? checked->x : answer.profile, state, found, options_);
  if (checked) detail::describe_check(out, *checked, space());

  if (commission_) out.alternatives.clear();
  if (checked && checker_.check && out.strategies.empty() && checker_.check->x != checked->x) {
    // The search has moved on to a candidate that has no better bound yet.
    std::erase(out.alternatives, checker_.check->x.likeliest());
    out.alternatives.insert(out.alternatives.begin(), checker_.check->x.likeliest());
  }
  if (!opening_.can_fit(log_)) out.model_loss = {0, infinity};
  if (phase_ != Phase::done && verdicts_.passed.empty() && !is_quick() &&
      (options_.target() || commission_))
    detail::describe_forecast(out, checker_.check, found, options_);
  if (options_.equilibria && !commission_) {
    for (const detail::Verdict& each : detail::best_first(verdicts_.passed, found, options_))
      out.equilibria.push_back(detail::appraise(each, found, options_));
    out.no_other_pure_equilibrium = phase_ == Phase::done &&
                                    std::ssize(out.equilibria) < *options_.equilibria &&
                                    (checker_.is_out_of_reach || is_table_known());
    out.thoroughness = detail::thoroughness(out, options_, search_.mixes(), phase_ == Phase::done);
    if (!out.equilibria.empty()) out.alternatives.clear();
  }
  if (commission_ || search_.mixes() || !verdicts_.passed.empty()) return out;
  out.no_pure_equilibrium =
      out.stop == Stop::exhausted &&
      (checker_.is_out_of_reach || out.check->raw_loss.lower > log_.rounding());
  out.model_sees_no_pure_equilibrium = detail::sees_no_pure_equilibrium(out, state);
  return out;
}

template <Rule R>
std::vector<Gain> Solver<R>::gains(const MixedProfile& x) const {
  x.require_member(space());
  std::optional<detail::Verdict> checked = verdict();
  for (const detail::Verdict& each : verdicts_.passed) checked = each.x == x ? each : checked;
  return detail::gain_table(
      x, fitted(), log_,
      checked && checked->x == x ? checked->gains : std::vector<detail::Verdict::Gain>{});
}

}  // namespace arise
