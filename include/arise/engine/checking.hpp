#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <arise/engine/engine.hpp>

// The members of `Engine` that open a check, and act on what it finds.
namespace arise::detail {

inline CheckTerms Engine::terms() const {
  CheckTerms terms = terms_of(options_);
  terms.is_requested = request_.has_value();
  if (request_) terms.kind = request_->kind;
  if (!request_) terms.share = checker_.next_share(options_.equilibria.value_or(1));
  const bool has_none = !verdicts_.fallback && verdicts_.passed.empty();
  terms.owes_bound = is_bound_due() || (has_none && !is_exact());
  const double each = even_gain(terms.criterion, terms.epsilon.value_or(0), space().players());
  terms.unit = each > 0 ? each : noise_unit(posterior_, log_);
  terms.made_under = findings().assumption();
  // Were the calls for earlier equilibria to count, each check would be longer than all before it.
  terms.calls_before = std::max(asked() - verdicts_.calls_until_last_pass(), 0);
  terms.random = stream(check_stream);
  return terms;
}

inline Engine::Phase Engine::open_check(const CheckTerms& terms) {
  const Findings found = findings();
  checker_.open({terms, scouting_.x, scouting_.shortlist(posterior_, found),
                 form_->guess(posterior_, scouting_.x, found)},
                found);
  // An exact check's one round may need no call, and so no budget.
  if (checker_.rounds().is_exact()) checker_.rounds().plan(space());
  planned_ = {};
  scouting_ = {};
  return Phase::check;
}

inline Engine::Step Engine::review_check() {
  LossCheck& check = *checker_.check;
  const Findings found = findings();
  // An exact check has one round, of which a part may be enough.
  if (check.rounds.next(log_) &&
      !(check.rounds.is_exact() &&
        std::has_single_bit(static_cast<std::size_t>(check.rounds.queue.asked))))
    return std::nullopt;
  const Ruling ruling = check.review(found, options_.budget - asked());
  if (ruling == Ruling::open) return std::nullopt;
  if (ruling == Ruling::dropped) return drop_candidate();
  Verdict verdict = verdict_of(check, ruling, found);
  if (!has_settled_suspicions(verdict)) return std::nullopt;
  return verdict.ruling == Ruling::improvable ? reconsider(std::move(verdict))
                                              : end_check(std::move(verdict));
}

inline Engine::Step Engine::review_table() {
  if (checker_.table->next(log_)) return std::nullopt;
  const Ruling ruling = detail::review_table(*checker_.table, checker_.brief->terms, findings());
  if (ruling == Ruling::open) return std::nullopt;
  checker_.is_out_of_reach = ruling == Ruling::passed;
  const Phase first = drop_candidate();
  if (!checker_.is_out_of_reach) return first;
  return verdicts_.passed.empty() ? conclude() : Phase::done;
}

/// A verdict waits for the calls that settle a suspicion against a declared symmetry, or against a
/// profile's failures. A false declaration would otherwise bring down one candidate after another.
inline bool Engine::has_settled_suspicions(Verdict& verdict) {
  const SymmetryTest symmetry{findings(), options_.delta};
  if (symmetry.contradiction) verdict.block(*symmetry.contradiction);
  std::optional<Profile> wanted = symmetry.wanted;
  if (!wanted && checker_.check && verdict.ruling != Ruling::improvable && !is_exact() &&
      !options_.skip_failing_seeds)
    wanted = FailurePolicy{log_}.suspect(checker_.check->rounds.seeds);
  if (verdict.ruling == Ruling::blocked || !wanted) return true;
  if (!planned_.next() && log_.at(*wanted).pending == 0) planned_ = {{{*wanted}}};
  return false;
}

/// The search moves to the best deviation, unless the model is sure that that is worse. A candidate
/// that has such a neighbour is left for nothing else until it is refuted.
inline Engine::Step Engine::reconsider(Verdict verdict) {
  LossCheck& check = *checker_.check;
  const double shown = check.shown();
  std::optional<Profile> successor;
  if (!is_exact() && verdicts_.passed.empty()) successor = form_->successor(check, space());
  if (successor) {
    catch_up();
    posterior_.fit();
    const bool may_pass = shown <= options_.target().value_or(infinity);
    if ((may_pass && checker_.left.contains(*successor)) ||
        believed_loss(*successor, search_.state_of(posterior_, view()), -NominationTuning::doubt) >
            (may_pass ? shown / 2 : shown))
      successor.reset();
    if (!successor && !check.is_refuted()) {
      check.hold();
      return std::nullopt;
    }
  }
  const MixedProfile x = verdict.x;
  keep_bound(std::move(verdict));
  return leave(x, shown, successor);
}

inline void Engine::keep(Verdict verdict) {
  // These rest on more than a check's own samples.
  if (verdict.ruling == Ruling::blocked ||
      (verdict.concludes && verdict.bound(options_.criterion()) > acceptable())) {
    verdict.evidence.clear();
    for (const Call& call : log_.calls()) {
      if (call.query.id != Call::earlier) verdict.evidence.push_back(call.query.id);
    }
  }
  const Stop ending = verdict.is_final() ? stop_after(verdict, space(), options_) : stop();
  std::vector<std::size_t> follows = verdicts_.in_use;
  follows.resize(verdicts_.passed.size());
  verdicts_.all.push_back({std::move(verdict), options_, study(), ending, std::move(follows)});
  review_verdicts();
}

inline void Engine::keep_bound(Verdict verdict) {
  if (!verdict.bounds.empty()) bounded_at_ = asked();
  verdict.ruling = Ruling::improvable;
  if (verdicts_.is_news(verdict, space(), options_.criterion())) keep(std::move(verdict));
}

inline void Engine::keep_last_word() {
  review_verdicts();
  if (followed_ != verdicts_.in_use) advance();
  if (phase_ == Phase::done || !verdicts_.passed.empty()) return;
  std::optional<Verdict> latest = verdict();
  if (!latest || (latest->bounds.empty() && !latest->check.witness) || verdicts_.has(*latest) ||
      latest->ruling == Ruling::blocked)
    return;
  latest->ruling = Ruling::open;
  keep(std::move(*latest));
}

inline Engine::Phase Engine::leave(const MixedProfile& x, double shown,
                                   const std::optional<Profile>& successor) {
  if (x.is_pure()) checker_.left[x.likeliest()] = {shown, asked()};
  const Phase first = drop_candidate();
  return successor ? examine(*successor) : first;
}

inline Engine::Phase Engine::end_check(Verdict verdict) {
  // A search goes on to other candidates, but these have none.
  if (request_ || verdict.concludes) verdicts_.vet(verdict, findings());
  bounded_at_ = asked();
  const Phase first = drop_candidate();
  keep(std::move(verdict));
  return first;
}

}  // namespace arise::detail
