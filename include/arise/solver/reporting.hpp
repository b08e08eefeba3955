#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/solver/solver.hpp>

// The members of `Solver` that say what a run has found.
namespace arise {

template <Rule R>
Stop Solver<R>::stop() const {
  const bool is_spent = log_.ledger().told() >= options_.budget;
  if ((phase_ == Phase::done || is_spent) && !checker_.passed.empty())
    return detail::reached(space());
  if (phase_ == Phase::done)
    return detail::stop_after(*checker_.last, space(), options_, commission_.has_value());
  if (has_nothing_feasible() || detail::FailurePolicy{log_}.simulator_is_broken(forgiven_))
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
  using detail::Standing;
  const detail::Findings found = findings();
  if (!checker_.passed.empty()) return detail::best_first(checker_.passed, found, options_).front();
  if (checker_.last) return checker_.last;
  std::optional<detail::Verdict> latest;
  if (commission_) latest.emplace(commission_->candidate, terms());
  if (std::optional<detail::LossCheck> check = checker_.check) {
    const Standing standing = check->review(found, 0);
    const bool has_none = standing == Standing::blocked || standing == Standing::dropped;
    latest = detail::verdict_of(*check, has_none ? standing : Standing::open, found);
    if (standing == Standing::blocked) return latest;
    if (!commission_ && check->x.is_pure() && latest->bounds.empty() &&
        !log_.at(check->x.likeliest()).works())
      latest.reset();
  }
  const bool by_regret = options_.regret.has_value();
  if (checker_.fallback && (!latest || latest->bound(by_regret).value_or(infinity) >
                                           checker_.fallback->bound(by_regret)))
    return checker_.fallback;
  return latest;
}

template <Rule R>
Result Solver<R>::result() const {
  Result out{.evaluations = log_.ledger().told(),
             .stop = stop(),
             .infeasible = log_.infeasible(),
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
  const detail::Findings found = findings();
  const std::optional<detail::Verdict> checked = verdict();
  detail::describe(out, checked ? checked->x : answer.profile, state, found, options_);
  if (checked) detail::describe_check(out, *checked, space());
  if (checked) out.check->requested = commission_.has_value();
  if (commission_) out.alternatives.clear();
  if (checked && checker_.check && out.strategies.empty() && checker_.check->x != checked->x) {
    // The search has moved on to a candidate that has no better bound yet.
    std::erase(out.alternatives, checker_.check->x.likeliest());
    out.alternatives.insert(out.alternatives.begin(), checker_.check->x.likeliest());
  }
  if (!opening_.can_fit(log_)) out.model_loss = {0, infinity};
  if (phase_ != Phase::done && checker_.passed.empty() && !is_quick() &&
      (options_.target() || commission_))
    detail::describe_forecast(out, checker_.check, found, options_);
  if (options_.equilibria && !commission_) {
    for (const detail::Verdict& each : detail::best_first(checker_.passed, found, options_))
      out.equilibria.push_back(detail::appraise(each, found, options_));
    out.no_other_pure_equilibrium = phase_ == Phase::done &&
                                    std::ssize(out.equilibria) < *options_.equilibria &&
                                    (checker_.is_out_of_reach || is_table_known());
    out.thoroughness = detail::thoroughness(out, options_, search_.mixes(), phase_ == Phase::done);
    if (!out.equilibria.empty()) out.alternatives.clear();
  }
  if (commission_ || search_.mixes() || !checker_.passed.empty()) return out;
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
  for (const detail::Verdict& each : checker_.passed) checked = each.x == x ? each : checked;
  return detail::gain_table(
      x, fitted(), log_,
      checked && checked->x == x ? checked->gains : std::vector<detail::Verdict::Gain>{});
}

template <Rule R>
std::optional<std::vector<int>> Solver<R>::evidence() const {
  if (phase_ != Phase::done && log_.ledger().told() < options_.budget) return std::nullopt;
  const std::optional<detail::Verdict> checked = verdict();
  if (!checked || (phase_ != Phase::done && checked->bounds.empty())) return std::nullopt;
  std::set<int> ids(checked->evidence.begin(), checked->evidence.end());
  for (const detail::Verdict& each : checker_.passed)
    ids.insert(each.evidence.begin(), each.evidence.end());
  // A search's last word on a whole table rests on every call.
  for (const Call& call : log_.calls()) {
    if (!commission_ && checked->check.requested && call.query.id != Call::earlier)
      ids.insert(call.query.id);
  }
  return std::vector(ids.begin(), ids.end());
}

}  // namespace arise
