#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <ostream>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// For each player, the probability of each of their actions.
using Strategies = std::vector<Eigen::VectorXd>;

/// One term of a weighted sum of a player's utilities.
struct Term {
  Profile profile{};
  double weight = 0;
};

/// The most utilities, profiles times players, and the most actions a player, that can be mixed.
inline constexpr double max_mixed_utilities = 1e6;
inline constexpr double max_mixed_actions = 1000;

namespace detail {

/// Whether mixtures go by the roles' counts, and not by a table of every profile. A small table is
/// exact, and one for a few players can tell who bids more.
inline bool is_crowd(const ProfileSpace& space) {
  constexpr Index few_players = 5;
  constexpr double small_table = 4e3;
  return space.has_shared_roles() &&
         space.size() * static_cast<double>(space.players()) >
             (space.players() <= few_players ? max_mixed_utilities : small_table);
}

}  // namespace detail

[[nodiscard]] inline bool is_mixable(const ProfileSpace& space) {
  constexpr double most_crowd_actions = 200;
  constexpr double most_lone_profiles = 1000;
  for (Index i = 0; i < space.players(); ++i) {
    if (space.actions(i).count() > max_mixed_actions) return false;
  }
  if (!detail::is_crowd(space))
    return space.size() * static_cast<double>(space.players()) <= max_mixed_utilities;
  std::vector<Index> members(space.players());
  for (Index i = 0; i < space.players(); ++i) ++members[space.first_of_role(i)];
  double actions = 0;
  double lone_profiles = 1;
  for (Index i = 0; i < space.players(); ++i) {
    actions += members[i] > 0 ? space.actions(i).count() : 0;
    lone_profiles *= members[i] == 1 || members[i] == 2 ? space.actions(i).count() : 1;
  }
  return actions <= most_crowd_actions && lone_profiles <= most_lone_profiles;
}

inline void require_mixable(const ProfileSpace& space) {
  detail::require(std::isfinite(space.deviation_count()),
                  "a player's actions are continuous; a mixed strategy needs a list of actions");
  detail::require<TooLarge>(
      is_mixable(space) || !detail::is_crowd(space),
      "mixed strategies for a crowd take at most 200 actions over all its roles, and 1000 profiles "
      "of the roles that have only one or two players. Use fewer actions");
  detail::require<TooLarge>(is_mixable(space), "the game has ", space.size(), " profiles and ",
                            space.deviation_count() + static_cast<double>(space.players()),
                            " actions; mixed strategies take at most ",
                            std::floor(max_mixed_utilities / static_cast<double>(space.players())),
                            " profiles for ", space.players(), " players, and ", max_mixed_actions,
                            " actions a player. Use coarser action sets");
}

/// What the players do, each choosing independently. A `Profile` converts to it.
///
///     MixedProfile x{space, {Eigen::Vector2d{0.5, 0.5}, Eigen::Vector3d{0.2, 0, 0.8}}};
class MixedProfile {
 public:
  MixedProfile() = default;
  MixedProfile(Profile pure) : likeliest_{std::move(pure)} {}

  /// Each list must sum to 1, give or take rounding to two places, and is scaled to do so exactly.
  MixedProfile(const ProfileSpace& space, Strategies strategies)
      : strategies_{std::move(strategies)} {
    require_mixable(space);
    detail::require(std::ssize(strategies_) == space.players(), "the number of strategies is ",
                    strategies_.size(), "; each of the ", space.players(), " players needs one");
    std::vector<Index> indices(space.players());
    for (Index i = 0; i < space.players(); ++i) {
      Eigen::VectorXd& own = strategies_[i];
      detail::require(own.size() == space.actions(i).size(), "player ", i, " has ", own.size(),
                      " probabilities; each of their ", space.actions(i).size(),
                      " actions needs one");
      double total = 0;
      for (const double each : own) {
        detail::require(each >= 0, "player ", i, " has the probability ", each,
                        "; it must not be negative");
        total += each;
      }
      detail::require(std::abs(total - 1) <= 0.0201, "player ", i, "'s probabilities sum to ",
                      total, "; they must sum to 1");
      if (std::abs(total - 1) > 1e-14) own /= total;
      indices[i] = std::max_element(own.data(), own.data() + own.size()) - own.data();
    }
    likeliest_ = space.profile(std::move(indices));
    require_member(space);
  }

  /// Each player's likeliest action.
  [[nodiscard]] const Profile& likeliest() const { return likeliest_; }

  /// Empty if this was made from a `Profile`.
  [[nodiscard]] const Strategies& strategies() const { return strategies_; }

  /// The numbers of the actions that `player` may take.
  [[nodiscard]] std::vector<Index> support(Index player) const {
    if (strategies_.empty()) return {likeliest_.index(player)};
    std::vector<Index> actions;
    for (Index a = 0; a < strategies_[player].size(); ++a) {
      if (strategies_[player][a] > 0) actions.push_back(a);
    }
    return actions;
  }

  [[nodiscard]] bool mixes(Index player) const {
    return !strategies_.empty() && support(player).size() > 1;
  }

  [[nodiscard]] bool is_pure() const {
    for (Index i = 0; i < std::ssize(strategies_); ++i) {
      if (mixes(i)) return false;
    }
    return true;
  }

  [[nodiscard]] bool may_play(const Profile& x) const {
    for (Index i = 0; i < std::ssize(strategies_); ++i) {
      if (strategies_[i][x.index(i)] == 0) return false;
    }
    return !strategies_.empty() || x == likeliest_;
  }

  /// The number of ways in which one player can change to always taking one action.
  [[nodiscard]] double deviation_count(const ProfileSpace& space) const {
    double count = space.deviation_count();
    for (Index i = 0; i < space.players(); ++i) count += mixes(i) ? 1 : 0;
    return count;
  }

  /// Throws unless this belongs to `space` and, if anyone mixes, respects its roles.
  void require_member(const ProfileSpace& space) const {
    space.require_member(likeliest_);
    const bool pure = is_pure();
    for (Index i = 0; i < std::ssize(strategies_); ++i) {
      detail::require(strategies_[i].size() == space.actions(i).size(),
                      "the strategies belong to another game");
      const Index first = space.first_of_role(i);
      detail::require(pure || strategies_[i] == strategies_[first], "players ", first, " and ", i,
                      " share a role; they must have the same mixed strategy");
    }
  }

  friend bool operator==(const MixedProfile& a, const MixedProfile& b) = default;

  /// Prints each player's probabilities, as in `([0.5, 0.5], [0.2, 0, 0.8])`, or else the profile.
  friend std::ostream& operator<<(std::ostream& out, const MixedProfile& x) {
    if (x.strategies_.empty()) return out << x.likeliest_;
    for (const Eigen::VectorXd& own : x.strategies_) {
      out << (&own == x.strategies_.data() ? "([" : "], [");
      for (Index a = 0; a < own.size(); ++a) out << (a > 0 ? ", " : "") << own[a];
    }
    return out << "])";
  }

 private:
  Profile likeliest_;
  Strategies strategies_;
};

}  // namespace arise
