#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/games/outcome.hpp>
#include <arise/run/check.hpp>

namespace arise {

/// What an answer is worth, from fresh samples alone. Each interval misses with a chance of at most
/// `delta`, on the terms of a check, and is endless while the samples are too few.
struct Outcomes {
  /// The sum of the players' utilities, or costs.
  Interval welfare{};
  /// One a player. Those of one role who act alike have their mean.
  std::vector<Interval> utilities{};
  std::map<std::string, Interval> measures{};
  Index samples = 0;
  /// The calls behind them.
  Index calls = 0;
  /// As for a `Check`.
  std::optional<double> rarest{};
};

/// Independent, unbiased samples of what an answer pays, in the simulator's own units.
struct Samples {
  /// One that is made of several calls has no seed. An exact simulator has one for all.
  std::vector<Evaluation> each{};
  Index calls = 0;
  Assumption assumption = Assumption::no_rare_jump;
  /// Of one utility, under `Assumption::range`.
  Interval range{};
};

}  // namespace arise
