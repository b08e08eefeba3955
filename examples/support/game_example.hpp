#pragma once

#include <functional>
#include <string>

#include <arise/games/formula_game.hpp>

namespace examples {

/// What the command line can change about a game.
struct GameSettings {
  int size;
  int players = 2;
  double noise = 0.025;
};

struct GameExample {
  std::string title;
  std::string size_meaning;
  GameSettings defaults;
  bool any_players = false;
  std::function<arise::FormulaGame(const GameSettings&)> make;
};

/// Reads the command line, solves the game and prints the outcome. Returns the exit code.
int run_example(const GameExample& example, int argc, char** argv);

}  // namespace examples
