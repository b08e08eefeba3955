#pragma once

#include <Eigen/Core>

#include <arise/games/formula_game.hpp>
#include <arise/games/game.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/lines.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise {

/// f(x) = Σ_i [max_a u_i(a, x_-i) - u_i(x)], by trying every deviation. A continuous player's
/// best is searched for, so a narrow spike could be missed.
double exact_loss(const FormulaGame& game, const MixedProfile& x);

template <ExactGame G>
double exact_loss(const G& game, const MixedProfile& x) {
  return exact_loss(detail::without_noise(game), x);
}

namespace detail {

/// A row of utilities for each position of `Grid{game.space()}`.
template <ExactGame G>
Eigen::MatrixXd exact_utilities(const G& game) {
  const Grid grid{game.space()};
  Eigen::MatrixXd table(grid.size(), grid.space().players());
  for (Index k = 0; k < grid.size(); ++k) table.row(k) = game.utilities(grid.profile(k));
  return table;
}

}  // namespace detail

/// The loss at each position of `Grid{game.space()}`.
template <ExactGame G>
Eigen::ArrayXd exact_losses(const G& game) {
  const Eigen::MatrixXd table = detail::exact_utilities(game);
  return losses(Grid{game.space()}, [&](Index i) -> Eigen::ArrayXd { return table.col(i); });
}

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/games/exact_loss.ipp>
#endif
