#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <arise/engine/engine.hpp>

// The members of `Engine` that pick a candidate, and bring it as far as its check.
namespace arise::detail {

inline Engine::Step Engine::nominate() {
  catch_up();

  if (is_table_known()) return conclude();
  if (!opening_.is_over(log_) || !options_.checks() || !opening_.can_fit(log_)) return std::nullopt;
  if (proposed_ && !has_examined_)
    return asked() < regime().first_look ? std::nullopt : Step{examine(*proposed_)};
  if (asked() < std::max(next_look_, first_look())) return std::nullopt;
  next_look_ = static_cast<int>(NominationTuning::look_growth * asked());
  posterior_.fit_if_due();
  const SearchState state = search_.state_of(posterior_, view());
  const bool has_candidate = candidate(state).has_value();
  search_.keep_starts(state, *form_);
  if (has_candidate) {
    posterior_.fit();
    const std::optional<MixedProfile> x = candidate(search_.state_of(posterior_, view()));
    return x ? Step{examine(*x)} : std::nullopt;
  }
  std::optional<Brief> brief =
      options_.target() ? form_->case_against_all(state, log_, *options_.target()) : std::nullopt;
  if (!brief) return std::nullopt;
  brief->terms = terms();
  checker_.open(std::move(*brief), findings());
  return Phase::check;
}

inline double Engine::search_calls() const {
  const double usual = detail::search_calls(space(), form_->draws_calls(space()));
  if (!options_.best_bound) return usual;
  return std::min(form_->longest_search(usual), CostTuning::search_share * options_.budget);
}

inline int Engine::first_look() const {
  if (options_.best_bound) {
    const double spare = options_.budget - shortest_check(space(), options_);
    return static_cast<int>(
        std::min(search_calls(), std::max<double>(spare, noisy_regime.first_look)));
  }
  // A model takes the few scenarios that it has seen for the whole truth.
  return posterior_.shares_noise() && !is_quick() ? static_cast<int>(CostTuning::search_calls)
                                                  : regime().first_look;
}

/// At first the model must be sure of it. Once the search has had its time, it need be ever less
/// so.
inline std::optional<MixedProfile> Engine::candidate(const SearchState& state) const {
  const double target = options_.target().value_or(0) + resolution(posterior_);
  std::optional<MixedProfile> x = form_->nominee(search_.rule, state, target);
  if (!x || options_.best_bound) return x;
  // A check of several rounds is worth one round's calls of search, in which a spike may show.
  if (!is_quick() && !options_.noise && asked() < round_calls(space(), *x)) return std::nullopt;
  // Each further equilibrium gets its own time, and the more of it the dearer its check.
  const double patience =
      verdicts_.passed.empty()
          ? search_calls() / std::max(asked(), 1)
          : std::max(search_calls(), CostTuning::search_rounds * round_calls(space(), *x)) /
                std::max(asked() - bounded_at_, 1);
  const double z = ScoutingTuning::z * (is_quick() ? 1 : std::min(patience, 1.0));
  return is_bound_due() || believed_loss(*x, state, z) < target ? x : std::nullopt;
}

inline Engine::Phase Engine::examine(const MixedProfile& x) {
  catch_up();
  posterior_.fit();
  has_examined_ = true;
  scouting_ = {x};
  if (!is_quick() && !(is_exact() && x.is_pure()) && space().deviation_count() < infinity)
    return open_check(terms());
  planned_ = scouting_.begin(posterior_, findings(), !is_quick(), stream(scout_stream));
  return Phase::scout;
}

inline Engine::Step Engine::review_scouts(bool is_idle) {
  const CheckTerms terms = this->terms();
  const double target = options_.target().value_or(0);
  if (!is_idle && !is_exact()) return std::nullopt;
  scouting_.add_known_gains(findings());
  const auto [shown, successor] = scouting_.raw_loss(posterior_, findings(), terms.criterion);
  const bool is_beaten = !request_ && !is_bound_due() && shown > target;
  if (is_beaten && is_exact()) return leave(scouting_.x, shown, std::nullopt);
  if (!is_idle) return std::nullopt;
  catch_up();
  if (is_quick()) return review_quick_audit();
  scouting_.look_for_cliffs(posterior_, findings(), options_.target() ? terms.unit / 2 : 0,
                            planned_);
  if (planned_.next()) return std::nullopt;
  posterior_.fit();
  return is_beaten ? leave(scouting_.x, shown, successor) : open_check(terms);
}

inline Engine::Step Engine::review_quick_audit() {
  posterior_.fit();
  const Findings found = findings();
  const SearchState state = search_.state_of(posterior_, view());
  Verdict verdict = quick_verdict(scouting_, terms(), state, found);
  const double bound = verdict.bound(state.criterion);
  if (!request_ && bound > *options_.target())
    return leave(verdict.x, scouting_.raw_loss(posterior_, found, state.criterion).first,
                 std::nullopt);
  if (verdict.ruling == Ruling::open) try_threats(scouting_, state, found, planned_);
  if (planned_.next()) return std::nullopt;
  if (verdict.ruling == Ruling::open) verdict.ruling = Ruling::passed;
  if (!has_settled_suspicions(verdict)) return std::nullopt;
  return end_check(std::move(verdict));
}

/// Audits the best profile or mixture of the table that the samples make up.
inline Engine::Phase Engine::conclude() {
  std::optional<MixedProfile> x =
      form_->best_of({space(), log_, options_.criterion(), acceptable()}, known_equilibria(view()));
  if (!x) return Phase::done;
  catch_up();
  scouting_ = {std::move(*x)};
  CheckTerms audit = terms();
  audit.kind = options_.verify && is_exact() ? Check::Kind::verification : Check::Kind::full_audit;
  audit.epsilon.reset();
  audit.best_bound = false;
  audit.is_requested = audit.concludes = true;
  audit.unit = noise_unit(posterior_, log_);
  return open_check(audit);
}

}  // namespace arise::detail
