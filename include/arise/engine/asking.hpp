#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arise/engine/engine.hpp>
#include <arise/solver/past.hpp>

// The members of `Engine` that choose calls and take in their results.
namespace arise::detail {

/// Lets a rule refuse a game or adjust the model, before any simulator call.
inline ModelOptions model_for(const AnyRule& rule, const ProfileSpace& space, ModelOptions model) {
  rule.prepare(space, model);
  return model;
}

inline Engine::Engine(const ProfileSpace& space, const Options& options, AnyRule rule,
                      const Form& form, const KernelOrDefault& kernel)
    : options_{options.settled()},
      search_{std::move(rule)},
      form_{&form},
      random_{options_.seed},
      log_{space.players()},
      prior_{space, model_for(search_.rule, space, options_.model), kernel, options_.seed},
      posterior_{prior_},
      profiles_{space.is_constrained() && is_enumerable(space) ? feasible_count(prior_.grid())
                                                               : space.distinct_size()},
      units_digest_{digest_of_units(options_)} {
  options_.validate();
  if (options_.budget == Options::automatic)
    options_.budget = usual_budget(space, options_, options_.checks());
  if (options_.verify) require_verifiable(space);
  // A candidate that passed at one value must meet new seeds at the next.
  for (const auto& [key, value] : options_.parameters) random_ = stream_of(random_, {value});
  for (const Evaluation& earlier : std::exchange(options_.warm_start, {})) {
    space.require_member(earlier.profile);
    earlier.outcome.validate(space.players());
    options_.require_in_range(earlier.outcome.utilities);
    log_.add_earlier(earlier.profile, *options_.as_utilities(Reply::of(earlier.outcome)).outcome);
    // The earlier run may have had this seed, and its noise must not come back as new samples.
    random_ = earlier.profile.stream(random_);
  }
  restore_model();
  opening_ = {space, options_.initial.value_or(usual_design_size(space)), log_,
              random_.stream(design_stream)};
  advance();
}

inline void Engine::resume() {
  interrupted_ = false;
  if (FailurePolicy{log_}.simulator_is_broken(forgiven_)) forgiven_ = std::ssize(log_.calls());
}

inline void Engine::set_budget(int calls) {
  require(calls >= 0, "budget is ", calls, "; it must not be negative");
  options_.budget = calls;
  has_default_budget_ = false;
}

inline void Engine::propose(const MixedProfile& x) {
  x.require_member(space());
  proposed_ = form_->express(space(), x);
  require(proposed_.has_value(), "the proposal is not of the form of this search's answers");
  require(options_.checks(), "the options have no target to check the proposal against");
}

inline std::optional<Query> Engine::ask() {
  if (log_.ledger().told() >= options_.budget) keep_last_word();
  if (asked() >= options_.budget || stop() != Stop::running) return std::nullopt;
  const std::optional<Request> call = choose();
  return call ? std::optional{open(*call)} : std::nullopt;
}

inline Query Engine::ask_for(const Profile& x, std::optional<Seed> seed) {
  space().require_member(x);
  require(space().is_feasible(x), "the space does not allow this profile");
  if (log_.ledger().is_idle()) {
    const bool interrupted = interrupted_;
    resume();
    interrupted_ = interrupted;
  }
  const std::optional<Request> own = choose();
  const Query query = open({x, !seed && own && own->profile == x ? own->seed : seed});
  // The search has gone on without its check, and may find a better candidate.
  if (phase_ == Phase::check && !request_ && checker_.rounds().queue.asked == 0) restart();
  return query;
}

inline void Engine::audit(const MixedProfile& x, int calls) {
  request(x, options_.audit_kind(), calls);
}

inline void Engine::verify(const MixedProfile& x, double epsilon, int calls,
                           const Verification& verification) {
  Options changed = options_;
  (options_.regret ? changed.regret : changed.epsilon) = epsilon;
  changed.verify = verification;
  changed.best_bound = false;
  changed = changed.settled();
  changed.budget = Options::automatic;
  changed.validate();
  require_verifiable(space());
  if (log_.successes() > 0) {
    const double sign = options_.minimise ? -1 : 1;
    changed.require_in_range(sign * Eigen::Vector2d{log_.values().lower, log_.values().upper});
  }
  x.require_member(space());
  require(calls >= 0 || calls == Options::automatic, "calls is ", calls,
          "; it must not be negative");
  options_ = std::move(changed);
  request(x, Check::Kind::verification, calls);
}

inline std::optional<Request> Engine::choose() {
  const FailurePolicy failures{log_};
  if (failures.doubts_simulator(forgiven_) && failures.probe()) return failures.probe();
  const auto retry = [&](bool at_once) {
    if (checker_.brief) return failures.retry(checker_.rounds().seeds, at_once);
    std::set<Seed> planned;
    for (const Request& call : planned_.calls) {
      if (call.seed && !log_.is_clean()) planned.insert(*call.seed);
    }
    return failures.retry(planned, at_once);
  };
  if (auto again = retry(/*at_once=*/false)) return again;
  if (auto call = choose_in_phase()) return call;
  if (phase_ == Phase::done || !log_.ledger().is_idle()) return std::nullopt;
  // Only retries are left, and they wait for a success.
  const auto waiting = retry(/*at_once=*/true);
  return waiting && failures.probe() ? failures.probe() : waiting;
}

inline std::optional<Request> Engine::choose_in_phase() {
  while (phase_ == Phase::check && !planned_.next() && !checker_.rounds().next(log_)) {
    // A review comes before each round, and may open another check.
    if (!advance() && (planned_.next() || !checker_.rounds().plan(space(), options_.jobs))) break;
  }
  if (planned_.next()) return planned_.next();
  if (phase_ == Phase::check) return checker_.rounds().next(log_);

  Random random = stream(rule_stream);
  std::optional<Profile> x;
  if (phase_ == Phase::pilot) x = pilot_call().value_or(request_->candidate.likeliest());
  if (phase_ == Phase::pilot && !pilot_call() && (log_.successes() > 0 || !log_.ledger().is_idle()))
    x.reset();
  if (phase_ == Phase::search && !opening_.is_over(log_))
    x = opening_.next(space(), log_, regime(), random);
  std::optional<Request> call;
  if (x) call = {*x};
  if (!x && phase_ == Phase::search) {
    catch_up();
    posterior_.fit_if_due();
    call = search_.next(posterior_, view(), random);
  }
  if (call && !request_) call->profile = regime().to_ask(space(), call->profile);
  if (call && !call->seed) call->seed = early_seed(call->profile);
  return call;
}

/// The first calls come in runs on one seed, from which the model learns what a seed shares.
inline std::optional<Seed> Engine::early_seed(const Profile& x) const {
  constexpr int early_calls = 40;
  constexpr int run = 10;
  if (!posterior_.options().shared_seeds || is_exact() || asked() >= early_calls ||
      posterior_.shares_noise() || form_->draws_calls(space()))
    return std::nullopt;
  const int id = log_.ledger().next_id();
  const Seed seed =
      draw_seed(random_.stream(pairing_stream).stream(id / run).stream(withdrawn_.size()));
  return log_.at(x).seeds.contains(seed) ? std::nullopt : std::optional{seed};
}

inline std::optional<Profile> Engine::pilot_call() const {
  if (is_exact() && !is_drawn(space(), request_->candidate, regime())) return std::nullopt;
  return detail::pilot_call(space(), log_, request_->candidate, stream(rule_stream));
}

inline Query Engine::open(const Request& call) {
  planned_.tick_off(call);
  if (checker_.brief) checker_.rounds().queue.tick_off(call);
  return log_.ask({log_.ledger().next_id(), call.profile,
                   call.seed.value_or(draw_seed(stream(seed_stream))), options_.parameters});
}

inline std::vector<Evaluation> Engine::news(Posterior& model, Index first, Index end) const {
  std::vector<Evaluation> samples;
  for (Index place = first; place < end; ++place) {
    const Call& call = log_.calls()[place];
    if (log_.rules_out(place)) model.exclude(call.query.profile);
    if (!log_.counts(place)) continue;
    Outcome& outcome =
        samples.emplace_back(Evaluation{call.query.profile, *call.outcome, call.shared_seed()})
            .outcome;
    if (ignores_variances_) outcome.variances.resize(0);
  }
  return samples;
}

inline void Engine::catch_up() {
  if (needs_no_model()) return;
  if (!ignores_variances_ && log_.doubts_variances()) return restore_model();
  teach(posterior_);
  heard_ = std::ssize(log_.calls());
}

inline void Engine::teach(Posterior& model) const {
  // More news than this is cheaper to take in one fit than one by one.
  constexpr Index few_calls = 16;
  const std::vector<Evaluation> samples = news(model, heard_, std::ssize(log_.calls()));
  if (std::ssize(samples) > few_calls) return model.load(samples);
  for (const Evaluation& each : samples) model.add(each.profile, each.outcome, each.seed);
}

inline void Engine::tell(int id, const Reply& reply) {
  const Query query = log_.ledger().find(id);
  if (reply.outcome) options_.require_in_range(reply.outcome->utilities);
  log_.tell(id, options_.as_utilities(reply));
  fitted_.reset();
  if (verdicts_.may_turn_on(query.profile, findings()) || phase_ == Phase::done) review_verdicts();
  advance();
  if (!options_.observer) return;
  const Progress progress{
      query,       reply.outcome, reply.error, log_.ledger().told(), [this] { return result(); },
      reply.status};
  if (options_.observer(progress) == Next::stop) interrupted_ = true;
}

}  // namespace arise::detail
