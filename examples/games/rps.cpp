#include <arise/games/rock_paper_scissors.hpp>

#include "support/game_example.hpp"

int main(int argc, char** argv) {
  const auto make = [](const examples::GameSettings& game) {
    return arise::games::rock_paper_scissors({.resolution = game.size, .noise = game.noise});
  };
  return examples::run_example({.title = "Rock-Paper-Scissors",
                                .size_meaning = "Probabilities are multiples of 1 / size",
                                .defaults = {.size = 12},
                                .make = make},
                               argc, argv);
}
