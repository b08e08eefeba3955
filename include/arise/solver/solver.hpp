#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/check/checker.hpp>
#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/model/posterior.hpp>
#include <arise/rules/deviation_rule.hpp>
#include <arise/rules/rule.hpp>
#include <arise/samples/failure_policy.hpp>
#include <arise/samples/glitches.hpp>
#include <arise/samples/query.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/initial_design.hpp>
#include <arise/solver/gain_table.hpp>
#include <arise/solver/known_table.hpp>
#include <arise/solver/nomination.hpp>
#include <arise/solver/opening.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/past.hpp>
#include <arise/solver/result.hpp>
#include <arise/solver/search.hpp>
#include <arise/solver/summary.hpp>

namespace arise {

using DefaultRule = DeviationRule;

/// The search as ask and tell. Several asks may be pending, and be told in any order. The state
/// depends only on the options and on the asks and tells so far.
///
///     Solver solver{space, options};
///     while (const auto query = solver.ask()) solver.tell(query->id, simulate(query->profile));
///     Result result = solver.result();
template <Rule R = DefaultRule>
class Solver {
 public:
  explicit Solver(const ProfileSpace& space, const Options& options = {}, R rule = {},
                  const KernelOrDefault& kernel = {});

  [[nodiscard]] const ProfileSpace& space() const { return posterior_.space(); }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::vector<Query> pending() const { return log_.ledger().pending(); }

  /// Those that have ended, in that order, with costs turned into utilities.
  [[nodiscard]] const std::vector<Call>& calls() const { return log_.calls(); }

  void observe(Observer observer) { options_.observer = std::move(observer); }

  /// Lifts a stop that the observer asked for, or that a failing simulator caused.
  void resume();

  /// The next call to make. There is none when the run is over, or must wait for pending calls.
  std::optional<Query> ask();

  /// Asks for `x` in place of the solver's own choice, even past the budget or the target.
  Query ask_for(const Profile& x, std::optional<Seed> seed = std::nullopt);

  /// A utility that is not finite makes the call a failure.
  void tell(int id, const Outcome& outcome);

  /// The call counts against the budget and never enters the model.
  void fail(int id, const std::string& message);

  /// The game does not allow this query's profile.
  void tell_infeasible(int id) { fail(id, Infeasible::message); }

  /// Brings a solver that has asked nothing to where an earlier one stood, without its work.
  void restore(Past past);

  /// What `restore` needs, besides the calls, to go on exactly as this solver would.
  [[nodiscard]] State state();

  /// The ids of the calls that the verdict rests on; nothing until there is a verdict.
  [[nodiscard]] std::optional<std::vector<int>> evidence() const;

  /// Turns the run to an audit of `x`, with up to `calls` more calls. Earlier samples guide it.
  void audit(const MixedProfile& x, int calls);

  /// Turns the run to showing that the loss of `x` is within `epsilon`, or that it is not.
  void verify(const MixedProfile& x, double epsilon, int calls,
              const Verification& verification = {});

  [[nodiscard]] Stop stop() const;

  /// A copy of the model, fitted to all the data. Its means are costs, if the simulator's are.
  [[nodiscard]] Posterior posterior() const;

  [[nodiscard]] Result result() const;

  /// What each deviation from `x`, which is as a rule the answer, would gain.
  [[nodiscard]] std::vector<Gain> gains(const MixedProfile& x) const;

 private:
  enum class Phase : char { design, search, pilot, check, done };

  /// A check that the user asked for.
  struct Commission {
    MixedProfile candidate;
    Check::Kind kind;
  };

  static constexpr std::uint64_t design_stream = 1ULL << 40U;
  static constexpr std::uint64_t seed_stream = design_stream + 1;
  static constexpr std::uint64_t rule_stream = design_stream + 2;
  static constexpr std::uint64_t check_stream = design_stream + 3;
  static constexpr std::uint64_t descent_stream = design_stream + 4;
  static constexpr std::uint64_t pairing_stream = design_stream + 5;

  [[nodiscard]] int asked() const { return log_.ledger().asked(); }
  [[nodiscard]] Random stream(std::uint64_t label) const {
    return random_.stream(label).stream(log_.ledger().next_id());
  }
  [[nodiscard]] bool is_exact() const;
  [[nodiscard]] detail::Findings findings() const {
    return {log_, posterior_, options_.statements()};
  }
  [[nodiscard]] detail::CheckTerms search_terms() const;
  [[nodiscard]] detail::CheckTerms commissioned_terms() const {
    return {commission_->kind,          options_.target(), options_.delta, true, false,
            options_.regret.has_value()};
  }
  [[nodiscard]] detail::RunView view() const {
    return {log_, checker_, is_exact(), profiles_, stream(descent_stream), options_};
  }

