#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <arise/games/formula_game.hpp>

namespace bench {

/// A game that the rules are measured on.
struct SuiteGame {
  std::string name;
  arise::FormulaGame game;
  /// The target for audited stops.
  double epsilon;
  int initial = 10;
};

/// Games small enough to enumerate.
const std::vector<SuiteGame>& suite();

/// Huge, continuous and symmetric games.
const std::vector<SuiteGame>& reach_suite();

/// Games whose equilibria are mixed.
const std::vector<SuiteGame>& mixed_suite();

/// Throws `arise::InvalidInput`, with the names that there are, for any other.
const SuiteGame& suite_game(std::string_view name);

}  // namespace bench
