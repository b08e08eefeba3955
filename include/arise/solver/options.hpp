#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>

#include <arise/core/error.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/gp/outcome.hpp>
#include <arise/solver/query.hpp>
#include <arise/solver/result.hpp>

namespace arise {

/// What an observer sees after each simulator call. It lasts for the observer's call only.
struct Progress {
  const Query& query;
  const Outcome& outcome;
  int evaluations;
  /// The answer so far. It costs a fit, and does not change what is asked next.
  std::function<Result()> result;
};

enum class Next : char { proceed, stop };

struct Options {
  /// Simulator calls in all.
  int budget = 100;
  /// Calls spread over the space before the rule takes over. The default suits the dimension.
  std::optional<int> initial{};
  std::optional<double> epsilon{};
  std::uint64_t seed = 0;
  /// The standard deviation of the simulator's noise, 0 if it has none. By default it is learnt.
  std::optional<double> noise{};
  /// The simulator returns costs, which the players want low.
  bool minimise = false;
  std::function<Next(const Progress&)> observer{};
  ModelOptions model{};

  void validate() const {
    detail::require(budget >= 1, "budget is ", budget, "; it must be at least 1");
    const int first = initial.value_or(1);
    detail::require(first >= 1 && first <= max_initial, "initial is ", first,
                    "; it must be from 1 to ", max_initial);
    require_size("epsilon", epsilon);
    require_size("noise", noise);
    model.validate();
  }

 private:
  static constexpr int max_initial = 100'000;

  static void require_size(const char* field, std::optional<double> value) {
    const double size = value.value_or(0);
    detail::require(size >= 0 && size <= max_utility, field, " is ", size,
                    "; it must be finite and not negative");
  }
};

}  // namespace arise
