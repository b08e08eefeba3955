#pragma once

#include <vector>

#include <Eigen/Core>

#include <arise/rules/rule.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise {

/// The deviation rule over mixed strategies. Its leader is an equilibrium of the posterior means,
/// and each call goes where it most shrinks the gains that threaten that one.
class MixedRule {
 public:
  static void prepare(const ProfileSpace& space, ModelOptions& /*model*/) {
    require_mixable(space);
  }

  static bool mixes() { return true; }

  void record(Tape& tape) { tape(leader_, safest_, appeal_, led_at_); }

  Proposal next(const SearchState& state, Random& random);

  [[nodiscard]] Answer answer(const SearchState& state) const;

 private:
  struct Nominee {
    MixedProfile play;
    std::vector<Gains> gains;
  };

  /// A game may have many equilibria. This is the one near the last leader.
  [[nodiscard]] Nominee lead(const SearchState& state, bool look_around) const;

  /// A crowd's leader may leap to where the model knows little. That suits the search, but an
  /// earlier leader with a lower bound is the better answer.
  [[nodiscard]] MixedProfile safer(const SearchState& state, const Nominee& nominee) const;

  /// A crowd's call teaches every action in it, so the players draw from the leader, and a
  /// few try the other actions that may gain.
  Profile near_leader(const SearchState& state, Random& random);

  MixedProfile leader_;
  /// For a crowd: the leader of lowest bound so far.
  MixedProfile safest_;
  /// For a crowd: how well each action may do, from 0 to 1, as of this round.
  Eigen::VectorXd appeal_;
  int led_at_ = 0;
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/rules/mixed_rule.ipp>
#endif
