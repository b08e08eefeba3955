#pragma once

#include <arise/search/crowd_model.hpp>
#include <arise/search/known_game.hpp>
#include <arise/search/search_state.hpp>

namespace arise::detail {

/// The game of the means. In a table, everyone does badly where the simulator seems not to work. A
/// crowd's refers to the posterior.
inline KnownGame predicted_game(const SearchState& state) {
  const Posterior& posterior = state.posterior;
  const ProfileSpace& space = posterior.space();
  if (is_crowd(space)) return {Crowd{space}, predicted_utilities(posterior, Crowd{space})};
  return {space, [&](Index i) -> Eigen::ArrayXd {
            const Eigen::ArrayXd& means = posterior.means(i);
            return state.where_working(posterior.grid(), means)
                .max(2 * means.minCoeff() - means.maxCoeff());
          }};
}

}  // namespace arise::detail
