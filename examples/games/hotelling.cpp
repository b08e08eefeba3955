// Two firms choose sites in a square. The loop goes a round at a time, and the paper's parts show
// what the model has learnt.

#include <iostream>

#include <arise/games/hotelling.hpp>
#include <arise/paper/loop/arise.hpp>

int main() {
  arise::Arise search{arise::games::hotelling({.side = 5, .noise = 0.002}), {.budget = 200}};
  for (int calls = 1; search.step(); ++calls) {
    if (calls % 40 != 0) continue;
    const arise::UtilityBounds utilities{search.model(), 4.0};
    const arise::RegionOfInterest region{search.model().grid(), utilities};
    std::cout << calls << " calls: " << region.size() << " profiles may be equilibria\n";
  }
  std::cout << search.result().profile << '\n';
}
