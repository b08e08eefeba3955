#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <arise/rules/mixed_rule.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/crowd_model.hpp>
#include <arise/search/predicted_game.hpp>
#include <arise/search/sharpen.hpp>

namespace arise {

namespace detail {

struct MixedTuning {
  static constexpr double z = 1.5;  // as for a pure leader
  static constexpr double wide_z =
      3;  // an action this many standard errors from a gain has little appeal
  static constexpr int period = 8;       // rounds between costly new starts
  static constexpr int explore_run = 2;  // rounds that favour untried actions, then as many not
  static constexpr int starts = 4;       // for a crowd's equilibrium
  static constexpr double listing_work = 2e7;  // about as much as a few rounds
  static constexpr double lead_growth =
      1.04;  // one call moves a crowd's leader too little to solve again
  static constexpr double explorers =
      0.02;  // the share of a crowd that tries an action that may gain
  static constexpr double least_appeal = 0.05;  // the model may be wrong to dismiss an action
};

/// An equilibrium of the means that is not yet known: the last leader's, unless their list has one
/// of fewer actions, whose check is cheaper. Where there is none, a random mixture leads the search
/// on.
inline MixedProfile new_leader(const SearchState& state, const KnownGame& game,
                               const std::optional<MixedProfile>& last, bool looks_around) {
  const Crowd& crowd = game.crowd();
  Random random = state.random;
  std::optional<Eigen::VectorXd> p =
      last ? game.follow(crowd.stacked(last->strategies())) : std::nullopt;
  if (p && has_copy(state.known, game, *p)) p.reset();
  const auto listed =
      looks_around ? another_equilibrium(state.known, game, MixedTuning::listing_work, random)
                   : std::nullopt;
  if (listed && (!p || (listed->array() > 0).count() < (p->array() > 0).count())) p = listed;
  if (!p) p = crowd.normalised(crowd.counts(random_counts(crowd.space(), random)));
  return {crowd.space(), crowd.strategies(*p)};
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
  const detail::KnownGame game = detail::predicted_game(state);
  std::optional<MixedProfile> start;
  if (!leader_.likeliest().empty()) start = leader_;
  const MixedProfile x = state.known.all.empty()
                             ? game.equilibrium(start, detail::MixedTuning::starts, state.random)
                             : detail::new_leader(state, game, start, look_around);
  return {x, state.gains(x)};
}

ARISE_DECL MixedProfile MixedRule::safer(const SearchState& state, const Nominee& nominee) const {
  if (safest_.strategies().empty() || !state.known.all.empty()) return nominee.play;
  return detail::paired_bound(state.gains(safest_), 1) < detail::paired_bound(nominee.gains, 1)
             ? safest_
             : nominee.play;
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
