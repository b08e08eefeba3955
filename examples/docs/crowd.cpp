#include <iostream>

#include <arise/arise.hpp>

int main() {
  // Two hundred drivers each take one of three roads, which slow down as they fill.
  const auto roads = arise::ActionSet::named({"motorway", "bridge", "town"});
  const auto space = arise::ProfileSpace::of_roles({{"driver", roads, 200}});

  const auto simulate = [](const arise::Query& query) -> Eigen::VectorXd {
    Eigen::Array3d cars = Eigen::Array3d::Zero();
    for (const arise::Index road : query.profile.indices()) ++cars[road];
    const Eigen::Array3d minutes =
        Eigen::Array3d{15, 20, 25} + cars * Eigen::Array3d{0.15, 0.1, 0.2};
    arise::Random random{query.seed};
    Eigen::VectorXd trips = 3 * random.normals(200);  // each driver keeps their luck on a seed
    for (arise::Index i = 0; i < 200; ++i) trips[i] += minutes[query.profile.index(i)];
    return trips;
  };

  const arise::Result result =
      arise::solve_mixed(space, simulate, {.budget = 2000, .minimise = true, .regret = 0.5});
  std::cout << "shares " << result.strategies[0].transpose() << '\n';
  if (result.regret_bound) std::cout << "nobody can save over " << *result.regret_bound << " min\n";
}
