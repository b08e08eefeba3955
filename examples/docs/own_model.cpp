#include <iostream>

#include <arise/paper/region.hpp>

// Each profile of a two-player game has been simulated equally often. These are the sample means.
struct SampleMeans {
  Eigen::MatrixXd table;  // a row for each profile, and a column for each player
  double variance = 0;

  [[nodiscard]] arise::Index players() const { return table.cols(); }
  [[nodiscard]] Eigen::ArrayXd means(arise::Index player) const { return table.col(player); }
  [[nodiscard]] Eigen::ArrayXd variances(arise::Index /*player*/) const {
    return Eigen::ArrayXd::Constant(table.rows(), variance);
  }
};

int main() {
  const auto moves = arise::ActionSet::named({"cooperate", "defect"});
  const arise::Grid grid{arise::ProfileSpace{moves, moves}};
  const SampleMeans model{Eigen::MatrixXd{{3, 3}, {0, 5}, {5, 0}, {1, 1}}, 0.01};

  const arise::RegionOfInterest region{grid, arise::UtilityBounds{model, 4.0}};
  for (arise::Index k = 0; k < grid.size(); ++k) {
    if (region.members[k]) std::cout << grid.profile(k) << " may be an equilibrium\n";
  }
}
