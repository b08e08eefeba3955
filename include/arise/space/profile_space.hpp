#pragma once

#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/space/action_set.hpp>
#include <arise/space/profile.hpp>

namespace arise {

inline constexpr Index max_players = 1000;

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

  [[nodiscard]] Index players() const { return std::ssize(*sets_); }

  [[nodiscard]] const ActionSet& actions(Index player) const {
    detail::require(player >= 0 && player < players(), "there is no player ", player,
                    "; the players are numbered 0 to ", players() - 1);
    return (*sets_)[player];
  }

  /// The number of profiles, which may be past any integer type.
  [[nodiscard]] double size() const {
    double count = 1;
    for (const ActionSet& set : *sets_) count *= static_cast<double>(set.size());
    return count;
  }

  /// The number of coordinates of all the players together.
  [[nodiscard]] Index dimension() const {
    Index count = 0;
    for (const ActionSet& set : *sets_) count += set.dimension();
    return count;
  }

  /// The profile with these action numbers.
  [[nodiscard]] Profile profile(std::vector<Index> indices) const {
    require_players(std::ssize(indices));
    Profile x;
    x.actions_.reserve(indices.size());
    for (Index i = 0; i < players(); ++i) x.actions_.push_back(actions(i).action(indices[i]));
    x.indices_ = std::move(indices);
    return x;
  }

  /// `x` with `player`'s action replaced.
  [[nodiscard]] Profile deviate(Profile x, Index player, Index action) const {
    x.actions_[x.checked(player)] = actions(player).action(action);
    x.indices_[player] = action;
    return x;
  }

  [[nodiscard]] Profile random_profile(Random& random) const {
    std::vector<Index> indices(players());
    for (Index i = 0; i < players(); ++i) indices[i] = random.below(actions(i).size());
    return profile(std::move(indices));
  }

  /// Throws unless `x` is a profile of this space.
  void require_member(const Profile& x) const {
    require_players(x.players());
    for (Index i = 0; i < players(); ++i) {
      detail::require(x.action(i).size() == actions(i).dimension() &&
                          x.action(i) == actions(i).action(x.index(i)),
                      "player ", i, "'s action in the profile is not action ", x.index(i),
                      " of this space; the profile belongs to another game");
    }
  }

 private:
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
};

}  // namespace arise
