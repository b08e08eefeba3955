#pragma once

#include <utility>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/games/formula_game.hpp>
#include <arise/space/grid.hpp>

namespace arise::games {

/// The game with one row of utilities for each profile. The last player's action changes fastest.
inline FormulaGame payoff_table(const ProfileSpace& space, Eigen::MatrixXd utilities,
                                double noise = 0) {
  const Grid grid{space};
  detail::require(utilities.rows() == grid.size() && utilities.cols() == space.players(),
                  "the payoff table is ", utilities.rows(), " x ", utilities.cols(),
                  "; it needs a row for each of the ", grid.size(),
                  " profiles and a column for each of the ", space.players(), " players");
  detail::require(detail::are_finite(utilities.data(), utilities.size()),
                  "the payoff table has an entry that is not finite");
  return {space,
          [grid, table = std::move(utilities)](const Profile& x) -> Eigen::VectorXd {
            return table.row(grid.position(x));
          },
          noise};
}

}  // namespace arise::games
