#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arise/check/intervals.hpp>
#include <arise/engine/costs.hpp>
#include <arise/study/measure.hpp>
#include <arise/study/span.hpp>

namespace arise {

/// One value of a sweep.
struct SweepPoint {
  Parameters parameters{};
  Result result{};
  /// As `welfare_span` gives it, once the answer has been checked.
  std::optional<Interval> span{};
  /// The outcomes less those of the point before, from the seeds that both were measured on. The
  /// players of one role have their mean.
  std::optional<Outcomes> change{};
  /// Both it and the point before have an answer, and they differ.
  bool has_new_answer = false;
};

inline constexpr std::size_t max_sweep_values = 200;

/// Throws unless these can be the values of a sweep.
inline void require_sweepable(const std::vector<double>& values, const Options& options) {
  detail::require(!values.empty(), "a sweep needs at least one value");
  detail::require<TooLarge>(values.size() <= max_sweep_values, "the sweep has ", values.size(),
                            " values; the limit is ", max_sweep_values);
  std::set<double> seen;
  for (const double value : values) {
    detail::require(std::isfinite(value), "a value is ", value, "; it must be finite");
    detail::require(seen.insert(value).second, "the value ", value, " is repeated");
  }
  detail::require(options.target().has_value(),
                  "a sweep needs epsilon or regret, to tell whether the last answer still holds");
  detail::require(!options.equilibria, "a sweep follows one equilibrium; leave out equilibria");
}

/// The calls for a whole sweep: `options.budget`, or else the default for each value and its
/// measuring.
inline int sweep_budget(const ProfileSpace& space, const Options& options, std::size_t values) {
  const auto count = static_cast<double>(values);
  const double measuring = detail::measuring_calls(options);
  if (options.budget == Options::automatic)
    return static_cast<int>(
        std::min<double>(count * (detail::usual_budget(space, options, true) + measuring),
                         std::numeric_limits<int>::max()));
  detail::require(options.budget >= count * (measuring + 1), "budget is ", options.budget, ", and ",
                  values, " values need over ", count * measuring, " calls just to measure them");
  return options.budget;
}

namespace detail {

/// Sample by sample, on the seeds that both have.
inline Samples differences(const Samples& later, const Samples& earlier) {
  const bool are_alike = later.assumption == earlier.assumption;
  const bool are_exact = are_alike && later.assumption == Assumption::exact;
  Samples out{.range = {-later.range.width(), later.range.width()}};
  // A stated noise would not allow for what a shared seed cancels.
  if (are_alike && later.assumption != Assumption::stated_noise) out.assumption = later.assumption;
  std::map<std::optional<Seed>, const Outcome*> before;
  for (const Evaluation& each : earlier.each) before[each.seed] = &each.outcome;
  for (Evaluation each : later.each) {
    if (!before.contains(each.seed) || (!each.seed && !are_exact)) continue;
    const Outcome& other = *before[each.seed];
    each.outcome.utilities -= other.utilities;
    std::erase_if(each.outcome.measures,
                  [&](const auto& own) { return !other.measures.contains(own.first); });
    for (auto& [name, value] : each.outcome.measures) value -= other.measures.at(name);
    out.each.push_back(std::move(each));
    out.calls += 2;
  }
  return out;
}

/// Shares one budget among the studies of a sweep.
template <Study S>
class Sweep {
 public:
  Sweep(std::deque<S>& studies, int budget)
      : studies_{studies}, budget_{budget}, answers_(studies.size()), lacking_(studies.size()) {}

  /// Passes over the values that are short of their target, for as long as some leave calls to
  /// others. False if it was interrupted.
  template <Simulator F>
  bool solve(F& simulator) {
    for (int before = -1; before != spent();) {
      before = spent();
      for (std::size_t k = 0; k < studies_.size(); ++k) {
        if (!is_open(k)) continue;
        const int share = this->share(k);
        if (share <= spent(k)) continue;
        studies_[k].set_budget(share);
        // A share that cannot pay for a check would end with the last answer, however wrong.
        const bool can_check = share >= shortest_check(solver(k).space(), solver(k).options());
        if (k > 0 && can_check && !answer(k - 1).likeliest().empty())
          studies_[k].propose(answer(k - 1));
        const Result result = run(studies_[k], simulator);
        if (result.stop == Stop::interrupted) return false;
        answers_[k] = result.answer(solver(k).space());
        lacking_[k].reset();
      }
    }
    return true;
  }

  /// Failed calls may use up what the later values do not need.
  template <Simulator F>
  bool measure(F& simulator) {
    for (std::size_t k = 0; k < studies_.size(); ++k) {
      if (answer(k).likeliest().empty()) continue;
      int left = budget_ - spent();
      for (std::size_t later = k + 1; later < studies_.size(); ++later) left -= lacking(later);
      const int even = (budget_ - spent()) / static_cast<int>(studies_.size() - k);
      Measuring<S> measuring{studies_[k], answer(k), std::max({left, even, 0}), usual_samples};
      if (run(measuring, simulator).stop == Stop::interrupted) return false;
      lacking_[k].reset();
    }
    return true;
  }

