// Two advertisers share out their budgets. The kernel and the width of the intervals are chosen,
// and the answer is scored against the true payoffs.

#include <iostream>

#include <arise/games/budget_allocation.hpp>
#include <arise/games/exact_loss.hpp>
#include <arise/paper/loop/arise.hpp>

int main() {
  const arise::FormulaGame game = arise::games::budget_allocation({.total = 2, .noise = 0.002});

  // One kernel over the coordinates of both players, with one length scale for all eight.
  const arise::Matern52 kernel = arise::Matern52::isotropic(1.0);
  arise::Arise search{game, {.budget = 100}, kernel, arise::AriseRule{{.beta = 2}}};
  const arise::Profile answer = search.run().profile;
  std::cout << answer << " has a true loss of " << arise::exact_loss(game, answer) << '\n';
}