  std::optional<detail::Request> choose();
  std::optional<detail::Request> choose_in_phase();
  [[nodiscard]] std::optional<Profile> pilot_call() const;
  [[nodiscard]] std::optional<Seed> early_seed(const Profile& x) const;
  [[nodiscard]] Posterior fitted() const;
  [[nodiscard]] bool has_nothing_feasible() const {
    if (log_.successes() > 0) return false;
    return commission_ ? log_.at(commission_->candidate.likeliest()).is_infeasible
                       : static_cast<double>(log_.infeasible().size()) >= profiles_;
  }
  [[nodiscard]] bool is_table_known() const {
    return is_exact() && detail::FailurePolicy{log_}.covers(space(), profiles_);
  }
  Query open(const detail::Request& request);

  [[nodiscard]] Outcome as_utilities(Outcome outcome) const;
  void learn(Index place);
  void finish(const Query& query, const std::optional<Outcome>& outcome, const std::string& error);

  /// Moves from phase to phase, as far as the samples allow.
  void advance();
  void nominate();
  void consider(MixedProfile x, const SearchState& state);
  void start_check(MixedProfile x, const detail::CheckTerms& terms);
  void review_check(bool plans);
  void conclude();
  /// The target, which for an exact simulator may be left to rounding.
  [[nodiscard]] double acceptable() const {
    return options_.target().value_or(1e3 * log_.rounding());
  }
  void commission(const MixedProfile& x, Check::Kind kind, int calls);

  [[nodiscard]] std::string model_part() const;
  [[nodiscard]] std::string progress_part() const;
  [[nodiscard]] std::optional<Tape> take_part(const std::string& name);
  /// Returns how many of the log's calls the model has heard of.
  Index restore_model();
  /// False if the log has changed since the record was made.
  bool record_progress(Tape& tape);

