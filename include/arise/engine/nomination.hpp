#pragma once

#include <cmath>

#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>

// Which candidate is worth a check, and when.
namespace arise::detail {

struct NominationTuning {
  /// The model rules a profile out if its loss is too high even at this many standard errors below.
  static constexpr double doubt = 2;
  /// The run grows by this factor between looks for one, since a look costs as much as a round.
  static constexpr double look_growth = 1.04;
};

inline void require_verifiable(const ProfileSpace& space) {
  require(std::isfinite(space.deviation_count()),
          "a player's actions are continuous, and a verification must try every deviation; audit "
          "instead");
}

/// The least loss that the model can tell from zero, since it never treats a call as quite exact.
inline double resolution(const Posterior& posterior) {
  double total = 0;
  for (Index i = 0; i < posterior.players(); ++i) total += 10 * std::sqrt(posterior.least_noise(i));
  return total;
}

}  // namespace arise::detail
