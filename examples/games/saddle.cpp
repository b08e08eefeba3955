#include <arise/games/saddle.hpp>

#include "support/game_example.hpp"

int main(int argc, char** argv) {
  const auto make = [](const examples::GameSettings& game) {
    return arise::games::saddle({.points = game.size, .noise = game.noise});
  };
  return examples::run_example({.title = "Saddle",
                                .size_meaning = "Actions of each player",
                                .defaults = {.size = 101},
                                .make = make},
                               argc, argv);
}
