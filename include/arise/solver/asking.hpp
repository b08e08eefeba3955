#pragma once

#include <optional>
#include <string>
#include <utility>

#include <arise/solver/solver.hpp>

// The members of `Solver` that choose calls and take in their results.
namespace arise {

template <Rule R>
Solver<R>::Solver(const ProfileSpace& space, const Options& options, R rule,
                  const KernelOrDefault& kernel)
    : options_{options.settled()},
      search_{std::move(rule)},
      random_{options_.seed},
      log_{space.players()},
      prior_{space, detail::rules::prepare(search_.rule, space, options_.model), kernel,
             options_.seed},
      posterior_{prior_},
      profiles_{space.is_constrained() && is_enumerable(space)
                    ? detail::feasible_count(prior_.grid())
                    : space.distinct_size()},
      units_digest_{detail::digest_of_units(options_)} {
  options_.validate();
  if (options_.verify) detail::require_verifiable(space);
  for (const Evaluation& earlier : std::exchange(options_.warm_start, {})) {
    space.require_member(earlier.profile);
    log_.add_earlier(earlier.profile, as_utilities(earlier.outcome));
    // The earlier run may have had this seed, and its noise must not come back as new samples.
    random_ = earlier.profile.stream(random_);
  }
  restore_model();
  opening_ = {space, options_.initial.value_or(detail::usual_design_size(space)), log_,
              random_.stream(design_stream)};
  advance();
}

template <Rule R>
void Solver<R>::resume() {
  interrupted_ = false;
  if (detail::FailurePolicy{log_}.simulator_is_broken(forgiven_))
    forgiven_ = std::ssize(log_.calls());
}

template <Rule R>
std::optional<Query> Solver<R>::ask() {
  if (asked() >= options_.budget || stop() != Stop::running) return std::nullopt;
  const std::optional<detail::Request> request = choose();
  return request ? std::optional{open(*request)} : std::nullopt;
}

template <Rule R>
Query Solver<R>::ask_for(const Profile& x, std::optional<Seed> seed) {
  space().require_member(x);
  detail::require(space().is_feasible(x), "the space does not allow this profile");
  if (log_.ledger().is_idle()) {
    const bool interrupted = interrupted_;
    resume();
    interrupted_ = interrupted;
  }
  const std::optional<detail::Request> own = choose();
  const Query query = open({x, !seed && own && own->profile == x ? own->seed : seed});
  // The search has gone on without its check, and may find a better candidate.
  if (phase_ == Phase::check && !commission_ && !checker_.has_begun()) {
    checker_.close();
    phase_ = Phase::search;
  }
  return query;
}

template <Rule R>
void Solver<R>::tell(int id, const Outcome& outcome) {
  const Query query = log_.ledger().find(id);
  outcome.validate_sizes(space().players());
  if (const std::optional<std::string> fault = outcome.fault()) return fail(id, *fault);
  const int glitches = log_.echoes().glitches;
  log_.tell(id, as_utilities(outcome));
  log_.echoes().glitches > glitches ? static_cast<void>(restore_model())
                                    : learn(std::ssize(log_.calls()) - 1);
  finish(query, outcome, "");
}

template <Rule R>
void Solver<R>::fail(int id, const std::string& message) {
  const Query query = log_.ledger().find(id);
  log_.fail(id, message);
  learn(std::ssize(log_.calls()) - 1);
  finish(query, std::nullopt, message);
}

template <Rule R>
void Solver<R>::audit(const MixedProfile& x, int calls) {
  commission(x, options_.audit_kind(), calls);
}

template <Rule R>
void Solver<R>::verify(const MixedProfile& x, double epsilon, int calls,
                       const Verification& verification) {
  Options changed = options_;
  (options_.regret ? changed.regret : changed.epsilon) = epsilon;
  changed.verify = verification;
  changed = changed.settled();
  changed.validate();
  detail::require_verifiable(space());
  if (log_.successes() > 0) {
    const double sign = options_.minimise ? -1 : 1;
    changed.require_in_range(sign * Eigen::Vector2d{log_.values().lower, log_.values().upper});
  }
  x.require_member(space());
  detail::require(calls >= 1, "calls is ", calls, "; it must be at least 1");
  options_ = std::move(changed);
  commission(x, Check::Kind::verification, calls);
}

template <Rule R>
bool Solver<R>::is_exact() const {
  return detail::assumption(log_, options_.statements()) == Assumption::exact;
}

template <Rule R>
std::optional<detail::Request> Solver<R>::choose() {
  const detail::FailurePolicy failures{log_};
  if (failures.doubts_simulator(forgiven_) && failures.probe()) return failures.probe();
  if (auto suspect = suspect_call();
      suspect && log_.at(suspect->profile).on(*suspect->seed).pending == 0)
    return suspect;
  if (auto again = failures.retry(checker_.seeds(), /*at_once=*/false)) return again;
  if (auto request = choose_in_phase()) return request;
  if (phase_ == Phase::done || !log_.ledger().is_idle()) return std::nullopt;
  // Only retries are left, and they wait for a success.
  const auto waiting = failures.retry(checker_.seeds(), /*at_once=*/true);
  return waiting && failures.probe() ? failures.probe() : waiting;
}

template <Rule R>
std::optional<detail::Request> Solver<R>::choose_in_phase() {
  if (phase_ == Phase::design && opening_.is_over(log_)) phase_ = Phase::search;
  if (phase_ == Phase::check && !checker_.next()) review_check(/*plans=*/true);
  if (phase_ == Phase::check) return checker_.next();
  Random random = stream(rule_stream);
  std::optional<Profile> x;
  if (phase_ == Phase::pilot) x = pilot_call();
  if (phase_ == Phase::design) x = opening_.next(space(), log_, is_exact(), random);
  if (phase_ == Phase::search) x = std::exchange(repeat_, std::nullopt);
  std::optional<detail::Request> request;
  if (x) request = {*x};
  if (!x && (phase_ == Phase::design || phase_ == Phase::search)) {
    posterior_.fit_if_due();
    request = search_.next(posterior_, view(), random);
  }
  if (request && is_exact() && !commission_)
    request->profile = detail::others_in_order(space(), request->profile, std::nullopt);
  if (request && !request->seed) request->seed = early_seed(request->profile);
  return request;
}

/// The first calls come in runs on one seed, from which the model learns what a seed shares.
template <Rule R>
std::optional<Seed> Solver<R>::early_seed(const Profile& x) const {
  constexpr int early_calls = 40;
  constexpr int run = 10;
  if (!posterior_.options().shared_seeds || is_exact() || asked() >= early_calls ||
      posterior_.shares_noise() || (search_.mixes() && detail::is_crowd(space())))
    return std::nullopt;
  const int id = log_.ledger().next_id();
  const Seed seed =
      detail::draw_seed(random_.stream(pairing_stream).stream(id / run).stream(withdrawn_.size()));
  return log_.at(x).seeds.contains(seed) ? std::nullopt : std::optional{seed};
}

template <Rule R>
std::optional<Profile> Solver<R>::pilot_call() const {
  return detail::pilot_call(space(), log_, commission_->candidate, stream(rule_stream));
}

template <Rule R>
Query Solver<R>::open(const detail::Request& request) {
  checker_.tick_off(request);
  return log_.ask({log_.ledger().next_id(), request.profile,
                   request.seed.value_or(detail::draw_seed(stream(seed_stream)))});
}

template <Rule R>
Outcome Solver<R>::as_utilities(Outcome outcome) const {
  outcome.validate(space().players());
  options_.require_in_range(outcome.utilities);
  if (options_.minimise) outcome.utilities *= -1;
  if (options_.noise && outcome.variances.size() == 0)
    outcome.variances.setConstant(space().players(), *options_.noise * *options_.noise);
  return outcome;
}

template <Rule R>
void Solver<R>::learn(Index place) {
  const Call& call = log_.calls()[place];
  if (call.is_infeasible()) posterior_.exclude(call.query.profile);
  if (log_.counts(place)) posterior_.add(call.query.profile, *call.outcome, call.shared_seed());
}

template <Rule R>
void Solver<R>::finish(const Query& query, const std::optional<Outcome>& outcome,
                       const std::string& error) {
  advance();
  if (!options_.observer) return;
  const Progress progress{query, outcome, error, log_.ledger().told(), [this] { return result(); }};
  if (options_.observer(progress) == Next::stop) interrupted_ = true;
}

}  // namespace arise
