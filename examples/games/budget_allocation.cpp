#include <arise/games/budget_allocation.hpp>

#include "support/game_example.hpp"

int main(int argc, char** argv) {
  const auto make = [](const examples::GameSettings& game) {
    return arise::games::budget_allocation(
        {.players = game.players, .total = static_cast<double>(game.size), .noise = game.noise});
  };
  return examples::run_example({.title = "Budget Allocation",
                                .size_meaning = "What each advertiser may spend",
                                .defaults = {.size = 6},
                                .any_players = true,
                                .make = make},
                               argc, argv);
}
