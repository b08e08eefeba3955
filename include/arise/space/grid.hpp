#pragma once

#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/space/action_set.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// The most utilities, profiles times players, that are ever enumerated: about 2 GB of work space.
inline constexpr double max_enumerated_utilities = 4e7;

[[nodiscard]] inline bool is_enumerable(const ProfileSpace& space) {
  return space.size() * static_cast<double>(space.players()) <= max_enumerated_utilities;
}

inline void require_enumerable(const ProfileSpace& space) {
  const auto limit = static_cast<Index>(max_enumerated_utilities) / space.players();
  detail::require<TooLarge>(is_enumerable(space), "the game has ", space.size(),
                            " profiles; enumeration takes at most ", limit, " for ",
                            space.players(), " players. Use coarser action sets");
}

/// Numbers the profiles of a whole space, or of one line through it, so that values over them fit
/// in one array. The last player's action changes fastest.
class Grid {
 public:
  /// A player whose action varies over the grid.
  struct Axis {
    Index player;
    ActionSet actions;
    /// The distance between two positions that differ by one step along this axis.
    Index stride;

    [[nodiscard]] Index step_at(Index position) const { return position / stride % actions.size(); }
  };

  /// Every profile of `space`. Throws `TooLarge` unless it `is_enumerable`.
  explicit Grid(ProfileSpace space)
      : space_{std::move(space)}, base_{space_.profile(std::vector<Index>(space_.players(), 0))} {
    require_enumerable(space_);
    size_ = static_cast<Index>(space_.size());
    Index stride = size_;
    for (Index i = 0; i < space_.players(); ++i) {
      stride /= space_.actions(i).size();
      axes_.push_back({i, space_.actions(i), stride});
    }
  }

  /// The profiles that `player` can reach from `through`, in the order of their actions.
  static Grid line(const ProfileSpace& space, Profile through, Index player) {
    return Grid{space, std::move(through), Axis{player, space.actions(player), 1}};
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] bool is_whole() const { return std::ssize(axes_) == space_.players(); }

  /// Holds the actions of the players who have no axis.
  [[nodiscard]] const Profile& base() const { return base_; }

  /// The axis of `player`, or null if their action is fixed.
  [[nodiscard]] const Axis* axis(Index player) const {
    for (const Axis& axis : axes_) {
      if (axis.player == player) return &axis;
    }
    return nullptr;
  }

  [[nodiscard]] Profile profile(Index position) const {
    detail::require(position >= 0 && position < size_, "there is no position ", position,
                    " in a grid of ", size_, " profiles");
    Profile x = base_;
    for (const Axis& axis : axes_) {
      x = space_.deviate(std::move(x), axis.player, axis.step_at(position));
    }
    return x;
  }

  /// `player`'s actions at positions first, ..., first + count - 1, one a row.
  [[nodiscard]] Eigen::MatrixXd actions(Index player, Index first, Index count) const {
    const Eigen::VectorXd& fixed = base_.action(player);
    const Axis* const along = axis(player);
    Eigen::MatrixXd rows(count, fixed.size());
    for (Index c = 0; c < fixed.size(); ++c) {
      for (Index k = 0; k < count; ++k) {
        rows(k, c) =
            along != nullptr ? along->actions.rows()(along->step_at(first + k), c) : fixed[c];
      }
    }
    return rows;
  }

  [[nodiscard]] bool contains(const Profile& x) const {
    for (Index i = 0; i < space_.players(); ++i) {
      if (x.index(i) != base_.index(i) && axis(i) == nullptr) return false;
    }
    return true;
  }

  /// The position of `x`, which the grid must contain.
  [[nodiscard]] Index position(const Profile& x) const {
    Index position = 0;
    for (const Axis& axis : axes_) position += x.index(axis.player) * axis.stride;
    return position;
  }

 private:
  Grid(ProfileSpace space, Profile base, const Axis& axis)
      : space_{std::move(space)}, base_{std::move(base)}, axes_{axis}, size_{axis.actions.size()} {}

  ProfileSpace space_;
  Profile base_;
  std::vector<Axis> axes_;
  Index size_ = 1;
};

}  // namespace arise
