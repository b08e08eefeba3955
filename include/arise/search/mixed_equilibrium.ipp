#pragma once

#include <arise/search/known_game.hpp>
#include <arise/search/mixed_equilibrium.hpp>

namespace arise {

ARISE_DECL Equilibrium mixed_equilibrium(const FormulaGame& game) {
  const ProfileSpace& space = game.space();
  require_mixable(space);
  const auto known = detail::KnownGame::of_profiles(
      space, [&](const Profile& x, Index i) -> double { return game.utilities(x)[i]; });
  const MixedProfile found =
      known.equilibrium(std::nullopt, detail::KnownGame::usual_starts, Random{0});
  return {found.strategies(), detail::is_crowd(space)
                                  ? known.loss(known.crowd().stacked(found.strategies()))
                                  : exact_loss(game, found)};
}

}  // namespace arise
