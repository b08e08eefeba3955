#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/search/search_state.hpp>
#include <arise/search/symmetric_equilibrium.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

struct CopyTuning {
  /// Points on the way at which the loss is tried.
  static constexpr int steps = 6;
  /// Mixtures within this many points of probability are one, whatever lies between.
  static constexpr double same_mixture = 0.05;
};

inline bool has_copy(const KnownEquilibria& known, const ProfileSpace& space, const Profile& x,
                     const std::function<double(const Profile&)>& loss) {
  const Profile to = others_in_order(space, x, std::nullopt);
  return std::any_of(known.all.begin(), known.all.end(), [&](const MixedProfile& each) {
    const Profile from = others_in_order(space, each.likeliest(), std::nullopt);
    if (!each.is_pure() || from == to) return each.is_pure();
    for (Index i = 0; i < space.players(); ++i) {
      if (space.actions(i).is_named() && !from.agrees(i, to)) return false;
    }
    const double ceiling = std::max(loss(from), loss(to)) + known.ridge;
    for (int step = 1; step <= CopyTuning::steps; ++step) {
      Profile between = from;
      const double share = step / (CopyTuning::steps + 1.0);
      // The players take turns to lead, since on a coarse grid there may be nothing between.
      for (Index i = 0; i < space.players(); ++i) {
        const double own = share + ((i + step) % 2 == 0 ? 1 : -1) / (CopyTuning::steps + 1.0);
        between = space.move_towards(std::move(between), i,
                                     (1 - own) * from.action(i) + own * to.action(i));
      }
      if (loss(between) > ceiling) return false;
    }
    return true;
  });
}

inline bool has_copy(const KnownEquilibria& known, const Crowd& crowd, const Eigen::VectorXd& p,
                     const std::function<double(const Eigen::VectorXd&)>& loss) {
  return std::any_of(known.all.begin(), known.all.end(), [&](const MixedProfile& each) {
    const Eigen::VectorXd from = crowd.stacked(each.strategies());
    if ((from - p).cwiseAbs().maxCoeff() <= CopyTuning::same_mixture) return true;
    const double ceiling = std::max(loss(from), loss(p)) + known.ridge;
    for (int step = 1; step <= CopyTuning::steps; ++step) {
      if (loss((from + step / (CopyTuning::steps + 1.0) * (p - from)).cwiseMax(0)) > ceiling)
        return false;
    }
    return true;
  });
}

/// An equilibrium that is no copy: the one near `start`, or else one from up to this many random
/// starts.
inline std::optional<Eigen::VectorXd> another_equilibrium(
    const KnownEquilibria& known, const Crowd& crowd, SymmetricSolver solver,
    const std::optional<Eigen::VectorXd>& start, int starts, Random random) {
  for (int k = start ? -1 : 0; k < starts; ++k) {
    // The stable ones come first.
    const SymmetricSolver::Point point =
        k < 0 ? solver.solve(*start, 0, random) : solver.explore(random, 2 * k < starts);
    if (solver.is_solved(point) &&
        !has_copy(known, crowd, point.p, [&](const Eigen::VectorXd& q) { return solver.loss(q); }))
      return point.p;
  }
  return std::nullopt;
}

}  // namespace arise::detail
