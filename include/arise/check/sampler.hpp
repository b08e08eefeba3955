#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/samples/measuring.hpp>
#include <arise/samples/regime.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/roles.hpp>
#include <arise/space/situations.hpp>
#include <arise/space/tape.hpp>

// Where the samples of a gain come from.
namespace arise::detail {

/// One sample: a constant plus a weighted sum of the utilities that some calls return.
struct Contrast {
  struct Part {
    Profile profile;
    /// By player.
    std::vector<std::pair<Index, double>> weights;
    Seed seed = 0;
  };

  std::vector<Part> parts{};
  double constant = 0;
  /// False if nobody takes the action whose gain this samples.
  bool is_trial = true;
  /// Every round makes these calls anyway.
  bool is_free = false;
};

/// The contrast of a claim in a round.
using Sampler = std::function<Contrast(Index claim, int round)>;

/// One player's change to always taking one action.
struct Move {
  Index player = 0;
  /// The action's number, or else its coordinates.
  Index action = Profile::no_index;
  Eigen::VectorXd point{};

  [[nodiscard]] Profile from(const ProfileSpace& space, const Profile& x, Index mover) const {
    return action != Profile::no_index ? space.deviate(x, mover, action)
                                       : space.deviate_to(x, mover, point);
  }

  void record(Tape& tape) { tape(player, action, point); }
};

/// Of the players of one role who act alike, this many take turns to deviate, which tests the role.
inline constexpr Index most_twins = 8;

/// Sums each gain over all that the others may do, which for a pure `x` is one thing. Each of the
/// `groups` is sampled as one. An exact simulator is asked only one order of a role's players.
inline Sampler summed(const ProfileSpace& space, const MixedProfile& x, std::vector<Move> moves,
                      const std::vector<std::vector<Index>>& groups, const Regime& regime) {
  const bool pools_roles = std::ssize(groups) < space.players();
  std::vector<std::vector<std::pair<Index, std::vector<Term>>>> turns(space.players());
  for (const std::vector<Index>& twins : groups) {
    for (Index t = 0; t < std::min(regime.settles ? 1 : most_twins, std::ssize(twins)); ++t)
      turns[twins[0]].emplace_back(twins[t], situations(space, x, twins[t], pools_roles));
  }
  return [=, moves = std::move(moves)](Index claim, int round) {
    const Move& move = moves[claim];
    const auto& [i, faced] = turns[move.player][round % turns[move.player].size()];
    Contrast out{.is_free = x.mixes(i) && x.strategies()[i][move.action] > 0};
    for (const Term& term : gain_terms(space, x, i, move.from(space, x.likeliest(), i), faced)) {
      const auto [profile, seat] = regime.settles && pools_roles ? in_order(space, term.profile, i)
                                                                 : std::pair{term.profile, i};
      out.parts.push_back({profile, {{seat, term.weight}}});
    }
    return out;
  };
}

/// A guess at a crowd's utilities that is linear in the shares of the others' actions, so that its
/// expectation is known. Each has an entry for each role and action.
struct ControlVariate {
  Eigen::VectorXd utilities{};
  Eigen::MatrixXd slopes{};

  void record(Tape& tape) { tape(utilities, slopes); }
};

/// Each round draws every player's action from a crowd's mixture. A sample is the gain that the
/// control variate expects, plus what it missed in the round's calls: unbiased, whatever the guess.
class Drawn {
 public:
  /// Without a `guess`, each sample is the difference of two utilities, and keeps to their range.
  /// `random` gives the rounds' seeds.
  Drawn(const ProfileSpace& space, const MixedProfile& x, std::vector<Move> moves,
        ControlVariate guess, Random random)
      : crowd_{space},
        p_{crowd_.stacked(x.strategies())},
        moves_{std::move(moves)},
        guess_{std::move(guess)},
        random_{random} {}

  Contrast operator()(Index claim, int round) const {
    const Crowd::Role& role = crowd_.role_of(moves_[claim].player);
    const Index action = moves_[claim].action;
    const Profile base = played_on(crowd_, p_, draw_seed(random_.stream(round)));
    const Eigen::VectorXd counts = crowd_.counts(base);
    const auto members = static_cast<double>(role.members.size());
    const double takers = members * p_[role.offset + action];
    Contrast out{{{base, {}}}};
    if (guess_.utilities.size() > 0)
      out.constant = guess_.utilities[role.offset + action] -
                     dot(&p_[role.offset], &guess_.utilities[role.offset], role.actions);
    if (takers < fewest_takers || guess_.utilities.size() == 0) {
      const Index i = role.members[round % role.members.size()];
      const Index drawn = base.index(i);
      out.parts = {{base, {{i, -1}}}, {crowd_.space().deviate(base, i, action), {{i, 1}}}};
      out.constant += guessed(role, counts, drawn, drawn) - guessed(role, counts, action, drawn);
      return out;
    }
    const auto weight = [&](Index a) { return (a == action ? 1 / takers : 0) - 1 / members; };
    for (const Index i : role.members) out.parts[0].weights.emplace_back(i, weight(base.index(i)));
    for (Index a = 0; a < role.actions; ++a)
      out.constant -= weight(a) * counts[role.offset + a] * guessed(role, counts, a, a);
    out.is_trial = counts[role.offset + action] > 0;
    out.is_free = true;
    return out;
  }

 private:
  /// An action that this many players are expected to draw is sampled by all of them. A rarer one
  /// gets a second call, which moves one player to it and leaves the others in place.
  static constexpr double fewest_takers = 0.8;

  /// The utility of `action` to a player of `role` who is among the `counts` with the action
  /// `drawn`.
  [[nodiscard]] double guessed(const Crowd::Role& role, const Eigen::VectorXd& counts, Index action,
                               Index drawn) const {
    if (guess_.utilities.size() == 0) return 0;
    double value = guess_.utilities[role.offset + action];
    for (const Crowd::Role& other : crowd_.roles()) {
      const auto n = static_cast<double>(crowd_.others(other, role.first()));
      for (Index b = other.offset; n > 0 && b < other.offset + other.actions; ++b)
        value += guess_.slopes(role.offset + action, b) *
                 ((counts[b] - (b == role.offset + drawn ? 1 : 0)) / n - p_[b]);
    }
    return value;
  }

  Crowd crowd_;
  Eigen::VectorXd p_;
  std::vector<Move> moves_;
  ControlVariate guess_;
  Random random_;
};

/// Whether a check of `x` draws its situations.
inline bool is_drawn(const ProfileSpace& space, const MixedProfile& x, const Regime& regime) {
  if (x.is_pure() || !is_crowd(space)) return false;
  const Crowd crowd{space};
  return std::any_of(crowd.roles().begin(), crowd.roles().end(), [&](const Crowd::Role& role) {
    return crowd.situation_count(role.first(), crowd.stacked(x.strategies())) > regime.most_summed;
  });
}

}  // namespace arise::detail
