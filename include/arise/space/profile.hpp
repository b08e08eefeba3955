#pragma once

#include <ostream>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// One action for each player. It owns its data; `ProfileSpace::profile` makes one.
class Profile {
 public:
  /// The profile of no players, which stands for "no answer".
  Profile() = default;

  [[nodiscard]] Index players() const { return std::ssize(indices_); }
  [[nodiscard]] bool empty() const { return indices_.empty(); }
  [[nodiscard]] const std::vector<Index>& indices() const { return indices_; }

  /// The number of `player`'s action in their action set.
  [[nodiscard]] Index index(Index player) const { return indices_[checked(player)]; }

  /// The coordinates of `player`'s action.
  [[nodiscard]] const Eigen::VectorXd& action(Index player) const {
    return actions_[checked(player)];
  }

  friend bool operator==(const Profile& a, const Profile& b) { return a.indices_ == b.indices_; }
  friend bool operator<(const Profile& a, const Profile& b) { return a.indices_ < b.indices_; }

  /// Prints the coordinates, as in `(0.5, [0, 1])`.
  friend std::ostream& operator<<(std::ostream& out, const Profile& profile) {
    out << '(';
    for (Index i = 0; i < profile.players(); ++i) {
      const Eigen::VectorXd& action = profile.action(i);
      out << (i > 0 ? ", " : "") << (action.size() > 1 ? "[" : "");
      for (Index c = 0; c < action.size(); ++c) out << (c > 0 ? ", " : "") << action[c];
      out << (action.size() > 1 ? "]" : "");
    }
    return out << ')';
  }

 private:
  friend class ProfileSpace;

  [[nodiscard]] Index checked(Index player) const {
    detail::require(!empty(), "the profile is empty: no simulator call has succeeded");
    detail::require(player >= 0 && player < players(), "there is no player ", player,
                    "; the players are numbered 0 to ", players() - 1);
    return player;
  }

  std::vector<Index> indices_;
  std::vector<Eigen::VectorXd> actions_;
};

}  // namespace arise
