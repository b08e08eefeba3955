#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include <arise/solver/solver.hpp>

// The members of `Solver` that move a run from phase to phase.
namespace arise {

template <Rule R>
detail::CheckTerms Solver<R>::search_terms() const {
  detail::CheckTerms terms =
      checker_.terms(options_.verify ? Check::Kind::verification : options_.audit_kind(),
                     options_.target(), options_.delta, options_.equilibria.value_or(1));
  terms.by_regret = options_.regret.has_value();
  terms.appraises = options_.equilibria.has_value();
  return terms;
}

template <Rule R>
void Solver<R>::advance() {
  if (phase_ == Phase::check && suspect_call()) return;
  if (phase_ == Phase::design && opening_.is_over(log_)) phase_ = Phase::search;
  if (phase_ == Phase::pilot &&
      (is_exact() || (log_.ledger().is_idle() && log_.successes() > 0 && !pilot_call())))
    start_check(commission_->candidate, commissioned_terms());
  if (phase_ == Phase::design || phase_ == Phase::search) nominate();
  if (phase_ == Phase::check && !checker_.next()) {
    if (checker_.check() && checker_.check()->is_quick()) posterior_.fit();
    posterior_.fit_if_due();
    review_check(/*plans=*/false);
  }
  if (phase_ == Phase::check && commission_ && log_.ledger().told() >= options_.budget) {
    checker_.settle(posterior_, findings());
    if (checker_.has_verdict()) phase_ = Phase::done;
  }
}

template <Rule R>
void Solver<R>::nominate() {
  repeat_.reset();
  if (is_table_known()) return conclude();
  if (phase_ != Phase::search || !options_.target() || !opening_.can_fit(log_) ||
      checker_.is_paused(asked()))
    return;
  posterior_.fit_if_due();
  const SearchState state = search_.state_of(posterior_, view());
  const bool is_ripe = search_.ripe_candidate(state, search_terms(), findings()).has_value();
  search_.keep_starts(state);
  if (search_.mixes() && detail::is_crowd(space()) && !is_exact())
    checker_.pause_until(static_cast<int>(detail::NominationTuning::crowd_look * asked()));
  if (is_ripe) {
    posterior_.fit();
    const SearchState refitted = search_.state_of(posterior_, view());
    if (auto x = search_.ripe_candidate(refitted, search_terms(), findings()))
      consider(std::move(*x), refitted);
  } else if (!search_.mixes() && detail::seems_out_of_reach(state, log_, *options_.target())) {
    checker_.open(detail::TableCheck{search_terms(), posterior_, findings(), state.known,
                                     stream(check_stream)});
    phase_ = Phase::check;
  }
}

template <Rule R>
void Solver<R>::consider(MixedProfile x, const SearchState& state) {
  using Tuning = detail::NominationTuning;
  detail::LossCheck check{std::move(x), search_terms(), posterior_, findings(),
                          stream(check_stream)};
  const detail::Record& base = log_.at(check.candidate().likeliest());
  const double due = is_exact() || check.is_quick() ? 0 : detail::due_at(check, state);
  if (asked() < due) {
    checker_.pause_until(static_cast<int>(std::min(due, Tuning::second_look * asked())));
  } else if (!is_exact() && !check.claims().rounds.draws &&
             std::ssize(base.results) + base.failures.count < Tuning::repeats) {
    if (base.pending < Tuning::repeats) repeat_ = check.candidate().likeliest();
  } else {
    checker_.open(std::move(check));
    phase_ = Phase::check;
  }
}

template <Rule R>
void Solver<R>::start_check(MixedProfile x, const detail::CheckTerms& terms) {
  posterior_.fit();
  checker_.open(
      detail::LossCheck{std::move(x), terms, posterior_, findings(), stream(check_stream)});
  phase_ = Phase::check;
}

template <Rule R>
void Solver<R>::review_check(bool plans) {
  checker_.review(posterior_, findings(), plans);
  if (checker_.is_open()) return;
  checker_.doubt_table(options_.target().value_or(0));
  if (options_.equilibria && !commission_ && checker_.has_verdict() &&
      checker_.check()->bound() <= acceptable() && checker_.check()->bound()) {
    checker_.file();
    phase_ = std::ssize(checker_.passed()) == *options_.equilibria ? Phase::done : Phase::search;
    if (phase_ == Phase::search) nominate();
    if (phase_ == Phase::check) review_check(plans);
    return;
  }
  phase_ = checker_.has_verdict() ? Phase::done : Phase::search;
  if (phase_ == Phase::done) return;
  if (commission_) {
    start_check(commission_->candidate, commissioned_terms());
  } else if (checker_.is_out_of_reach() || is_table_known()) {
    conclude();
  } else if (checker_.successor() && !search_.mixes() && checker_.passed().empty()) {
    detail::CheckTerms terms = search_terms();
    terms.is_successor = true;
    start_check(*checker_.successor(), terms);
  }
  if (phase_ == Phase::check) review_check(plans);
}

template <Rule R>
void Solver<R>::conclude() {
  const detail::KnownEquilibria known = detail::known_equilibria(view());
  const detail::KnownTable table{space(), log_, options_.regret.has_value()};
  std::optional<MixedProfile> x;
  if (const auto pure = search_.mixes() && known.all.empty()
                            ? std::nullopt
                            : table.best_profile(known, acceptable());
      pure && (is_exact() || known.all.empty()))
    x = search_.mixes() ? detail::as_strategies(space(), *pure) : *pure;
  if (!x && search_.mixes()) x = table.equilibrium(known);
  if (!x) {
    phase_ = Phase::done;
    return;
  }
  const bool proves = options_.verify && is_exact();
  start_check(std::move(*x),
              {proves ? Check::Kind::verification : Check::Kind::full_audit, std::nullopt,
               options_.delta, true, false, options_.regret.has_value()});
}

template <Rule R>
void Solver<R>::commission(const MixedProfile& x, Check::Kind kind, int calls) {
  x.require_member(space());
  detail::require(space().is_feasible(x.likeliest()), "the space does not allow this profile");
  detail::require(calls >= 1, "calls is ", calls, "; it must be at least 1");
  options_.budget = asked() + std::min(calls, std::numeric_limits<int>::max() - asked());
  resume();
  commission_ = {x, kind};
  checker_ = {};
  phase_ = Phase::pilot;
  if (std::optional<Tape> tape = take_part(progress_part())) record_progress(*tape);
  advance();
}

}  // namespace arise
