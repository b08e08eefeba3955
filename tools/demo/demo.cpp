#include "demo.hpp"

#include <functional>
#include <map>
#include <string>

#include <arise/arise.hpp>

#include "comparison.hpp"
#include "heat_maps.hpp"

namespace tools {
namespace {

using namespace arise;

struct Published {
  Comparison::About about;
  std::function<FormulaGame(const Comparison&)> make;
};

Published published(std::string_view game) {
  const std::map<std::string_view, Published> all{
      {"saddle",
       {{"Saddle", 101, "Actions of each player"},
        [](const Comparison& given) {
          return games::saddle({.points = given.size, .noise = given.noise});
        }}},
      {"rps",
       {{"Rock-Paper-Scissors", 12, "Probabilities are multiples of 1 / size"},
        [](const Comparison& given) {
          return games::rock_paper_scissors({.resolution = given.size, .noise = given.noise});
        }}},
      {"hotelling",
       {{"Hotelling", 11, "Sites along each side of the square", true},
        [](const Comparison& given) {
          return games::hotelling(
              {.players = given.players, .side = given.size, .noise = given.noise});
        }}},
      {"budget_allocation",
       {{"Budget Allocation", 6, "What each advertiser may spend", true},
        [](const Comparison& given) {
          return games::budget_allocation({.players = given.players,
                                           .total = static_cast<double>(given.size),
                                           .noise = given.noise});
        }}}};
  return all.at(game);
}

}  // namespace

int demonstrate(std::string_view game_name, int argc, char** argv) try {
  const Published chosen = published(game_name);
  Comparison comparison{chosen.about, argc, argv};
  const FormulaGame game = chosen.make(comparison);
  for (const std::string& rule : comparison.rules) {
    Solver solver{game.space(), comparison.begin(game, rule), NamedRule{rule}};
    const Result result = run(solver, simulator_of(game));
    comparison.record(game, result);
    if (comparison.plot.empty() || &rule != &comparison.rules.back()) continue;

    const Posterior posterior = solver.posterior();
    const UtilityBounds utilities{posterior, AriseOptions{}.beta};
    const LossBounds loss{posterior.grid(), utilities};
    const RegionOfInterest region{loss};
    draw_heat_maps(comparison.plot, game, loss, region.members,
                   region.acquisition(posterior.grid(), utilities), comparison.queries,
                   result.profile);
  }
  comparison.print(game);
  return 0;
} catch (const std::exception& error) {
  return complain(error);
}

}  // namespace tools
