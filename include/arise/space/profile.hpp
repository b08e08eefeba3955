#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <ostream>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// One action for each player. It owns its data; `ProfileSpace::profile` makes one.
class Profile {
 public:
  /// The action number of a player whose actions are continuous.
  static constexpr Index no_index = -1;

  /// The profile of no players, which stands for "no answer".
  Profile() = default;

  [[nodiscard]] Index players() const { return std::ssize(data().indices); }
  [[nodiscard]] bool empty() const { return data().indices.empty(); }
  [[nodiscard]] const std::vector<Index>& indices() const { return data().indices; }

  /// The number of `player`'s action in their action set.
  [[nodiscard]] Index index(Index player) const { return data().indices[checked(player)]; }

  /// The coordinates of `player`'s action.
  [[nodiscard]] const Eigen::VectorXd& action(Index player) const {
    return *data().actions[checked(player)];
  }

  /// Whether `player` acts the same here and in `other`.
  [[nodiscard]] bool agrees(Index player, const Profile& other) const {
    return compare(player, other, player) == 0;
  }

  /// Below, at or above zero as `player`'s action comes before, equals or follows `rival`'s in
  /// `other`.
  [[nodiscard]] int compare(Index player, const Profile& other, Index rival) const {
    const Index own = data_->indices[player];
    if (own != other.data_->indices[rival]) return own < other.data_->indices[rival] ? -1 : 1;
    if (own != no_index) return 0;
    const Eigen::VectorXd& a = *data_->actions[player];
    const Eigen::VectorXd& b = *other.data_->actions[rival];
    for (Index c = 0; c < std::min(a.size(), b.size()); ++c) {
      if (a[c] != b[c]) return a[c] < b[c] ? -1 : 1;
    }
    return 0;
  }

  /// A generator that is unrelated to `random`, and to the one that any other profile makes of it.
  [[nodiscard]] Random stream(Random random) const {
    for (Index i = 0; i < players(); ++i)
      random = random.stream(data_->indices[i]).stream(*data_->actions[i]);
    return random;
  }

  friend bool operator==(const Profile& a, const Profile& b) { return a.compare(b) == 0; }
  friend bool operator<(const Profile& a, const Profile& b) { return a.compare(b) < 0; }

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

  [[nodiscard]] int compare(const Profile& other) const {
    if (data_ == other.data_) return 0;
    if (players() != other.players()) return players() < other.players() ? -1 : 1;
    int order = 0;
    for (Index i = 0; i < players() && order == 0; ++i) order = compare(i, other, i);
    return order;
  }

  [[nodiscard]] Index checked(Index player) const {
    detail::require(!empty(), "the profile is empty: no simulator call has succeeded");
    detail::require(player >= 0 && player < players(), "there is no player ", player,
                    "; the players are numbered 0 to ", players() - 1);
    return player;
  }

  /// Copies share this until one changes, since a search copies a profile for every deviation.
  struct Data {
    std::vector<Index> indices;
    std::vector<std::shared_ptr<const Eigen::VectorXd>> actions;
  };

  [[nodiscard]] const Data& data() const {
    static const Data none;
    return data_ ? *data_ : none;
  }

  Data& own() {
    if (data_.use_count() != 1) data_ = std::make_shared<Data>(data());
    return *data_;
  }

  void set_action(Index player, Eigen::VectorXd action) {
    own().actions[checked(player)] = std::make_shared<const Eigen::VectorXd>(std::move(action));
  }

  std::shared_ptr<Data> data_;
};

namespace detail {

/// The one player whose action differs, if there is just one.
inline std::optional<Index> deviator(const Profile& x, const Profile& y) {
  std::optional<Index> player;
  for (Index i = 0; i < x.players(); ++i) {
    if (x.agrees(i, y)) continue;
    if (player) return std::nullopt;
    player = i;
  }
  return player;
}

}  // namespace detail
}  // namespace arise
