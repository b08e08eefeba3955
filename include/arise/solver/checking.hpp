#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <arise/solver/solver.hpp>

// The members of `Solver` that open a check, and act on what it finds.
namespace arise {

template <Rule R>
detail::CheckTerms Solver<R>::terms() const {
  detail::CheckTerms terms = options_.terms();
  terms.is_requested = commission_.has_value();
  if (commission_) terms.kind = commission_->kind;
  if (!commission_) terms.share = checker_.next_share(options_.equilibria.value_or(1));
  const bool has_none = !verdicts_.fallback && verdicts_.passed.empty();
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
  using detail::Ruling;
  detail::LossCheck& check = *checker_.check;
  const detail::Findings found = findings();
  // An exact check has one round, of which a part may be enough.
  if (check.rounds.next(log_) &&
      !(check.rounds.is_exact() &&
        std::has_single_bit(static_cast<std::size_t>(check.rounds.queue.asked))))
    return false;
  const Ruling ruling = check.review(found, options_.budget - asked());
  if (ruling == Ruling::open) return false;
  if (ruling == Ruling::dropped) return start_over();
  detail::Verdict verdict = detail::verdict_of(check, ruling, found);
  if (!has_settled_suspicions(verdict)) return false;
  return verdict.ruling == Ruling::tempted ? reconsider(std::move(verdict))
                                           : end_check(std::move(verdict));
}

template <Rule R>
bool Solver<R>::review_table() {
  if (checker_.table->next(log_)) return false;
  const detail::Ruling ruling =
      detail::review_table(*checker_.table, checker_.brief->terms, findings());
  if (ruling == detail::Ruling::open) return false;
  checker_.is_out_of_reach = ruling == detail::Ruling::passed;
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
  if (!wanted && checker_.check && verdict.ruling != detail::Ruling::tempted && !is_exact() &&
      !options_.skip_failing_seeds)
    wanted = detail::FailurePolicy{log_}.suspect(checker_.check->rounds.seeds);
  if (verdict.ruling == detail::Ruling::blocked || !wanted) return true;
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
    if (!search_.mixes() && verdicts_.passed.empty())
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
void Solver<R>::keep(detail::Verdict verdict) {
  // These rest on more than a check's own samples.
  if (verdict.ruling == detail::Ruling::blocked ||
      (verdict.concludes &&
       !(verdict.bound(options_.regret.has_value()).value_or(infinity) <= acceptable()))) {
    verdict.evidence.clear();
    for (const Call& call : log_.calls()) {
      if (call.query.id != Call::earlier) verdict.evidence.push_back(call.query.id);
    }
  }
  const Stop ending = verdict.is_final() ? detail::stop_after(verdict, space(), options_) : stop();
  std::vector<std::size_t> follows = verdicts_.in_use;
  follows.resize(verdicts_.passed.size());
  verdicts_.all.push_back({std::move(verdict), options_, study(), ending, std::move(follows)});
  consult();
}

template <Rule R>
void Solver<R>::keep_bound(detail::Verdict verdict) {
  if (!verdict.bounds.empty()) bounded_at_ = asked();
  verdict.ruling = detail::Ruling::tempted;
  if (verdicts_.is_news(verdict, space(), options_.regret.has_value())) keep(std::move(verdict));
}

template <Rule R>
void Solver<R>::keep_last_word() {
  consult();
  if (phase_ == Phase::done || !verdicts_.passed.empty()) return;
  std::optional<detail::Verdict> latest = verdict();
  if (!latest || (latest->bounds.empty() && !latest->check.witness) || verdicts_.has(*latest) ||
      latest->ruling == detail::Ruling::blocked)
    return;
  latest->ruling = detail::Ruling::open;
  keep(std::move(*latest));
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
  // A search goes on to other candidates, but these have none.
  if (commission_ || verdict.concludes) verdicts_.vet(verdict, findings());
  bounded_at_ = asked();
  start_over();
  keep(std::move(verdict));
  return true;
}

}  // namespace arise
