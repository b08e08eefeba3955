// A zero-sum game on a square. After the search, the paper's parts show what the model has learnt.

#include <arise/games/saddle.hpp>
#include <arise/paper/region.hpp>
#include <arise/solver/solve.hpp>

#include "support/engine.hpp"
#include "support/game_example.hpp"
#include "support/heat_maps.hpp"

int main(int argc, char** argv) try {
  examples::GameExample example{
      {.title = "Saddle", .size = 101, .size_meaning = "Actions of each player"}, argc, argv};
  const arise::FormulaGame game =
      arise::games::saddle({.points = example.size, .noise = example.noise});

  for (const std::string& rule : example.rules) {
    arise::Solver solver{game.space(), example.begin(game, rule), arise::NamedRule{rule}};
    const arise::Result result = arise::run(solver, arise::simulator_of(game));
    example.record(game, result);
    if (example.plot.empty() || &rule != &example.rules.back()) continue;

    const arise::Posterior posterior = solver.posterior();
    const arise::UtilityBounds utilities{posterior, /*beta=*/4};
    const arise::LossBounds loss{posterior.grid(), utilities};
    const arise::RegionOfInterest region{loss};
    examples::draw_heat_maps(example.plot, game, loss, region.members,
                             region.acquisition(posterior.grid(), utilities), example.queries,
                             result.profile);
  }
  example.print(game);
} catch (const std::exception& error) {
  return examples::complain(error);
}
