#pragma once

#include <algorithm>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/games/game.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/line_maximum.hpp>
#include <arise/space/lines.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// f(x) = Σ_i [max_a u_i(a, x_-i) - u_i(x)], by trying every deviation. A continuous player's
/// best is searched for, so a narrow spike could be missed.
template <ExactGame G>
double exact_loss(const G& game, const Profile& x) {
  const ProfileSpace& space = game.space();
  space.require_member(x);
  const Eigen::VectorXd own = game.utilities(x);
  double loss = 0;
  for (Index i = 0; i < space.players(); ++i) {
    const auto utility = [&](const Grid& line) {
      Eigen::ArrayXd values(line.size());
      for (Index a = 0; a < line.size(); ++a) values[a] = game.utilities(line.profile(a))[i];
      return values;
    };
    const Grid line = Grid::line(space, x, i);
    loss += line_maximum(line, utility(line), utility).value - own[i];
  }
  return loss;
}

/// A row of utilities for each position of `Grid{game.space()}`.
template <ExactGame G>
Eigen::MatrixXd exact_utilities(const G& game) {
  const Grid grid{game.space()};
  Eigen::MatrixXd table(grid.size(), grid.space().players());
  for (Index k = 0; k < grid.size(); ++k) table.row(k) = game.utilities(grid.profile(k));
  return table;
}

/// The loss at each position of `Grid{game.space()}`.
template <ExactGame G>
Eigen::ArrayXd exact_losses(const G& game) {
  const Eigen::MatrixXd table = exact_utilities(game);
  return losses(Grid{game.space()}, [&](Index i) -> Eigen::ArrayXd { return table.col(i); });
}

}  // namespace arise
