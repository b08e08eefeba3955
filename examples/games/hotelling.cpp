// Firms choose sites in a square. The program makes each simulator call itself, by ask and tell.

#include <arise/games/hotelling.hpp>

#include "support/engine.hpp"
#include "support/game_example.hpp"

int main(int argc, char** argv) try {
  examples::GameExample example{{.title = "Hotelling",
                                 .size = 11,
                                 .size_meaning = "Sites along each side of the square",
                                 .any_players = true},
                                argc,
                                argv};
  const arise::FormulaGame game = arise::games::hotelling(
      {.players = example.players, .side = example.size, .noise = example.noise});

  for (const std::string& rule : example.rules) {
    arise::Solver solver{game.space(), example.begin(game, rule), arise::NamedRule{rule}};
    while (const auto query = solver.ask()) {
      arise::Random noise{query->seed};
      solver.tell(query->id, game.simulate(query->profile, noise));
    }
    example.record(game, solver.result());
  }
  example.print(game);
} catch (const std::exception& error) {
  return examples::complain(error);
}
