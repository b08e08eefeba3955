#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <arise/engine/engine.hpp>
#include <arise/solver/solver.hpp>

// The state machine. `advance` moves the phase on by these steps, none of which calls `advance`.
// Otherwise the phase is only reset, by `restart`, or read back from a journal.
//
//   From     Step              To
//   search   nominate          scout or check, once there is a candidate
//   pilot    examine           scout or check
//   scout    review_scouts     check; or search, if the candidate is beaten
//   check    review_check      search, once there is a verdict or a better candidate
//   measure  (its calls end)   search, or done if there are enough equilibria
//   any      follow_verdicts   done or measure, when the verdicts in use have changed
namespace arise::detail {

inline bool Engine::advance() {
  bool has_moved = false;
  while (const Step next = next_step()) {
    phase_ = *next;
    has_moved = true;
  }
  return has_moved;
}

inline Engine::Step Engine::next_step() {
  if (followed_ != verdicts_.in_use) return follow_verdicts();
  const bool is_idle = !planned_.next() && log_.ledger().is_idle();
  switch (phase_) {
    case Phase::search:
      return nominate();
    case Phase::pilot:
      if (pilot_call() || !(is_exact() || (is_idle && log_.successes() > 0))) return std::nullopt;
      return examine(request_->candidate);
    case Phase::scout:
      return review_scouts(is_idle);
    case Phase::check:
      return checker_.table ? review_table() : review_check();
    case Phase::measure:
      if (!is_idle) return std::nullopt;
      return std::ssize(verdicts_.passed) < *options_.equilibria ? Phase::search : Phase::done;
    default:
      return std::nullopt;
  }
}

inline Engine::Phase Engine::drop_candidate() {
  checker_.close();
  planned_ = {};
  scouting_ = {};
  next_look_ = asked() + 1;
  return request_ ? Phase::pilot : Phase::search;
}

inline Engine::Phase Engine::follow_verdicts() {
  followed_ = verdicts_.in_use;
  const Phase first = drop_candidate();
  if (verdicts_.last) return Phase::done;
  for (const Verdict& each : verdicts_.passed) plan_measuring(each.x);
  return verdicts_.passed.empty() ? first : Phase::measure;
}

inline Statements Engine::study() const {
  Statements stated = request_ && study_ ? *study_ : statements_of(options_);
  stated.minimise = options_.minimise;
  return stated;
}

inline void Engine::review_verdicts() {
  verdicts_.review({options_, kind(), request_ ? std::optional{request_->candidate} : std::nullopt,
                    *form_, acceptable()},
                   {space(), log_, study()}, withdrawn_ids_);
}

inline void Engine::request(const MixedProfile& x, Check::Kind kind, int calls) {
  x.require_member(space());
  require(space().is_feasible(x.likeliest()), "the space does not allow this profile");
  if (calls == Options::automatic) calls = usual_budget(space(), options_, true);
  require(calls >= 0, "calls is ", calls, "; it must not be negative");
  options_.budget = asked() + std::min(calls, std::numeric_limits<int>::max() - asked());
  resume();
  request_ = {x, kind};
  fitted_.reset();
  form_ = x.strategies().empty() ? &pure_form() : &mixed_form();
  checker_ = {};
  restart();
  if (std::optional<Tape> tape = take_part(progress_part())) record_progress(*tape);
  review_verdicts();
  advance();
}

}  // namespace arise::detail
