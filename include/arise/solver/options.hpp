#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/gp/outcome.hpp>
#include <arise/solver/query.hpp>
#include <arise/solver/result.hpp>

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
};

enum class Next : char { proceed, stop };

using Observer = std::function<Next(const Progress&)>;

enum class Audit : char {
  /// Simulates every deviation.
  full,
  /// Simulates the likely spoilers only. A lone spike among the other deviations fools it.
  quick
};

/// Asks for a proof. The noise is taken to be Gaussian, of the size in `Options::noise` or else of
/// any size, unless `range` is given.
struct Verification {
  /// The greatest chance of a wrong verdict.
  double delta = 0.05;
  /// Every value that the simulator returns lies in here; nothing else is assumed.
  std::optional<Interval> range{};

  void validate() const {
    detail::require(delta > 0 && delta < 1, "verify.delta is ", delta,
                    "; it must lie between 0 and 1");
    const Interval limits = range.value_or(Interval{0, 1});
    detail::require(std::isfinite(limits.width()) && limits.width() > 0, "verify.range is [",
                    limits.lower, ", ", limits.upper, "]; it must be finite and of positive width");
  }

  void require_in_range(const Eigen::VectorXd& values) const {
    const Interval limits = range.value_or(Interval{});
    for (const double value : values) {
      detail::require(limits.contains(value), "the simulator returned ", value,
                      ", which is outside verify.range [", limits.lower, ", ", limits.upper, "]");
    }
  }
};

/// A simulator call made before this run.
struct Evaluation {
  Profile profile;
  Outcome outcome;
};

struct Options {
  /// Simulator calls in all, initial and failed ones included.
  int budget = 100;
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
  /// Reach `epsilon` only with a proof, after the audit.
  std::optional<Verification> verify{};
  /// Calls that `solve` keeps running at once. Above 1, the simulator must be thread-safe.
  int jobs = 1;
  /// They stand in for initial calls, and do not count against the budget.
  std::vector<Evaluation> warm_start{};
  Observer observer{};
  ModelOptions model{};

  void validate() const {
    detail::require(budget >= 1, "budget is ", budget, "; it must be at least 1");
    require_count("initial", initial.value_or(1), 100'000);
    require_count("jobs", jobs, 4096);
    require_size("epsilon", epsilon);
    require_size("noise", noise);
    detail::require(!verify || epsilon, "verify is set and epsilon is not; a proof needs a target");
    if (verify) verify->validate();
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
