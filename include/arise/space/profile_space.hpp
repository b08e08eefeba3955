#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/space/action_set.hpp>
#include <arise/space/profile.hpp>

namespace arise {

inline constexpr Index max_players = 1000;

namespace detail {

/// The ways in which n interchangeable players can take m actions: C(n + m - 1, n).
inline double multisets(Index n, double m) {
  double count = 1;
  for (Index k = 1; k <= n; ++k)
    count = count * (m - 1 + static_cast<double>(k)) / static_cast<double>(k);
  return std::round(count);
}

}  // namespace detail

/// The product of the players' action sets. It is never listed, so it may be of any size.
/// Immutable, and cheap to copy.
///
///     ProfileSpace space{prices, sites};
///     Profile x = space.profile({40, 2});
class ProfileSpace {
 public:
  explicit ProfileSpace(std::vector<ActionSet> sets)
      : sets_{std::make_shared<const std::vector<ActionSet>>(std::move(sets))} {
    require_player_count(players());
  }

  ProfileSpace(std::initializer_list<ActionSet> sets)
      : ProfileSpace(std::vector<ActionSet>(sets)) {}

  /// `players` players with the same actions.
  static ProfileSpace repeated(const ActionSet& actions, Index players) {
    require_player_count(players);
    return ProfileSpace(std::vector<ActionSet>(players, actions));
  }

  /// `count` interchangeable players.
  struct Role {
    std::string name;
    ActionSet actions;
    Index count = 1;
  };

  /// The players of each role in turn.
  ///
  ///     ProfileSpace::of_roles({{"buyer", shadings, 50}, {"seller", shadings, 10}})
  static ProfileSpace of_roles(const std::vector<Role>& roles);

  /// Declares that players of one role are interchangeable: they have the same actions, and
  /// swapping two of them swaps their utilities. A player whose role is empty shares it with
  /// nobody.
  [[nodiscard]] ProfileSpace with_roles(std::vector<std::string> roles) const;

  /// Declares that the two players' expected utilities have the same sum at every profile.
  [[nodiscard]] ProfileSpace with_constant_sum() const;

  /// Leaves out the profiles that are not `allowed`. None is simulated, and no deviation to one
  /// counts.
  [[nodiscard]] ProfileSpace with_feasible(std::function<bool(const Profile&)> allowed) const;

  [[nodiscard]] bool is_constrained() const { return allowed_ != nullptr; }
  [[nodiscard]] bool is_feasible(const Profile& x) const { return !allowed_ || (*allowed_)(x); }

  [[nodiscard]] bool is_constant_sum() const { return constant_sum_; }
  [[nodiscard]] std::string role(Index player) const { return roles_ ? roles_->names[player] : ""; }

  /// The first player who has `player`'s role.
  [[nodiscard]] Index first_of_role(Index player) const {
    return roles_ ? roles_->firsts[player] : player;
  }

  [[nodiscard]] bool has_shared_roles() const {
    for (Index i = 0; i < players(); ++i) {
      if (first_of_role(i) != i) return true;
    }
    return false;
  }

  /// The first player who has both `player`'s role and their action in `x`, and so the same
  /// prospects.
  [[nodiscard]] Index first_twin(const Profile& x, Index player) const {
    Index twin = first_of_role(player);
    while (first_of_role(twin) != first_of_role(player) || x.compare(twin, x, player) != 0) ++twin;
    return twin;
  }

  /// The players, in groups of one role and one action in `x`, by their first members.
  [[nodiscard]] std::vector<std::vector<Index>> twins(const Profile& x) const;

  [[nodiscard]] Index players() const { return std::ssize(*sets_); }

  void require_player(Index player) const {
    detail::require(player >= 0 && player < players(), "there is no player ", player,
                    "; the players are numbered 0 to ", players() - 1);
  }

  [[nodiscard]] const ActionSet& actions(Index player) const {
    require_player(player);
    return (*sets_)[player];
  }

  /// The number of profiles, which may be past any integer type, or infinite.
  [[nodiscard]] double size() const {
    double count = 1;
    for (const ActionSet& set : *sets_) count *= set.count();
    return count;
  }

  /// The same, if those that differ only by swaps within a role count as one.
  [[nodiscard]] double distinct_size() const;

  /// The number of ways in which one player can leave a profile.
  [[nodiscard]] double deviation_count() const {
    double count = 0;
    for (const ActionSet& set : *sets_) count += set.count() - 1;
    return count;
  }

  /// The number of coordinates of all the players together.
  [[nodiscard]] Index dimension() const {
    Index count = 0;
    for (const ActionSet& set : *sets_) count += set.dimension();
    return count;
  }

  /// The profile with these action numbers.
  [[nodiscard]] Profile profile(std::vector<Index> indices) const;

  /// `x` with `player`'s action replaced.
  [[nodiscard]] Profile deviate(Profile x, Index player, Index action) const {
    x.set_action(player, actions(player).action(action));
    x.own().indices[player] = action;
    return x;
  }

  /// `x` with `player`'s action replaced by the one at `point`, which must be an action to within
  /// rounding.
  [[nodiscard]] Profile deviate_to(Profile x, Index player, const Eigen::VectorXd& point) const;

  /// The profile with these coordinates.
  [[nodiscard]] Profile profile_at(const std::vector<Eigen::VectorXd>& coordinates) const;

  /// `x` with `player`'s action replaced by their nearest to `point`.
  [[nodiscard]] Profile move_towards(Profile x, Index player, const Eigen::VectorXd& point) const;

  /// `x` with `player` doing what `model`, who has the same actions, does in `source`.
  [[nodiscard]] static Profile imitate(Profile x, Index player, const Profile& source,
                                       Index model) {
    x.own().actions[x.checked(player)] = source.data().actions[source.checked(model)];
    x.own().indices[player] = source.index(model);
    return x;
  }

  [[nodiscard]] Profile random_profile(Random& random) const;

  /// Throws unless `x` is a profile of this space.
  void require_member(const Profile& x) const;

 private:
  friend class Grid;

  struct Roles {
    std::vector<std::string> names;
    std::vector<Index> firsts;
  };

  [[nodiscard]] Profile blank() const {
    Profile x;
    x.own().indices.assign(players(), Profile::no_index);
    x.own().actions.resize(players());
    return x;
  }

  /// For a continuous action that is known to be in the set, and must keep every bit.
  static Profile place(Profile x, Index player, Eigen::VectorXd action) {
    x.set_action(player, std::move(action));
    return x;
  }

  void require_action(Index player, const Eigen::VectorXd& point) const;

  static void require_player_count(Index count) {
    detail::require(count >= 1, "there are ", count, " players; a game needs at least one");
    detail::require<TooLarge>(count <= max_players, "there are ", count, " players; the limit is ",
                              max_players);
  }

  void require_players(Index count) const {
    detail::require(count == players(), "the profile has ", count, " actions; it needs one for ",
                    "each of the ", players(), " players");
  }

  std::shared_ptr<const std::vector<ActionSet>> sets_;
  std::shared_ptr<const Roles> roles_;
  std::shared_ptr<const std::function<bool(const Profile&)>> allowed_;
  bool constant_sum_ = false;
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/space/profile_space.ipp>
#endif
