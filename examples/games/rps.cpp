// Rock-paper-scissors over mixtures. The payoffs are bilinear, and a kernel can say so.

#include <iostream>

#include <arise/games/rock_paper_scissors.hpp>
#include <arise/paper/loop/arise.hpp>

int main() {
  const arise::FormulaGame game = arise::games::rock_paper_scissors({.noise = 0.002});

  // Each factor reads one player's three probabilities. A product like this takes the fast path.
  const arise::PlayerProduct kernel{{arise::Linear{}, 3}, {arise::Linear{}, 3}};
  arise::Arise search{game, {.budget = 30}, kernel};
  std::cout << search.run().profile << '\n';
}
