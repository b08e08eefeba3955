#include <iostream>

#include <arise/arise.hpp>

int main() {
  // Two firms each choose a quantity. The simulator returns their profits, with noise.
  const auto quantities = arise::ActionSet::linspace(0.0, 0.6, 31);
  const arise::ProfileSpace space{quantities, quantities};

  arise::Random noise{7};
  const auto simulate = [&](const arise::Profile& x) -> Eigen::VectorXd {
    const Eigen::Vector2d quantity{x.action(0)[0], x.action(1)[0]};
    return quantity * (0.9 - quantity.sum()) + 0.002 * noise.normals(2);
  };

  const arise::Result result = arise::solve(space, simulate, {.budget = 60});
  std::cout << result.profile << " after " << result.evaluations << " calls\n";
}
