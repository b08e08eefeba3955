#pragma once

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/games/formula_game.hpp>
#include <arise/space/action_set.hpp>

namespace arise::games {

struct SaddleOptions {
  /// Actions of each player, evenly spaced over [0, 1].
  Index points = 101;
  double centre_0 = 0.5;
  double centre_1 = 0.5;
  double noise = 0.025;
};

/// u_0 = (x_1 - c_1)² - (x_0 - c_0)² = -u_1, with its equilibrium at the centre c.
inline FormulaGame saddle(const SaddleOptions& options = {}) {
  const ActionSet actions = ActionSet::linspace(0, 1, options.points);
  return {ProfileSpace{actions, actions},
          [options](const Profile& x) -> Eigen::VectorXd {
            const double a = x.action(0)[0] - options.centre_0;
            const double b = x.action(1)[0] - options.centre_1;
            return Eigen::Vector2d{b * b - a * a, a * a - b * b};
          },
          options.noise};
}

}  // namespace arise::games
