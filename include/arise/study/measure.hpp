#pragma once

#include <concepts>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arise/samples/failure_policy.hpp>
#include <arise/samples/measuring.hpp>
#include <arise/solver/run.hpp>
#include <arise/solver/solver.hpp>

namespace arise {

/// A `Solver`, or a journal in front of one, which then has `solver()`.
template <class S>
concept Study = AskAndTell<S> && requires(S& study, const Profile& x) {
  { study.ask_for(x, Seed{0}) } -> std::same_as<Query>;
  study.set_budget(0);
  study.propose(x);
};

struct Measured : Outcomes {
  /// `running`, unless the calls were interrupted or the simulator failed.
  Stop stop = Stop::running;
};

namespace detail {

inline int measuring_calls(const Options& options) {
  return options.noise == 0.0 ? 0 : usual_samples;
}

template <Study S>
const AnySolver& solver_of(const S& study) {
  if constexpr (requires { study.solver(); }) {
    return study.solver();
  } else {
    return study;
  }
}

/// The first `seeds` measuring calls of `x` that are not made, pending or given up, up to
/// `most` of them.
inline std::vector<Query> unmeasured(const AnySolver& solver, const MixedProfile& x, int most,
                                     int seeds) {
  if (const Samples had = solver.samples(x); had.assumption == Assumption::exact)
    most = std::min(most, had.each.empty() && x.is_pure() ? 1 : 0);
  std::set<std::pair<Seed, Profile>> made;
  for (const Query& query : solver.pending()) made.emplace(query.seed, query.profile);
  std::map<std::pair<Seed, Profile>, int> failures;
  for (const Call& call : solver.calls()) {
    const std::pair key{call.query.seed, call.query.profile};
    if (!call.has_failed() || ++failures[key] >= FailurePolicy::most_outages) made.insert(key);
  }
  std::vector<Query> lacking;
  for (int k = 0; k < seeds && std::ssize(lacking) < most; ++k) {
    const Seed seed = measuring_seed(solver.options().seed, k);
    Profile played = played_on(solver.space(), x, seed);
    if (!made.contains({seed, played})) lacking.push_back({k, std::move(played), seed});
  }
  return lacking;
}

/// Stands in front of a study, and asks for an answer's measuring calls in place of its own. A
/// failed call is made again, since to pass over it could hide a bad outcome.
template <Study S>
class Measuring {
 public:
  Measuring(S& study, MixedProfile x, int calls, int seeds = std::numeric_limits<int>::max())
      : study_{study}, x_{std::move(x)}, calls_left_{calls} {
    require(calls >= 0, "calls is ", calls, "; it must not be negative");
    for (Query& each : unmeasured(solver_of(study), x_, calls, seeds))
      due_[each.id] = std::move(each);
  }

  [[nodiscard]] const Options& options() const { return study_.options(); }
  [[nodiscard]] std::vector<Query> pending() const { return study_.pending(); }

  [[nodiscard]] Measured result() const {
    return {solver_of(study_).outcomes(x_), is_broken_ ? Stop::simulator_failed : Stop::running};
  }

  std::optional<Query> ask() {
    if (due_.empty() || is_broken_ || calls_left_-- <= 0) return std::nullopt;
    const Query call = std::move(due_.extract(due_.begin()).mapped());
    const Query query = study_.ask_for(call.profile, call.seed);
    asked_[query.id] = call;
    return query;
  }

  void tell(int id, const Outcome& outcome) {
    study_.tell(id, outcome);
    if (outcome.fault()) {
      ask_again(id);
    } else {
      lost_in_a_row_ = 0;
    }
  }

  void fail(int id, const std::string& message) {
    study_.fail(id, message);
    ask_again(id);
  }

  void tell_infeasible(int id) { study_.tell_infeasible(id); }

  void keep(const Ending& call) noexcept {
    if constexpr (requires { study_.keep(call); }) study_.keep(call);
  }

 private:
  void ask_again(int id) {
    const auto call = asked_.find(id);
    if (call == asked_.end()) return;
    if (++failures_[call->second.id] < FailurePolicy::most_outages) {
      due_[call->second.id] = call->second;
    } else if (!options().skip_failing_seeds || ++lost_in_a_row_ >= most_lost) {
      is_broken_ = true;
    }
  }

  /// So many seeds in a row are not lost by chance.
  static constexpr int most_lost = 4;

  S& study_;
  MixedProfile x_;
  int calls_left_;
  /// By the seed's number, which stands in the place of each call's id.
  std::map<int, Query> due_;
  std::map<int, int> failures_;
  /// By the query's id.
  std::map<int, Query> asked_;
  int lost_in_a_row_ = 0;
  bool is_broken_ = false;
};

}  // namespace detail

/// Makes up to `calls` more calls of `x`, on seeds that no search or check has used, to narrow the
/// intervals for what it is worth. They may go past the budget.
template <Study S, Simulator F>
Measured measure(S& study, F&& simulator, const MixedProfile& x, int calls) {
  detail::Measuring<S> measuring{study, x, calls};
  return run(measuring, simulator);
}

}  // namespace arise
