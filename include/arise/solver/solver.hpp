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

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/rules/deviation_rule.hpp>
#include <arise/rules/rule.hpp>
#include <arise/search/initial_design.hpp>
#include <arise/search/sharpen.hpp>
#include <arise/solver/auditor.hpp>
#include <arise/solver/ledger.hpp>
#include <arise/solver/opening.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/query.hpp>
#include <arise/solver/raw_tables.hpp>
#include <arise/solver/records.hpp>
#include <arise/solver/result.hpp>
#include <arise/solver/summary.hpp>

namespace arise {

using DefaultRule = DeviationRule;

/// The search as ask and tell. Several asks may be pending, and be told in any order. The state
/// depends only on the options and on the asks and tells so far.
///
///     Solver solver{space, options};
///     while (const auto query = solver.ask()) solver.tell(query->id, simulate(query->profile));
///     Result result = solver.result();
template <Rule R = DefaultRule, KernelChoice K = DefaultKernel>
class Solver {
 public:
  explicit Solver(const ProfileSpace& space, Options options = {}, R rule = {},
                  const K& kernel = {});

  [[nodiscard]] const ProfileSpace& space() const { return posterior_.space(); }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::vector<Query> pending() const { return ledger_.pending(); }

  void observe(Observer observer) { options_.observer = std::move(observer); }

  /// Lifts a stop that the observer asked for, or that a failing simulator caused.
  void resume() {
    interrupted_ = false;
    records_.forgive_outage();
  }

  /// The next call to make. There is none when the run is over, or must wait for pending calls.
  std::optional<Query> ask();

  /// Asks for `x` in place of the solver's own choice, even past the budget or the target. Asking
  /// for a run's profiles again, between the same tells, restores that run exactly.
  Query ask_for(const Profile& x);

  /// A utility that is not finite makes the call a failure.
  void tell(int id, const Outcome& outcome);

  /// The call counts against the budget and never enters the model.
  void fail(int id, const std::string& message);

  /// Turns the run to an audit of `x`, with up to `calls` more calls. Earlier samples count.
  void audit(const MixedProfile& x, int calls);

  /// Turns the run to a proof that the loss of `x` is within `epsilon`, or that it is not.
  void verify(const MixedProfile& x, double epsilon, int calls,
              const Verification& verification = {});

  [[nodiscard]] Stop stop() const;

  /// A copy of the model, fitted to all the data.
  [[nodiscard]] Posterior posterior() const;

  [[nodiscard]] Result result() const;

 private:
  static constexpr std::uint64_t design_stream = 1ULL << 40U;
  static constexpr std::uint64_t seed_stream = design_stream + 1;
  static constexpr std::uint64_t rule_stream = design_stream + 2;

  [[nodiscard]] Random stream(std::uint64_t label) const {
    return Random{options_.seed}.stream(label);
  }

  Query open(Profile x);
  [[nodiscard]] SearchState state_of(const Posterior& posterior) const;
  /// The next search along lines begins where this one ended.
  void keep_starts(const SearchState& state);
  void require_provable() const;
  std::optional<Profile> choose();
  /// The rule's choice, or the call that an open trial needs from the model.
  std::optional<Profile> search(Random& random, bool exact);
  void learn(const Profile& x, Outcome outcome);
  void finish(int id, const std::optional<Outcome>& outcome, const std::string& error);
  void review();
  void request(const MixedProfile& x, const detail::Trial::Terms& terms, int calls);

