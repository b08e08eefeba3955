#include <arise/games/hotelling.hpp>

#include "support/game_example.hpp"

int main(int argc, char** argv) {
  const auto make = [](const examples::GameSettings& game) {
    return arise::games::hotelling(
        {.players = game.players, .side = game.size, .noise = game.noise});
  };
  return examples::run_example({.title = "Hotelling",
                                .size_meaning = "Sites along each side of the square",
                                .defaults = {.size = 11},
                                .any_players = true,
                                .make = make},
                               argc, argv);
}
