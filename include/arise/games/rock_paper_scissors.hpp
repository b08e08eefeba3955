#pragma once

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/games/formula_game.hpp>
#include <arise/space/action_set.hpp>

namespace arise::games {

struct RockPaperScissorsOptions {
  /// Probabilities are multiples of 1 / resolution. An equilibrium needs a multiple of 3.
  int resolution = 12;
  double noise = 0.025;
};

/// Each player picks a mixture of rock, paper and scissors, and gets the expected score: 1 for a
/// win and -1 for a loss.
inline FormulaGame rock_paper_scissors(const RockPaperScissorsOptions& options = {}) {
  const ActionSet mixtures = ActionSet::simplex_lattice(3, options.resolution);
  return {ProfileSpace{mixtures, mixtures},
          [](const Profile& x) -> Eigen::VectorXd {
            const Eigen::VectorXd& p = x.action(0);
            const Eigen::VectorXd& q = x.action(1);
            double score = 0;
            for (Index k = 0; k < 3; ++k) score += p[(k + 1) % 3] * q[k] - p[k] * q[(k + 1) % 3];
            return Eigen::Vector2d{score, -score};
          },
          options.noise};
}

}  // namespace arise::games
