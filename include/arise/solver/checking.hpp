#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <utility>

#include <arise/solver/solver.hpp>

// The members of `Solver` that open a check, and act on what it finds.
namespace arise {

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
  if (!has_settled_suspicions(verdict)) return false;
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

/// A verdict waits for the calls that settle a suspicion against a declared symmetry, or against a
/// profile's failures. A false declaration would otherwise bring down one candidate after another.
template <Rule R>
bool Solver<R>::has_settled_suspicions(detail::Verdict& verdict) {
  const detail::SymmetryTest symmetry{findings(), options_.delta};
  if (symmetry.contradiction) verdict.block(*symmetry.contradiction);
  std::optional<Profile> wanted = symmetry.wanted;
  if (!wanted && checker_.check && verdict.standing != detail::Standing::tempted && !is_exact() &&
      !options_.skip_failing_seeds)
    wanted = detail::FailurePolicy{log_}.suspect(checker_.check->rounds.seeds);
  if (verdict.standing == detail::Standing::blocked || !wanted) return true;
  if (!errands_.next() && log_.at(*wanted).pending == 0) errands_ = {{{*wanted}}};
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
  const MixedProfile x = verdict.x;
  keep_bound(std::move(verdict));
  return leave(x, shown, successor);
}

template <Rule R>
void Solver<R>::keep_bound(detail::Verdict verdict) {
  const bool by_regret = options_.regret.has_value();
  if (verdict.bounds.empty()) return;
  bounded_at_ = asked();
  if (!checker_.fallback || verdict.bound(by_regret) < checker_.fallback->bound(by_regret))
    checker_.fallback = std::move(verdict);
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

}  // namespace arise