  Options options_;
  detail::Search<R> search_;
  Random random_;
  detail::SampleLog log_;
  Posterior prior_;
  Posterior posterior_;
  /// How many profiles the space allows, or has if they are too many to go through.
  double profiles_;
  detail::Opening opening_;
  detail::Checker checker_;
  Phase phase_ = Phase::design;
  std::optional<Commission> commission_;
  /// A ripe candidate that lacks repeats, as of the last tell.
  std::optional<Profile> repeat_;
  /// The failures among this many of the log's calls no longer count against the simulator.
  Index forgiven_ = 0;
  bool interrupted_ = false;
  Random units_digest_;
  std::vector<Query> withdrawn_;
  /// The parts of an earlier state that have not been needed yet.
  State unused_;
};

// These are not inline, so that `extern template class Solver<>;` spares a file from compiling
// them.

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
void Solver<R>::restore(Past past) {
  detail::require(asked() == 0, "a solver can only be restored before it has asked anything");
  if (past.next_id == 0) return;
  detail::SampleLog log = log_;
  for (const Call& call : past.ended) {
    space().require_member(call.query.profile);
    const int id = log.ask(call.query).id;
    call.outcome ? log.tell(id, as_utilities(*call.outcome)) : log.fail(id, call.error);
  }
  for (const Query& query : past.pending) log.ask(query);
  log.skip_to(past.next_id);
  log_ = std::move(log);
  withdrawn_ = std::move(past.withdrawn);
  unused_ = std::move(past.state);
  if (past.salt != 0) random_ = random_.stream(past.salt);
  if (commission_)
    options_.budget += std::min(asked(), std::numeric_limits<int>::max() - options_.budget);

  checker_ = {};
  phase_ = commission_ ? Phase::pilot : Phase::design;
  const Index heard = restore_model();
  std::optional<Tape> tape = log_.successes() > 0 ? take_part(progress_part()) : std::nullopt;
  const bool is_current = tape && record_progress(*tape);
  for (Index place = heard; place < std::ssize(log_.calls()); ++place) learn(place);
  if (!is_current) advance();
}

template <Rule R>
State Solver<R>::state() {
  Tape model{space()};
  model.echo(std::ssize(log_.calls()));
  posterior_.record(model);
  Tape progress{space()};
  record_progress(progress);
  State parts;
  parts[model_part()] = std::move(model).rows();
  parts[progress_part()] = std::move(progress).rows();
  return parts;
}

template <Rule R>
std::optional<std::vector<int>> Solver<R>::evidence() const {
  if (phase_ != Phase::done && stop() != Stop::target_reached) return std::nullopt;
  std::vector<detail::LossCheck> checks = checker_.passed();
  if (checks.empty()) checks.push_back(*checker_.check());
  std::vector<int> ids;
  for (const Call& call : log_.calls()) {
    const auto rests_on_it = [&](const detail::LossCheck& check) {
      return (!commission_ && check.terms().is_requested) || check.claims().rest_on(call.query);
    };
    if (std::any_of(checks.begin(), checks.end(), rests_on_it)) ids.push_back(call.query.id);
  }
  return ids;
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
Stop Solver<R>::stop() const {
  const bool is_over = phase_ == Phase::done || log_.ledger().told() >= options_.budget;
  if (is_over && !checker_.passed().empty()) return Stop::target_reached;
  if (phase_ == Phase::done)
    return detail::verdict(*checker_.check(), options_, commission_.has_value());
  if (has_nothing_feasible() || detail::FailurePolicy{log_}.simulator_is_broken(forgiven_))
    return Stop::simulator_failed;
  if (log_.ledger().told() >= options_.budget)
    return log_.answers() > 0 ? Stop::budget_spent : Stop::simulator_failed;
  return interrupted_ ? Stop::interrupted : Stop::running;
}

template <Rule R>
Posterior Solver<R>::posterior() const {
  Posterior copy = fitted();
  if (options_.minimise) copy.negate();
  return copy;
}

template <Rule R>
Posterior Solver<R>::fitted() const {
  Posterior copy = posterior_;
  copy.fit();
  return copy;
}

template <Rule R>
Result Solver<R>::result() const {
  Result out{.evaluations = log_.ledger().told(),
             .stop = stop(),
             .infeasible = static_cast<int>(log_.infeasible().size()),
             .failures = static_cast<int>(log_.failures().size())};
  if (out.failures > 0) out.last_error = log_.calls()[log_.failures().back()].error;
  if (has_nothing_feasible())
    out.last_error = commission_ ? Infeasible::message : "every profile is infeasible";
  if (log_.successes() == 0) return out;
  const Posterior model = fitted();
  SearchState state = search_.state_of(model, view());
  state.effort = 4;
  state.known = {};
  const Answer answer = detail::rules::answer(search_.rule, state);
  out.region = answer.region;
  const detail::Findings found{log_, model, options_.statements()};
  const std::vector<CheckedEquilibrium> equilibria =
      detail::appraise(checker_.passed(), found, options_);
  std::optional<detail::LossCheck> check = checker_.check();
  for (const detail::LossCheck& each : checker_.passed()) {
    if (each.candidate() == equilibria.front().answer(space())) check = each;
  }
  if (!check && commission_) {
    check.emplace(commission_->candidate, commissioned_terms(), model, found, random_);
  }
  const bool is_shown = check && (commission_ || !check->candidate().is_pure() || check->bound() ||
                                  log_.at(check->candidate().likeliest()).works());
  detail::describe(out, is_shown ? check->candidate() : answer.profile, state, found, options_);
  if (is_shown) detail::describe_check(out, *check, model, found, options_);
  if (commission_) out.check->requested = true;
  if (commission_) out.alternatives.clear();
  if (!opening_.can_fit(log_)) {
    out.model_loss = {0, infinity};
  } else if (!is_shown && options_.target()) {
    out.calls_to_target = detail::forecast(answer.profile, search_terms(), model, found);
  }
  if (options_.equilibria && !commission_) {
    out.equilibria = equilibria;
    out.no_other_pure_equilibrium = phase_ == Phase::done &&
                                    std::ssize(out.equilibria) < *options_.equilibria &&
                                    (checker_.is_out_of_reach() || is_table_known());
    out.thoroughness = detail::thoroughness(out, options_, search_.mixes(), phase_ == Phase::done);
    if (!out.equilibria.empty()) out.alternatives.clear();
  }
  if (commission_ || search_.mixes() || !checker_.passed().empty()) return out;
  out.no_pure_equilibrium =
      out.stop == Stop::exhausted &&
      (checker_.is_out_of_reach() || out.check->raw_loss.lower > log_.rounding());
  out.model_sees_no_pure_equilibrium = detail::sees_no_pure_equilibrium(out, state);
  return out;
}

template <Rule R>
std::vector<Gain> Solver<R>::gains(const MixedProfile& x) const {
  x.require_member(space());
  const Posterior model = fitted();
  std::optional<detail::LossCheck> check = checker_.check();
  for (const detail::LossCheck& each : checker_.passed())
    check = each.candidate() == x ? each : check;
  if (check && check->candidate() != x) check.reset();
  if (check) check->read(model, {log_, model, options_.statements()});
  return detail::gain_table(x, model, log_, check);
}

template <Rule R>
bool Solver<R>::is_exact() const {
  return detail::assumption(log_, options_.statements()) == Assumption::exact;
}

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
std::optional<detail::Request> Solver<R>::choose() {
  const detail::FailurePolicy failures{log_};
  if (failures.doubts_simulator(forgiven_) && failures.probe()) return failures.probe();
  if (auto suspect = detail::suspect_call(log_);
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

template <Rule R>
void Solver<R>::advance() {
  if (phase_ == Phase::check && detail::suspect_call(log_)) return;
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
  const bool is_ripe = search_.ripe_candidate(state, search_terms()).has_value();
  search_.keep_starts(state);
  if (search_.mixes() && detail::is_crowd(space()) && !is_exact())
    checker_.pause_until(static_cast<int>(detail::NominationTuning::crowd_look * asked()));
  if (is_ripe) {
    posterior_.fit();
    const SearchState refitted = search_.state_of(posterior_, view());
    if (auto x = search_.ripe_candidate(refitted, search_terms()))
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

template <Rule R>
std::string Solver<R>::model_part() const {
  const ModelOptions& model = prior_.options();
  std::vector<double> numbers{
      static_cast<double>(model.fitting),     model.standardise ? 1.0 : 0.0,
      model.shared_seeds ? 1.0 : 0.0,         model.robust ? 1.0 : 0.0,
      static_cast<double>(withdrawn_.size()), static_cast<double>(log_.echoes().glitches)};
  for (const Hyperparameter& each : prior_.process(0).prior().hyperparameters())
    numbers.push_back(each.value);
  return detail::part_name("model", detail::stream_of(units_digest_, numbers));
}

template <Rule R>
std::string Solver<R>::progress_part() const {
  Random digest = detail::digest_of_terms(units_digest_, options_,
                                          commission_ ? commission_->kind : search_terms().kind);
  if (!commission_) return detail::part_name(search_.mixes() ? "mixed" : "search", digest);
  for (const Eigen::VectorXd& each : commission_->candidate.strategies())
    digest = digest.stream(each);
  return detail::part_name("check", commission_->candidate.likeliest().stream(digest));
}

template <Rule R>
std::optional<Tape> Solver<R>::take_part(const std::string& name) {
  auto part = unused_.extract(name);
  return part ? std::optional{Tape{space(), std::move(part.mapped())}} : std::nullopt;
}

template <Rule R>
Index Solver<R>::restore_model() {
  // More news than this is cheaper to take in one fit than one by one.
  constexpr Index few_calls = 16;
  const Index logged = std::ssize(log_.calls());
  std::optional<Tape> tape = take_part(model_part());
  Index heard = 0;
  if (tape) (*tape)(heard);
  if (!tape || heard > logged ||
      static_cast<double>(logged - few_calls) >
          options_.model.refit_growth * static_cast<double>(heard)) {
    tape.reset();
    heard = logged;
  }
  posterior_ = prior_;
  std::vector<Evaluation> samples;
  for (Index place = 0; place < heard; ++place) {
    const Call& call = log_.calls()[place];
    if (call.is_infeasible()) posterior_.exclude(call.query.profile);
    if (log_.counts(place))
      samples.push_back({call.query.profile, *call.outcome, call.shared_seed()});
  }
  tape ? posterior_.record(*tape, samples) : posterior_.load(samples);
  return heard;
}

template <Rule R>
bool Solver<R>::record_progress(Tape& tape) {
  const std::size_t withdrawn = tape.echo(withdrawn_.size());
  tape(phase_, repeat_);
  const std::size_t heard = tape.echo(log_.calls().size());
  tape(search_);
  tape.new_row();
  checker_.record(tape, posterior_, log_, options_.statements());
  const bool is_outdated = tape.reads() && checker_.drop_outdated();
  if (withdrawn == withdrawn_.size() && !is_outdated) return heard == log_.calls().size();
  // A search's last word on a whole table rests on every call.
  if (!commission_ && checker_.check() && checker_.check()->terms().is_requested) checker_.close();
  for (std::size_t k = withdrawn; k < withdrawn_.size(); ++k) checker_.withdraw(withdrawn_[k]);
  if (!checker_.is_open() && !checker_.check() &&
      std::ssize(checker_.passed()) < options_.equilibria.value_or(1))
    phase_ = commission_ ? Phase::pilot : Phase::design;
  return false;
}

}  // namespace arise
