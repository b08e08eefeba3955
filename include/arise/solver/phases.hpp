#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <arise/solver/solver.hpp>

// The members of `Solver` that move a run from phase to phase. Here and in the steps that `move_on`
// calls, true means that the run has moved on.
namespace arise {

template <Rule R>
void Solver<R>::advance() {
  while (move_on()) {
  }
}

template <Rule R>
bool Solver<R>::move_on() {
  const bool is_idle = !errands_.next() && log_.ledger().is_idle();
  switch (phase_) {
    case Phase::design:
    case Phase::search:
      return nominate();
    case Phase::pilot:
      return (is_idle || is_exact()) && !pilot_call() && (log_.successes() > 0 || is_exact()) &&
             examine(commission_->candidate);
    case Phase::scout:
      return review_scouts(is_idle);
    case Phase::check:
      return checker_.table ? review_table() : review_check();
    case Phase::appraise:
      if (is_idle)
        phase_ = std::ssize(verdicts_.passed) < *options_.equilibria ? Phase::search : Phase::done;
      return is_idle;
    default:
      return false;
  }
}

template <Rule R>
bool Solver<R>::start_over() {
  checker_.close();
  errands_ = {};
  scouting_ = {};
  next_look_ = asked() + 1;
  phase_ = commission_ ? Phase::pilot : Phase::design;
  return true;
}

template <Rule R>
detail::Statements Solver<R>::study() const {
  detail::Statements stated = commission_ && study_ ? *study_ : options_.statements();
  stated.minimise = options_.minimise;
  return stated;
}

template <Rule R>
void Solver<R>::consult() {
  const std::vector<std::size_t> before = verdicts_.in_use;
  verdicts_.review(
      {options_, kind(), commission_ ? std::optional{commission_->candidate} : std::nullopt,
       search_.mixes(), acceptable()},
      {space(), log_, study()}, withdrawn_ids_);
  if (verdicts_.in_use == before) return;
  start_over();
  if (verdicts_.in_use.empty()) return;
  phase_ = verdicts_.last ? Phase::done : Phase::appraise;
  for (std::size_t k = 0; k < verdicts_.passed.size() && !verdicts_.last; ++k) {
    for (detail::Request& call : detail::worth_calls(verdicts_.passed[k], space(), options_.seed)) {
      if (!log_.at(call.profile).seeds.contains(*call.seed))
        errands_.calls.push_back(std::move(call));
    }
  }
}

template <Rule R>
void Solver<R>::commission(const MixedProfile& x, Check::Kind kind, int calls) {
  x.require_member(space());
  detail::require(space().is_feasible(x.likeliest()), "the space does not allow this profile");
  if (calls == Options::automatic) calls = detail::usual_budget(space(), options_, true);
  detail::require(calls >= 0, "calls is ", calls, "; it must not be negative");
  options_.budget = asked() + std::min(calls, std::numeric_limits<int>::max() - asked());
  resume();
  commission_ = {x, kind};
  checker_ = {};
  verdicts_.in_use.clear();
  start_over();
  if (std::optional<Tape> tape = take_part(progress_part())) record_progress(*tape);
  consult();
  advance();
}

}  // namespace arise
