// A zero-sum game on a square, solved by the paper's algorithm as it comes.

#include <iostream>

#include <arise/games/saddle.hpp>
#include <arise/paper/loop/arise.hpp>

int main() {
  arise::Arise search{arise::games::saddle({.points = 21, .noise = 0.002}), {.budget = 50}};
  const arise::Result result = search.run();
  std::cout << result.profile << ", with " << result.region->size << " profiles in the region\n";
}
