#include <iostream>

#include <arise/arise.hpp>

int main() {
  const arise::FormulaGame game = arise::games::saddle({.points = 21, .noise = 0.002});
  arise::Random random{1};
  arise::GameModel model{game.space()};
  for (const arise::Profile& x : arise::initial_design(game.space(), 10, random.stream(0))) {
    model.add(x, game.simulate(x, random));  // line 1
  }

  const double beta = 4;  // intervals reach two standard deviations each way
  const arise::Grid& grid = model.grid();
  for (int round = 0; round < 40; ++round) {  // line 2
    model.fit_if_due();                       // line 3
    const arise::UtilityBounds utilities{model, beta};
    const arise::RegionOfInterest region{grid, utilities};                            // line 4
    const auto x = grid.profile(arise::argmax(region.acquisition(grid, utilities)));  // line 5
    model.add(x, game.simulate(x, random));                                           // line 6
  }  // line 7

  const arise::LossBounds loss{grid, {model, beta}};
  std::cout << grid.profile(arise::argmin(loss.lower)) << '\n';  // line 8
}
