#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include <arise/solver/solver.hpp>

// The members of `Solver` that move a run from phase to phase. Each that returns a bool is true if
// it has moved the run on.
namespace arise {

template <Rule R>
void Solver<R>::advance() {
  const Assumption assumption = findings().assumption();
  if (checker_.take_back(
          [&](const detail::Verdict& each) { return each.made_under != assumption; }) &&
      phase_ == Phase::done)
    start_over();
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
        phase_ = std::ssize(checker_.passed) < *options_.equilibria ? Phase::search : Phase::done;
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
bool Solver<R>::nominate() {
  catch_up();
  if (opening_.is_over(log_)) phase_ = Phase::search;
  if (is_table_known()) return conclude();
  if (phase_ != Phase::search || !options_.checks() || !opening_.can_fit(log_) ||
      asked() < std::max(next_look_, first_look()))
    return false;
  next_look_ = static_cast<int>(detail::NominationTuning::look_growth * asked());
  posterior_.fit_if_due();
  const SearchState state = search_.state_of(posterior_, view());
  const bool has_candidate = candidate(state).has_value();
  search_.keep_starts(state);
  if (has_candidate) {
    posterior_.fit();
    const std::optional<MixedProfile> x = candidate(search_.state_of(posterior_, view()));
    return x && examine(*x);
  }
  std::optional<detail::Brief> brief =
      search_.mixes() || !options_.target()
          ? std::nullopt
          : detail::case_against_all(state, log_, *options_.target());
  if (!brief) return false;
  brief->terms = terms();
  checker_.open(std::move(*brief), findings());
  phase_ = Phase::check;
  return true;
}

template <Rule R>
int Solver<R>::first_look() const {
  if (options_.best_bound) return static_cast<int>(search_calls());
  if (is_exact()) return 0;
  // A model takes the few scenarios that it has seen for the whole truth.
  return posterior_.shares_noise() && !is_quick()
             ? static_cast<int>(detail::CostTuning::search_calls)
             : detail::NominationTuning::fewest_calls;
}

/// At first the model must be sure of it. Once the search has had its time, it need be ever less
/// so.
template <Rule R>
std::optional<MixedProfile> Solver<R>::candidate(const SearchState& state) const {
  const double target = options_.target().value_or(0) + detail::resolution(posterior_);
  std::optional<MixedProfile> x = search_.nominee(state, target);
  if (!x || options_.best_bound) return x;
  // A check of several rounds is worth one round's calls of search, in which a spike may show.
  if (!is_quick() && !options_.noise && asked() < detail::round_calls(space(), *x))
    return std::nullopt;
  const double z = detail::ScoutingTuning::z *
                   (is_quick() ? 1 : std::min(search_calls() / std::max(asked(), 1), 1.0));
  return is_bound_due() || detail::believed_loss(*x, state, z) < target ? x : std::nullopt;
}

template <Rule R>
bool Solver<R>::examine(const MixedProfile& x) {
  catch_up();
  posterior_.fit();
  scouting_ = {x};
  if (!is_quick() && !(is_exact() && x.is_pure()) && space().deviation_count() < infinity)
    return open_check(terms());
  errands_ = scouting_.begin(posterior_, findings(), !is_quick(), stream(scout_stream));
  phase_ = Phase::scout;
  return true;
}

template <Rule R>
bool Solver<R>::review_scouts(bool is_idle) {
  const detail::CheckTerms terms = this->terms();
  const double target = options_.target().value_or(0);
  if (!is_idle && !is_exact()) return false;
  const auto [shown, successor] = scouting_.raw_loss(posterior_, findings(), terms.by_regret);
  const bool is_beaten = !commission_ && !is_bound_due() && shown > target;
  if (is_beaten && is_exact()) return leave(scouting_.x, shown, std::nullopt);
  if (!is_idle) return false;
  catch_up();
  if (is_quick()) return review_quick_audit();
  scouting_.look_for_cliffs(posterior_, findings(), options_.target() ? terms.unit / 2 : 0,
                            errands_);
  if (errands_.next()) return false;
  posterior_.fit();
  return is_beaten ? leave(scouting_.x, shown, successor) : open_check(terms);
}

template <Rule R>
bool Solver<R>::review_quick_audit() {
  posterior_.fit();
  const detail::Findings found = findings();
  const SearchState state = search_.state_of(posterior_, view());
  detail::Verdict verdict = detail::quick_verdict(scouting_, terms(), state, found);
  const double bound = verdict.bound(options_.regret.has_value()).value_or(infinity);
  if (!commission_ && bound > *options_.target())
    return leave(verdict.x, scouting_.raw_loss(posterior_, found, state.by_regret).first,
                 std::nullopt);
  if (verdict.standing == detail::Standing::open)
    detail::try_threats(scouting_, state, found, errands_);
  if (errands_.next()) return false;
  if (verdict.standing == detail::Standing::open) verdict.standing = detail::Standing::passed;
  return has_tested_symmetry(verdict) && end_check(std::move(verdict));
}

template <Rule R>
bool Solver<R>::open_check(const detail::CheckTerms& terms) {
  const detail::Findings found = findings();
  detail::Brief brief{terms, scouting_.x, scouting_.shortlist(posterior_, found)};
  if (detail::is_drawn(space(), brief.x, is_exact()) && !options_.range)
    brief.guess = detail::control_variate(posterior_, brief.x);
  checker_.open(std::move(brief), found);
  // An exact check's one round may need no call, and so no budget.
  if (checker_.rounds().is_exact()) checker_.rounds().plan(space());
  errands_ = {};
  scouting_ = {};
  phase_ = Phase::check;
  return true;
}

template <Rule R>
bool Solver<R>::review_check() {
  using detail::Standing;
  detail::LossCheck& check = *checker_.check;
  const detail::Findings found = findings();

  // An exact check has one round, of which a part may be enough.
  if (check.rounds.next(log_) &&
      !(check.rounds.is_exact() &&
        std::has_single_bit(static_cast<std::size_t>(check.rounds.queue.asked))))
    return false;
  const Standing standing = check.review(found, options_.budget - asked());
  if (standing == Standing::open) return false;
  if (standing == Standing::dropped) return start_over();
  detail::Verdict verdict = detail::verdict_of(check, standing, found);
  if (!has_tested_symmetry(verdict)) return false;
  return verdict.standing == Standing::tempted ? reconsider(std::move(verdict))
                                               : end_check(std::move(verdict));
}

template <Rule R>
bool Solver<R>::review_table() {
  if (checker_.table->next(log_)) return false;
  const detail::Standing standing =
      detail::review_table(*checker_.table, checker_.brief->terms, findings());
  if (standing == detail::Standing::open) return false;
  checker_.is_out_of_reach = standing == detail::Standing::passed;
  start_over();
  return !checker_.is_out_of_reach || conclude();
}

/// A false declaration misleads the model, and would bring down one candidate after another.
template <Rule R>
bool Solver<R>::has_tested_symmetry(detail::Verdict& verdict) {
  const detail::SymmetryTest symmetry{findings(), options_.delta};
  if (symmetry.contradiction) verdict.block(*symmetry.contradiction);
  if (verdict.standing == detail::Standing::blocked || !symmetry.wanted) return true;
  if (!errands_.next() && log_.at(*symmetry.wanted).pending == 0) errands_ = {{{*symmetry.wanted}}};
  return false;
}

/// The search moves to the best deviation, unless the model is sure that that is worse. Until it is
/// refuted, a candidate is left only for a better one.
template <Rule R>
bool Solver<R>::reconsider(detail::Verdict verdict) {
  detail::LossCheck& check = *checker_.check;
  const double shown = check.shown();
  std::optional<Profile> successor;
  if (!is_exact()) {
    catch_up();
    posterior_.fit();
    const SearchState state = search_.state_of(posterior_, view());
    const bool misses = check.is_refuted();
    if (!search_.mixes() && checker_.passed.empty())
      successor = detail::successor_of(check, space());
    const bool may_pass = shown <= options_.target().value_or(infinity);
    if (successor && ((may_pass && checker_.left.contains(*successor)) ||
                      detail::believed_loss(*successor, state, -detail::NominationTuning::doubt) >
                          (may_pass ? shown / 2 : shown)))
      successor.reset();
    const std::optional<MixedProfile> rival =
        successor || misses ? std::nullopt : search_.nominee(state, 0);
    const bool goes =
        successor || misses ||
        (rival && *rival != verdict.x && detail::believed_loss(*rival, state, 0) < shown / 2);
    if (!goes) {
      check.hold();
      return false;
    }
  }
  const std::optional<double> bound = verdict.bound(options_.regret.has_value());
  if (bound) bounded_at_ = asked();
  const MixedProfile x = verdict.x;
  if (bound &&
      (!checker_.fallback || bound < checker_.fallback->bound(options_.regret.has_value())))
    checker_.fallback = std::move(verdict);
  return leave(x, shown, successor);
}

template <Rule R>
bool Solver<R>::leave(const MixedProfile& x, double shown,
                      const std::optional<Profile>& successor) {
  if (x.is_pure()) checker_.left[x.likeliest()] = {shown, asked()};
  start_over();
  return !successor || examine(*successor);
}

template <Rule R>
bool Solver<R>::end_check(detail::Verdict verdict) {
  start_over();
  const bool goes_on = options_.equilibria && !commission_ &&
                       verdict.standing == detail::Standing::passed &&
                       verdict.bound(options_.regret.has_value()) <= acceptable();
  phase_ = goes_on ? Phase::appraise : Phase::done;
  if (goes_on && verdict.check.assumption != Assumption::exact)
    errands_.calls = detail::worth_calls(verdict, space(), options_.seed);
  (goes_on ? checker_.passed.emplace_back() : checker_.last.emplace()) = std::move(verdict);
  return true;
}

/// Audits the best profile or mixture of the table that the samples make up.
template <Rule R>
bool Solver<R>::conclude() {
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
    return true;
  }
  catch_up();
  scouting_ = {std::move(*x)};
  detail::CheckTerms audit = terms();
  audit.kind = options_.verify && is_exact() ? Check::Kind::verification : Check::Kind::full_audit;
  audit.epsilon.reset();
  audit.best_bound = false;
  audit.is_requested = true;
  audit.unit = detail::noise_unit(posterior_, log_);
  return open_check(audit);
}

template <Rule R>
detail::CheckTerms Solver<R>::terms() const {
  detail::CheckTerms terms = options_.terms();
  terms.is_requested = commission_.has_value();
  if (commission_) terms.kind = commission_->kind;
  if (!commission_) terms.share = checker_.next_share(options_.equilibria.value_or(1));
  const bool has_none = !checker_.fallback && checker_.passed.empty();
  terms.owes_bound = is_bound_due() || (has_none && !is_exact());
  const double each = options_.regret.value_or(options_.epsilon.value_or(0) /
                                               static_cast<double>(space().players()));
  terms.unit = each > 0 ? each : detail::noise_unit(posterior_, log_);
  terms.made_under = findings().assumption();
  terms.calls_before = asked();
  terms.random = stream(check_stream);
  return terms;
}

template <Rule R>
double Solver<R>::search_calls() const {
  const double usual = detail::search_calls(space(), search_.mixes());
  if (!options_.best_bound) return usual;
  // A mixture's loss falls only as fast as its noise does.
  return std::min(search_.mixes() ? infinity : usual,
                  detail::CostTuning::search_share * options_.budget);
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
  start_over();
  if (std::optional<Tape> tape = take_part(progress_part())) record_progress(*tape);
  advance();
}

}  // namespace arise
