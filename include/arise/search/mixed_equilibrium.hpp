#pragma once

#include <arise/games/exact_loss.hpp>
#include <arise/games/formula_game.hpp>
#include <arise/games/game.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise {

struct Equilibrium {
  Strategies strategies;
  /// Recomputed from the game, since for over two players the method is numerical.
  double loss;
};

/// One equilibrium of a game whose utilities are known. Players of one role get one strategy. It
/// makes no simulator call.
Equilibrium mixed_equilibrium(const FormulaGame& game);

template <ExactGame G>
Equilibrium mixed_equilibrium(const G& game) {
  return mixed_equilibrium(detail::without_noise(game));
}

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/search/mixed_equilibrium.ipp>
#endif
