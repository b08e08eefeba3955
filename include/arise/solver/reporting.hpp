#pragma once

#include <optional>
#include <vector>

#include <arise/solver/solver.hpp>

// The members of `Solver` that say what a run has found.
namespace arise {

template <Rule R>
Stop Solver<R>::stop() const {
  const bool is_over = phase_ == Phase::done || log_.ledger().told() >= options_.budget;
  if (is_over && !checker_.passed().empty()) return Stop::target_reached;
  if (phase_ == Phase::done)
    return detail::verdict(*checker_.check(), options_, commission_.has_value());
  if (has_nothing_feasible() || detail::FailurePolicy{log_}.simulator_is_broken(forgiven_))
    return Stop::simulator_failed;
  if (log_.ledger().told() >= options_.budget)
    return log_.answers() > 0 ? Stop::budget_spent : Stop::simulator_failed;
  return interrupted_ ? Stop::interrupted : Stop::running;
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
  copy.fit();
  return copy;
}

template <Rule R>
Result Solver<R>::result() const {
  Result out{.evaluations = log_.ledger().told(),
             .stop = stop(),
             .infeasible = static_cast<int>(log_.infeasible().size()),
             .failures = static_cast<int>(log_.failures().size())};
  if (out.failures > 0) out.last_error = log_.calls()[log_.failures().back()].error;
  if (has_nothing_feasible())
    out.last_error = commission_ ? Infeasible::message : "every profile is infeasible";
  if (log_.successes() == 0) return out;
  const Posterior model = fitted();
  SearchState state = search_.state_of(model, view());
  state.effort = 4;
  state.known = {};
  const Answer answer = detail::rules::answer(search_.rule, state);
  out.region = answer.region;
  const detail::Findings found{log_, model, options_.statements()};
  const std::vector<CheckedEquilibrium> equilibria =
      detail::appraise(checker_.passed(), found, options_);
  std::optional<detail::LossCheck> check = checker_.check();
  for (const detail::LossCheck& each : checker_.passed()) {
    if (each.candidate() == equilibria.front().answer(space())) check = each;
  }
  if (!check && commission_) {
    check.emplace(commission_->candidate, commissioned_terms(), model, found, random_);
  }
  const bool is_shown = check && (commission_ || !check->candidate().is_pure() || check->bound() ||
                                  log_.at(check->candidate().likeliest()).works());
  detail::describe(out, is_shown ? check->candidate() : answer.profile, state, found, options_);
  if (is_shown) detail::describe_check(out, *check, model, found, options_);
  if (commission_) out.check->requested = true;
  if (commission_) out.alternatives.clear();
  if (!opening_.can_fit(log_)) {
    out.model_loss = {0, infinity};
  } else if (!is_shown && options_.target()) {
    out.calls_to_target = detail::forecast(answer.profile, search_terms(), model, found);
  }
  if (options_.equilibria && !commission_) {
    out.equilibria = equilibria;
    out.no_other_pure_equilibrium = phase_ == Phase::done &&
                                    std::ssize(out.equilibria) < *options_.equilibria &&
                                    (checker_.is_out_of_reach() || is_table_known());
    out.thoroughness = detail::thoroughness(out, options_, search_.mixes(), phase_ == Phase::done);
    if (!out.equilibria.empty()) out.alternatives.clear();
  }
  if (commission_ || search_.mixes() || !checker_.passed().empty()) return out;
  out.no_pure_equilibrium =
      out.stop == Stop::exhausted &&
      (checker_.is_out_of_reach() || out.check->raw_loss.lower > log_.rounding());
  out.model_sees_no_pure_equilibrium = detail::sees_no_pure_equilibrium(out, state);
  return out;
}

template <Rule R>
std::vector<Gain> Solver<R>::gains(const MixedProfile& x) const {
  x.require_member(space());
  const Posterior model = fitted();
  std::optional<detail::LossCheck> check = checker_.check();
  for (const detail::LossCheck& each : checker_.passed())
    check = each.candidate() == x ? each : check;
  if (check && check->candidate() != x) check.reset();
  if (check) check->read(model, {log_, model, options_.statements()});
  return detail::gain_table(x, model, log_, check);
}

}  // namespace arise
