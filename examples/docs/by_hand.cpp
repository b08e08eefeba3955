#include <iostream>

#include <arise/arise.hpp>

int main() {
  const arise::FormulaGame game = arise::games::saddle({.points = 21, .noise = 0.002});
  arise::Random random{1};
  arise::Posterior posterior{game.space()};
  for (const arise::Profile& x : arise::initial_design(game.space(), 10, random.stream(0))) {
    posterior.add(x, game.simulate(x, random));
  }

  const arise::Grid& grid = posterior.grid();
  for (int round = 0; round < 40; ++round) {
    posterior.fit_if_due();
    const auto utilities = arise::utility_bounds(posterior, 4.0);
    const auto region = arise::region_of_interest(arise::loss_bounds(grid, utilities));
    const auto x = grid.profile(arise::argmax(arise::acquisition(grid, utilities, region.members)));
    posterior.add(x, game.simulate(x, random));
  }

  const auto loss = arise::loss_bounds(grid, arise::utility_bounds(posterior, 4.0));
  std::cout << grid.profile(arise::argmin(loss.lower)) << '\n';
}
