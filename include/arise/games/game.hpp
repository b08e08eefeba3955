#pragma once

#include <concepts>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// A black-box game: its profiles, and a simulator that returns one utility a player.
template <class G>
concept Game = requires(const G& game, const Profile& x, Random& random) {
  { game.space() } -> std::convertible_to<ProfileSpace>;
  { game.simulate(x, random) } -> std::convertible_to<Eigen::VectorXd>;
};

/// A game whose expected utilities are known too, so that an answer can be scored.
template <class G>
concept ExactGame = Game<G> && requires(const G& game, const Profile& x) {
  { game.utilities(x) } -> std::convertible_to<Eigen::VectorXd>;
};

}  // namespace arise