  Options options_;
  R rule_;
  Posterior posterior_;
  detail::Records records_;
  detail::Ledger ledger_;
  detail::Auditor auditor_;
  detail::Opening opening_;
  std::vector<Profile> starts_;
  bool interrupted_ = false;
};

// These are not inline, so that `extern template class Solver<>;` spares a file from compiling
// them.

template <Rule R, KernelChoice K>
Solver<R, K>::Solver(const ProfileSpace& space, Options options, R rule, const K& kernel)
    : options_{std::move(options)},
      rule_{std::move(rule)},
      posterior_{space, rules::prepare(rule_, space, options_.model), kernel, options_.seed},
      records_{space.players()} {
  options_.validate();
  if (options_.verify) require_provable();
  for (const Evaluation& earlier : std::exchange(options_.warm_start, {})) {
    learn(earlier.profile, earlier.outcome);
  }
  opening_ = {space, options_.initial.value_or(usual_design_size(space)), records_,
              stream(design_stream)};
  review();
}

template <Rule R, KernelChoice K>
std::optional<Query> Solver<R, K>::ask() {
  if (ledger_.asked() >= options_.budget || stop() != Stop::running) return std::nullopt;
  std::optional<Profile> chosen = choose();
  if (!chosen) return std::nullopt;
  return open(std::move(*chosen));
}

template <Rule R, KernelChoice K>
Query Solver<R, K>::ask_for(const Profile& x) {
  space().require_member(x);
  if (ledger_.asked() == ledger_.told()) records_.forgive_outage();
  static_cast<void>(choose());
  return open(x);
}

template <Rule R, KernelChoice K>
void Solver<R, K>::tell(int id, const Outcome& outcome) {
  const Profile& x = ledger_.find(id).profile;
  outcome.validate_sizes(space().players());
  if (const std::optional<std::string> fault = outcome.fault()) return fail(id, *fault);
  learn(x, outcome);
  finish(id, outcome, "");
}

template <Rule R, KernelChoice K>
void Solver<R, K>::fail(int id, const std::string& message) {
  records_.add_failure(ledger_.find(id).profile, message);
  finish(id, std::nullopt, message);
}

template <Rule R, KernelChoice K>
void Solver<R, K>::audit(const MixedProfile& x, int calls) {
  request(x, {detail::Trial::kind_of(options_.audit)}, calls);
}

template <Rule R, KernelChoice K>
void Solver<R, K>::verify(const MixedProfile& x, double epsilon, int calls,
                          const Verification& verification) {
  Options changed = options_;
  changed.epsilon = epsilon;
  changed.verify = verification;
  changed.validate();
  require_provable();
  if (records_.distinct_successes() > 0) {
    const double sign = options_.minimise ? -1 : 1;
    verification.require_in_range(
        sign * Eigen::Vector2d{records_.values().lower, records_.values().upper});
  }
  request(x, {Check::Kind::verification, epsilon, verification, infinity}, calls);
  options_.epsilon = epsilon;
  options_.verify = verification;
}

template <Rule R, KernelChoice K>
Stop Solver<R, K>::stop() const {
  if (const std::optional<Stop> verdict = auditor_.verdict(options_)) return *verdict;
  if (records_.simulator_is_broken()) return Stop::simulator_failed;
  if (ledger_.told() >= options_.budget) {
    return records_.distinct_successes() > 0 ? Stop::budget_spent : Stop::simulator_failed;
  }
  return interrupted_ ? Stop::interrupted : Stop::running;
}

template <Rule R, KernelChoice K>
Posterior Solver<R, K>::posterior() const {
  Posterior fitted = posterior_;
  fitted.fit();
  return fitted;
}

template <Rule R, KernelChoice K>
Result Solver<R, K>::result() const {
  Result out{.evaluations = ledger_.told(),
             .stop = stop(),
             .failures = records_.failures(),
             .last_error = records_.last_error()};
  if (records_.distinct_successes() == 0) return out;
  const Posterior fitted = posterior();
  SearchState state = state_of(fitted);
  state.failing = records_.failing_region(space(), true);
  state.effort = 4;
  detail::describe(out, rules::answer(rule_, state), auditor_, state, records_, options_);
  if (!opening_.can_fit(records_)) out.model_loss = {0, infinity};
  return out;
}

template <Rule R, KernelChoice K>
Query Solver<R, K>::open(Profile x) {
  const auto seed =
      static_cast<std::uint32_t>(stream(seed_stream).stream(ledger_.asked())() >> 33U);
  return ledger_.open(std::move(x), seed);
}

template <Rule R, KernelChoice K>
SearchState Solver<R, K>::state_of(const Posterior& posterior) const {
  return {.posterior = posterior,
          .round = ledger_.asked(),
          .failing = records_.failing_region(space(), false),
          .refuted = auditor_.refuted(),
          .starts = starts_};
}

template <Rule R, KernelChoice K>
void Solver<R, K>::keep_starts(const SearchState& state) {
  if (state.shortlist.empty()) return;
  starts_.clear();
  for (Index k = 0; k < std::min(std::ssize(state.shortlist), Index{4}); ++k)
    starts_.push_back(state.shortlist[k].profile);
}

template <Rule R, KernelChoice K>
void Solver<R, K>::require_provable() const {
  detail::require(
      std::isfinite(space().deviation_count()),
      "a player's actions are continuous, and a proof must try every deviation; audit instead");
}

template <Rule R, KernelChoice K>
std::optional<Profile> Solver<R, K>::choose() {
  const std::optional<detail::Trial>& trial = auditor_.trial();
  if (std::optional<Profile> again = ledger_.first_not_pending(records_.retries())) return again;
  if (trial && trial->status() == detail::Trial::Status::sampling) {
    return ledger_.first_not_pending(trial->finding().wanted);
  }
  const bool exact = records_.is_exact(options_.noise);
  Random random = stream(rule_stream).stream(ledger_.asked());
  if (std::optional<Profile> x = opening_.next(space(), records_, ledger_, exact, random)) return x;
  return search(random, exact);
}

template <Rule R, KernelChoice K>
std::optional<Profile> Solver<R, K>::search(Random& random, bool exact) {
  const std::optional<detail::Trial>& trial = auditor_.trial();
  posterior_.fit_if_due();
  const std::vector<Profile> awaited = ledger_.pending_profiles();
  // What cannot be simulated must not lure a rule by its uncertainty either.
  std::vector<Profile> settled = records_.failing_region(space(), false).profiles();
  settled.insert(settled.end(), awaited.begin(), awaited.end());
  std::optional<Posterior> anticipated;
  if (!settled.empty()) anticipated = posterior_;
  for (const Profile& x : settled) anticipated->anticipate(x);
  SearchState state = state_of(anticipated ? *anticipated : posterior_);
  // In a small game with noise, pending profiles may be well worth asking again.
  if (exact || 4.0 * std::ssize(awaited) < space().size()) state.taken = awaited;
  if (exact) {
    for (const auto& [x, record] : records_.all()) state.taken.push_back(x);
    if (static_cast<double>(state.taken.size()) >= space().size() && !awaited.empty())
      return std::nullopt;
  }
  Profile chosen = trial && trial->is_open() ? sharpen(state, trial->candidate(),
                                                       state.gains(trial->candidate()), 3, random)
                                             : rule_.next(state, random);
  keep_starts(state);
  space().require_member(chosen);
  return records_.given_up(records_.at(chosen)) ? space().random_profile(random) : chosen;
}

template <Rule R, KernelChoice K>
void Solver<R, K>::learn(const Profile& x, Outcome outcome) {
  outcome.validate(space().players());
  if (options_.verify) options_.verify->require_in_range(outcome.utilities);
  if (options_.minimise) outcome.utilities *= -1;
  if (options_.noise && outcome.variances.size() == 0) {
    outcome.variances.setConstant(space().players(), *options_.noise * *options_.noise);
  }
  posterior_.add(x, outcome);
  records_.add(x, outcome);
}

template <Rule R, KernelChoice K>
void Solver<R, K>::finish(int id, const std::optional<Outcome>& outcome, const std::string& error) {
  const Query query = ledger_.close(id);
  review();
  if (!options_.observer) return;
  const Progress progress{query, outcome, error, ledger_.told(), [this] { return result(); }};
  if (options_.observer(progress) == Next::stop) interrupted_ = true;
}

template <Rule R, KernelChoice K>
void Solver<R, K>::review() {
  const bool searching = options_.epsilon && opening_.is_asked() && opening_.can_fit(records_);
  const bool known = records_.is_exact(options_.noise) && records_.covers(space());
  const bool requested = auditor_.is_requested();
  if (!searching && !known && !requested) return;
  posterior_.fit_if_due();
  SearchState state = state_of(posterior_);
  std::function<MixedProfile()> mixed_leader;
  if constexpr (requires { rule_.mixes(); }) {  // other rules need not compile this
    if (rule_.mixes()) mixed_leader = [&] { return rules::answer(rule_, state).profile; };
    if (rule_.mixes() && known && !requested)
      auditor_.conclude(detail::raw_equilibrium(posterior_.grid(), records_), options_.verify);
  }
  if (!mixed_leader && !requested &&
      (known || detail::is_out_of_reach(posterior_, records_, options_))) {
    auditor_.conclude(detail::least_raw_loss(posterior_.grid(), records_),
                      known ? options_.verify : std::nullopt);
  }
  auditor_.review(posterior_, state, records_, options_, mixed_leader);
  keep_starts(state);
}

template <Rule R, KernelChoice K>
void Solver<R, K>::request(const MixedProfile& x, const detail::Trial::Terms& terms, int calls) {
  x.require_member(space());
  detail::require(calls >= 1, "calls is ", calls, "; it must be at least 1");
  options_.budget =
      ledger_.asked() + std::min(calls, std::numeric_limits<int>::max() - ledger_.asked());
  resume();
  auditor_.request({x, terms});
  review();
}

}  // namespace arise
