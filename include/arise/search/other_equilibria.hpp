#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/search/known_game.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

/// Points on the way between two answers at which the loss is tried.
inline constexpr int copy_steps = 6;

inline bool has_copy(const KnownEquilibria& known, const ProfileSpace& space, const Profile& x,
                     const std::function<double(const Profile&)>& loss) {
  const Profile to = others_in_order(space, x, std::nullopt);
  return std::any_of(known.all.begin(), known.all.end(), [&](const MixedProfile& each) {
    const Profile from = others_in_order(space, each.likeliest(), std::nullopt);
    if (!each.is_pure() || from == to) return each.is_pure();
    for (Index i = 0; i < space.players(); ++i) {
      if (space.actions(i).is_named() && !from.agrees(i, to)) return false;
    }
    const double ceiling = std::max(loss(from), loss(to)) + known.rounding + known.ridge;
    for (int step = 1; step <= copy_steps; ++step) {
      Profile between = from;
      const double share = step / (copy_steps + 1.0);
      // The players take turns to lead, since on a coarse grid there may be nothing between.
      for (Index i = 0; i < space.players(); ++i) {
        const double own = share + ((i + step) % 2 == 0 ? 1 : -1) / (copy_steps + 1.0);
        between = space.move_towards(std::move(between), i,
                                     (1 - own) * from.action(i) + own * to.action(i));
      }
      if (loss(between) > ceiling) return false;
    }
    return true;
  });
}

/// `p` is an exact equilibrium of `game`, and a known answer was one of an earlier estimate. Its
/// loss now is how far noise has moved it, so any rise above that parts the two.
inline bool has_copy(const KnownEquilibria& known, const KnownGame& game,
                     const Eigen::VectorXd& p) {
  return std::any_of(known.all.begin(), known.all.end(), [&](const MixedProfile& each) {
    const Eigen::VectorXd from = game.crowd().stacked(each.strategies());
    if ((from - p).cwiseAbs().maxCoeff() <= known.blur) return true;
    const double ceiling = std::max(game.loss(from), game.loss(p)) + known.rounding;
    for (int step = 1; step <= copy_steps; ++step) {
      if (game.loss((from + step / (copy_steps + 1.0) * (p - from)).cwiseMax(0)) > ceiling)
        return false;
    }
    return true;
  });
}

/// The equilibrium of the fewest actions that is no copy, from a list of this much work.
inline std::optional<Eigen::VectorXd> another_equilibrium(const KnownEquilibria& known,
                                                          const KnownGame& game, double work,
                                                          Random random) {
  for (const Eigen::VectorXd& p : game.equilibria(work, random).equilibria) {
    if (!has_copy(known, game, p)) return p;
  }
  return std::nullopt;
}

}  // namespace arise::detail
