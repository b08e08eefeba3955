#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/games/outcome.hpp>
#include <arise/run/call.hpp>
#include <arise/run/criterion.hpp>
#include <arise/run/query.hpp>
#include <arise/run/result.hpp>
#include <arise/surrogate/model_options.hpp>

namespace arise {

/// What an observer sees after each simulator call. It lasts for the observer's call only.
struct Progress {
  const Query& query;
  /// Empty if the call failed.
  const std::optional<Outcome>& outcome;
  /// Why it failed.
  const std::string& error;
  int evaluations;
  /// The answer so far. It costs a fit, and does not change what is asked next.
  std::function<Result()> result;
  Reply::Status status;
};

enum class Next : char { proceed, stop };

using Observer = std::function<Next(const Progress&)>;

enum class Audit : char {
  /// Simulates every deviation.
  full,
  /// Takes the model's word for all but the likeliest gains. A lone spike fools it.
  quick
};

/// Asks for the strictest check. What is given here replaces the option of the same name.
struct Verification {
  std::optional<double> delta{};
  std::optional<Interval> range{};
};

struct Options {
  /// A budget of 100 calls, or with a target, enough for a check with room to spare.
  static constexpr int automatic = std::numeric_limits<int>::min();

  static constexpr int without_target = 100;

  /// Simulator calls in all, initial and failed ones included.
  int budget = automatic;
  /// Calls spread over the space before the rule takes over. The default suits the dimension.
  std::optional<int> initial{};
  /// Stop once an audited bound on the loss is this small.
  std::optional<double> epsilon{};
  std::uint64_t seed = 0;
  /// The standard deviation of the simulator's noise, 0 if it has none. By default it is learnt.
  std::optional<double> noise{};
  /// The simulator returns costs, which the players want low.
  bool minimise = false;
  Audit audit = Audit::full;
  /// Reach `epsilon` by a verification, in place of an audit.
  std::optional<Verification> verify{};
  /// Calls that `solve` keeps running at once. Above 1, the simulator must be thread-safe.
  int jobs = 1;
  /// They stand in for initial calls, and do not count against the budget.
  std::vector<Evaluation> warm_start{};
  Observer observer{};
  ModelOptions model{};
  /// The greatest chance that a check's verdict is wrong.
  double delta = 0.05;
  /// Every value that the simulator returns lies in here. A check then assumes nothing else.
  std::optional<Interval> range{};
  /// Leave out the seeds on which a profile keeps failing. The bound is then about the others.
  bool skip_failing_seeds = false;
  /// In place of `epsilon`: a target for the greatest gain of any one player.
  std::optional<double> regret{};
  /// Look for up to this many different equilibria, check each, and measure what each is worth.
  std::optional<int> equilibria{};
  /// A check samples enough to see an outcome that is this common, at any one deviation.
  std::optional<double> rarest{};
  /// Each `Outcome::variances` is true, and no estimate. Otherwise they only guide the model.
  bool known_variances = false;
  /// In place of a target: spend the budget on the least bound.
  bool best_bound = false;
  /// The measure by which `equilibria` are ranked, highest first, or with a minus sign in front,
  /// lowest first. By default the best for the players comes first.
  std::optional<std::string> rank_by{};
  /// Every query carries these to the simulator.
  Parameters parameters{};

  /// `epsilon` or `regret`.
  [[nodiscard]] std::optional<double> target() const { return regret ? regret : epsilon; }

  [[nodiscard]] Criterion criterion() const { return regret ? Criterion::regret : Criterion::loss; }

  /// Whether a search ends in a check.
  [[nodiscard]] bool checks() const { return target() || best_bound; }

  /// These options, with `verify`'s in place of their namesakes.
  [[nodiscard]] Options settled() const {
    Options out = *this;
    if (verify) out.delta = verify->delta.value_or(delta);
    if (verify && verify->range) out.range = verify->range;
    return out;
  }

  [[nodiscard]] Check::Kind audit_kind() const {
    return audit == Audit::quick ? Check::Kind::quick_audit : Check::Kind::full_audit;
  }

  /// That of a search's check.
  [[nodiscard]] Check::Kind check_kind() const {
    return verify ? Check::Kind::verification : audit_kind();
  }

  /// With costs turned into utilities, and the stated noise where it has no variances.
  [[nodiscard]] Reply as_utilities(Reply reply) const {
    if (reply.outcome && minimise) reply.outcome->utilities *= -1;
    if (reply.outcome && noise && reply.outcome->variances.size() == 0)
      reply.outcome->variances.setConstant(reply.outcome->utilities.size(), *noise * *noise);
    return reply;
  }

  void require_in_range(const Eigen::VectorXd& values) const {
    const Interval limits = range.value_or(Interval{});
    for (const double value : values) {
      detail::require(limits.contains(value), "the simulator returned ", value,
                      ", which is outside the stated range [", limits.lower, ", ", limits.upper,
                      "]");
    }
  }

  void validate() const {
    detail::require(budget >= 1 || budget == automatic, "budget is ", budget,
                    "; it must be at least 1");
    require_count("initial", initial.value_or(1), 100'000);
    require_count("jobs", jobs, 4096);
    require_size("epsilon", epsilon);
    require_size("noise", noise);
    require_size("regret", regret);
    require_count("equilibria", equilibria.value_or(1), 1000);
    detail::require(!regret || !epsilon, "both epsilon and regret are set; a run has one target");
    detail::require(
        !equilibria || target() || noise == 0.0,
        "equilibria is set without epsilon or regret; each needs a target to be checked against");
    detail::require(!verify || target(),
                    "verify is set and epsilon is not; a verification needs a target");
    detail::require(!best_bound || !target(),
                    "both best_bound and a target are set; a run has one aim");
    detail::require(
        !best_bound || (!equilibria && audit == Audit::full),
        "best_bound is set with equilibria or the quick audit; each of those needs a target");
    const double share = rarest.value_or(0.5);
    detail::require(share > 0 && share < 1, "rarest is ", share, "; it must lie between 0 and 1");
    detail::require(
        !rarest || check_kind() != Check::Kind::quick_audit,
        "rarest is set with the quick audit, which promises nothing about rare outcomes");
    detail::require(delta > 0 && delta < 1, "delta is ", delta, "; it must lie between 0 and 1");
    const Interval limits = range.value_or(Interval{0, 1});
    detail::require(std::isfinite(limits.width()) && limits.width() > 0, "range is [", limits.lower,
                    ", ", limits.upper, "]; it must be finite and of positive width");
    for (const auto& [key, value] : parameters)
      detail::require(std::isfinite(value), "the parameter ", key, " is ", value,
                      "; it must be finite");
    model.validate();
  }

 private:
  static void require_count(const char* field, int value, int most) {
    detail::require(value >= 1 && value <= most, field, " is ", value, "; it must be from 1 to ",
                    most);
  }

  static void require_size(const char* field, std::optional<double> value) {
    const double size = value.value_or(0);
    detail::require(size >= 0 && size <= max_utility, field, " is ", size,
                    "; it must be finite and not negative");
  }
};

}  // namespace arise
