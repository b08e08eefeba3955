// Rock-paper-scissors over mixtures, solved in one call.

#include <arise/games/rock_paper_scissors.hpp>
#include <arise/solver/solve.hpp>

#include "support/engine.hpp"
#include "support/game_example.hpp"

int main(int argc, char** argv) try {
  examples::GameExample example{{.title = "Rock-Paper-Scissors",
                                 .size = 12,
                                 .size_meaning = "Probabilities are multiples of 1 / size"},
                                argc,
                                argv};
  const arise::FormulaGame game =
      arise::games::rock_paper_scissors({.resolution = example.size, .noise = example.noise});

  for (const std::string& rule : example.rules) {
    const arise::Options options = example.begin(game, rule);
    example.record(game, arise::solve(game, options, arise::NamedRule{rule}));
  }
  example.print(game);
} catch (const std::exception& error) {
  return examples::complain(error);
}
