#include <iostream>

#include <arise/arise.hpp>

int main() {
  // Two firms each choose a quantity. The simulator returns their profits, with noise.
  const auto quantities = arise::ActionSet::linspace(0.0, 1.0, 21);
  const arise::ProfileSpace space{quantities, quantities};

  arise::Random noise{7};
  const auto simulate = [&](const arise::Profile& x) -> Eigen::VectorXd {
    const double a = x.action(0)[0];
    const double b = x.action(1)[0];
    return Eigen::Vector2d{a * (1 - a - b / 2), b * (1 - b - a / 2)} + 0.001 * noise.normals(2);
  };

  const arise::Result result = arise::solve(space, simulate, {.budget = 1000, .epsilon = 0.002});
  std::cout << result.profile << " after " << result.evaluations << " calls\n";
  if (result.loss_bound) std::cout << "the loss is at most " << *result.loss_bound << '\n';
}