 private:
  [[nodiscard]] const AnySolver& solver(std::size_t k) const { return solver_of(studies_[k]); }

  const MixedProfile& answer(std::size_t k) {
    if (!answers_[k]) answers_[k] = solver(k).result().answer(solver(k).space());
    return *answers_[k];
  }

  [[nodiscard]] bool is_open(std::size_t k) const {
    return solver(k).stop() == Stop::running || solver(k).stop() == Stop::budget_spent;
  }

  /// Pending calls are made whatever the share, and so count as they end.
  [[nodiscard]] int spent(std::size_t k) const {
    return static_cast<int>(solver(k).calls().size());
  }

  [[nodiscard]] int spent() const {
    int total = 0;
    for (std::size_t k = 0; k < studies_.size(); ++k) total += spent(k);
    return total;
  }

  int lacking(std::size_t k) {
    if (answer(k).likeliest().empty()) return 0;
    if (!lacking_[k])
      lacking_[k] = unmeasured(solver(k), answer(k), usual_samples, usual_samples).size();
    return static_cast<int>(*lacking_[k]);
  }

  /// The calls in all for value `first`, if it and the open ones after it are to end with as many.
  int share(std::size_t first) {
    const int measuring = measuring_calls(solver(first).options());
    int free = budget_ - spent();
    std::multiset<int, std::greater<>> rivals;
    for (std::size_t k = 0; k < studies_.size(); ++k) {
      free -= is_open(k) ? measuring : lacking(k);
      if (k >= first && is_open(k)) rivals.insert(spent(k));
    }
    for (const int each : rivals) free += each;
    // One that has had more than an even share keeps it, and the others share the rest.
    auto count = static_cast<int>(rivals.size());
    for (auto most = rivals.begin(); count > 1 && *most > free / count; --count) free -= *most++;
    return free / count;
  }

  std::deque<S>& studies_;
  int budget_;
  /// Each of these takes a pass over a study's calls, and lasts until that study runs again.
  std::vector<std::optional<MixedProfile>> answers_;
  std::vector<std::optional<std::size_t>> lacking_;
};

}  // namespace detail

/// Solves these studies of one game in turn, and then measures each answer on the same seeds. Their
/// options must differ only in `parameters`. `budget` counts all their calls, earlier ones too.
/// False if the simulator threw `Cancelled`.
template <Study S, Simulator F>
bool run_sweep(std::deque<S>& studies, F&& simulator, int budget) {
  detail::Sweep<S> sweep{studies, budget};
  return sweep.solve(simulator) && sweep.measure(simulator);
}

/// What the solvers of a sweep have found so far.
inline std::vector<SweepPoint> sweep_points(const std::deque<AnySolver>& solvers) {
  std::vector<SweepPoint> points;
  std::pair<MixedProfile, Samples> last;
  for (const AnySolver& solver : solvers) {
    const ProfileSpace& space = solver.space();
    SweepPoint& point =
        points.emplace_back(SweepPoint{solver.options().parameters, solver.result()});
    const MixedProfile x = point.result.answer(space);
    if (point.result.stop == Stop::target_reached ||
        point.result.stop == Stop::target_reached_on_sample || point.result.stop == Stop::exhausted)
      point.span = welfare_span(solver, x);
    const auto [before, earlier] =
        std::exchange(last, {x, x.likeliest().empty() ? Samples{} : solver.samples(x)});
    if (x.likeliest().empty() || before.likeliest().empty()) continue;
    point.has_new_answer = x != before;
    std::vector<std::vector<Index>> roles;
    for (Index i = 0; i < space.players(); ++i) {
      if (space.first_of_role(i) == i) roles.push_back(detail::members_of_role(space, i));
    }
    point.change = detail::outcomes_of(detail::differences(last.second, earlier), roles,
                                       solver.options().delta);
  }
  return points;
}

/// Solves one game for each of the `values` of a parameter, in that order. The simulator finds the
/// value in `query.parameters`, and `options.budget` is for the whole sweep.
template <Simulator F, Rule R = DefaultRule>
std::vector<SweepPoint> sweep(const ProfileSpace& space, F&& simulator,
                              const std::string& parameter, const std::vector<double>& values,
                              Options options, const R& rule = {}) {
  require_sweepable(values, options);
  const int budget = sweep_budget(space, options, values.size());
  std::deque<AnySolver> solvers;
  for (const double value : values) {
    options.parameters[parameter] = value;
    solvers.push_back(Solver<R>{space, options, rule});
  }
  run_sweep(solvers, simulator, budget);
  return sweep_points(solvers);
}

}  // namespace arise
