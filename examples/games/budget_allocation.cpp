// Advertisers share out their budgets. Published ARISE runs as its own loop, beside the other
// rules.

#include <arise/games/budget_allocation.hpp>
#include <arise/paper/loop/arise.hpp>

#include "support/engine.hpp"
#include "support/game_example.hpp"

int main(int argc, char** argv) try {
  examples::GameExample example{{.title = "Budget Allocation",
                                 .size = 6,
                                 .size_meaning = "What each advertiser may spend",
                                 .any_players = true},
                                argc,
                                argv};
  const arise::FormulaGame game =
      arise::games::budget_allocation({.players = example.players,
                                       .total = static_cast<double>(example.size),
                                       .noise = example.noise});

  for (const std::string& rule : example.rules) {
    const arise::Options options = example.begin(game, rule);
    if (rule == "arise") {
      arise::Arise search{game, options, arise::AriseRule{{.beta = 4}}};
      example.record(game, search.run());
    } else {
      example.record(game, arise::solve(game, options, arise::NamedRule{rule}));
    }
  }
  example.print(game);
} catch (const std::exception& error) {
  return examples::complain(error);
}
