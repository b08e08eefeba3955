#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <arise/rules/mixed_rule.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/crowd_model.hpp>
#include <arise/search/known_game.hpp>
#include <arise/search/sharpen.hpp>

namespace arise {

namespace detail {

struct MixedTuning {
  static constexpr double z = 1.5;  // as for a pure leader
  static constexpr double wide_z =
      3;  // an action this many standard errors from a gain has little appeal
  static constexpr int period = 8;       // rounds between costly new starts
  static constexpr int explore_run = 2;  // rounds that favour untried actions, then as many not
  static constexpr int starts = 8;       // for a crowd's equilibrium, or one that is not yet known
  static constexpr double lead_growth =
      1.04;  // one call moves a crowd's leader too little to solve again
  static constexpr double explorers =
      0.02;  // the share of a crowd that tries an action that may gain
  static constexpr double least_appeal = 0.05;  // the model may be wrong to dismiss an action
};

/// The game of the means. Where the simulator seems not to work, everyone does badly.
inline NormalForm predicted_game(const SearchState& state) {
  const Posterior& posterior = state.posterior;
  return {posterior.space(), [&](Index i) -> Eigen::ArrayXd {
            const Eigen::ArrayXd& means = posterior.means(i);
            return state.where_working(posterior.grid(), means)
                .max(2 * means.minCoeff() - means.maxCoeff());
          }};
}

}  // namespace detail

ARISE_DECL Proposal MixedRule::next(const SearchState& state, Random& random) {
  if (detail::is_crowd(state.posterior.space())) return near_leader(state, random);
  if (state.round % 2 == 0) {
    if (std::optional<Profile> again = detail::wild_result(state)) return *again;
  }
  Nominee best = lead(state, state.round % detail::MixedTuning::period == 1);
  leader_ = std::move(best.play);
  const bool explore = state.round / detail::MixedTuning::explore_run % 2 == 1;
  return detail::sharpen(state, leader_, best.gains, detail::MixedTuning::z, random, explore);
}

ARISE_DECL Answer MixedRule::answer(const SearchState& state) const {
  return {safer(state, lead(state, true))};
}

ARISE_DECL MixedRule::Nominee MixedRule::lead(const SearchState& state, bool look_around) const {
  const ProfileSpace& space = state.posterior.space();
  if (detail::is_crowd(space) || !state.known.all.empty()) {
    MixedProfile x = lead_by_roles(state, look_around);
    return {x, state.gains(x)};
  }
  const MixedProfile x = detail::equilibrium_near(
      space, detail::predicted_game(state),
      leader_.likeliest().empty() ? detail::shortlist(state).front().profile : leader_);
  return {x, state.gains(x)};
}

ARISE_DECL MixedProfile MixedRule::safer(const SearchState& state, const Nominee& nominee) const {
  if (safest_.strategies().empty() || !state.known.all.empty()) return nominee.play;
  return detail::paired_bound(state.gains(safest_), 1) < detail::paired_bound(nominee.gains, 1)
             ? safest_
             : nominee.play;
}

ARISE_DECL MixedProfile MixedRule::lead_by_roles(const SearchState& state, bool look_around) const {
  const ProfileSpace& space = state.posterior.space();
  const detail::Crowd crowd{space};
  detail::CrowdUtilities utilities;
  if (detail::is_crowd(space)) {
    utilities = detail::predicted_utilities(state.posterior, crowd);
  } else {
    utilities = detail::tabulated_by_profile(crowd, [&](const Profile& x, Index i) {
      return state.posterior.means(i)[state.posterior.grid().position(x)];
    });
  }
  detail::SymmetricSolver solver{crowd, std::move(utilities)};
  const Eigen::VectorXd start = leader_.strategies().empty()
                                    ? detail::filled_vector(crowd.size(), 1)
                                    : crowd.stacked(leader_.strategies());
  Random random = state.random;
  if (state.known.all.empty())
    return {space,
            crowd.strategies(solver.solve(start, detail::MixedTuning::starts / 2, random).p)};
  const std::optional<Eigen::VectorXd> other = another_equilibrium(
      state.known, crowd, solver, start, look_around ? detail::MixedTuning::starts : 2, random);
  return {space, crowd.strategies(other.value_or(
                     crowd.normalised(crowd.counts(detail::random_counts(space, random)))))};
}

ARISE_DECL Profile MixedRule::near_leader(const SearchState& state, Random& random) {
  const detail::Crowd crowd{state.posterior.space()};
  if (state.round >= detail::MixedTuning::lead_growth * led_at_) {
    const Nominee best = lead(state, true);
    leader_ = best.play;
    safest_ = safer(state, best);
    led_at_ = state.round;
    appeal_.resize(crowd.size());
    for (const detail::Crowd::Role& role : crowd.roles()) {
      const Gains& gains = best.gains[role.first()];
      const Eigen::ArrayXd z =
          gains.mean.min(0.0) / (detail::MixedTuning::wide_z * gains.standard_error + 1e-300);
      appeal_.segment(role.offset, role.actions) =
          (-z.square()).exp().max(detail::MixedTuning::least_appeal);
    }
  }
  Eigen::VectorXd p = crowd.stacked(leader_.strategies());
  for (const detail::Crowd::Role& role : crowd.roles()) {
    const double explorers =
        std::max(detail::MixedTuning::explorers, 0.5 / static_cast<double>(role.members.size()));
    for (Index a = role.offset; a < role.offset + role.actions; ++a)
      p[a] = std::max(p[a], appeal_[a] * explorers);
  }
  return crowd.draw(crowd.normalised(std::move(p)), random);
}

}  // namespace arise
