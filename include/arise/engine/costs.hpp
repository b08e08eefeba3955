#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <arise/check/terms.hpp>
#include <arise/run/options.hpp>
#include <arise/search/scouting.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/space/situations.hpp>

// What a check will cost, as far as that is known before any call.
namespace arise::detail {

struct CostTuning {
  /// However unsure the model is, a search hands over its best candidate after this many calls, or
  /// as many as this many rounds of the check. The check then moves on from there.
  static constexpr double search_calls = 150;
  static constexpr double search_rounds = 4;
  /// A crowd's mixture has no neighbour to move to, and every action in it is a near-tie.
  static constexpr double crowd_search_calls = 400;
  /// For the best bound, it does so after this share of the budget at the latest.
  static constexpr double search_share = 1.0 / 3;
  /// The default budget has room for this many of the shortest check.
  static constexpr double room = 5;
};

/// The calls that try each deviation from a pure profile once.
inline double round_calls(const ProfileSpace& space) {
  double calls = 1;
  for (Index i = 0; i < space.players(); ++i) {
    const ActionSet& actions = space.actions(i);
    if (space.first_of_role(i) == i)
      calls += actions.is_finite()
                   ? actions.count() - 1
                   : static_cast<double>(corners(actions).rows() + 2 * ScoutingTuning::threats);
  }
  return calls;
}

/// The same from `x`, against all that the others may do. A crowd's situations are drawn instead.
inline double round_calls(const ProfileSpace& space, const MixedProfile& x) {
  if (x.is_pure() || is_crowd(space)) return round_calls(space);
  double calls = 0;
  for (Index i = 0; i < space.players(); ++i) {
    if (space.first_of_role(i) == i)
      calls += space.actions(i).count() * static_cast<double>(situations(space, x, i, true).size());
  }
  return calls;
}

/// The fewest calls in which a check can pass.
inline double shortest_check(const ProfileSpace& space, const Options& options) {
  const double round = round_calls(space);
  double scouts = 0;
  for (Index i = 0; i < space.players(); ++i) {
    if (space.first_of_role(i) == i && !space.actions(i).is_finite())
      scouts += static_cast<double>(random_action_count(space.actions(i)));
  }
  if ((options.noise || options.known_variances) && (!options.rarest || options.noise == 0.0))
    return scouts + round;
  const double doublings = std::ceil(std::log2(2 / options.delta));
  return scouts + round * std::max(options.range && !options.rarest
                                       ? 1
                                       : terms_of(options).fewest_samples(round),
                                   doublings);
}

inline double search_calls(const ProfileSpace& space, bool draws_calls) {
  return std::max(draws_calls ? CostTuning::crowd_search_calls : CostTuning::search_calls,
                  CostTuning::search_rounds * round_calls(space));
}

/// `checks` is whether the run is to end in a check.
inline int usual_budget(const ProfileSpace& space, const Options& options, bool checks) {
  if (!checks || options.check_kind() == Check::Kind::quick_audit) return Options::without_target;
  const double calls = search_calls(space, is_crowd(space)) + CostTuning::room *
                                                                  options.equilibria.value_or(1) *
                                                                  shortest_check(space, options);
  return static_cast<int>(std::min<double>(calls, std::numeric_limits<int>::max()));
}

}  // namespace arise::detail
