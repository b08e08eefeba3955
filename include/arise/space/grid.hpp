#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/space/action_set.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/space/sampling.hpp>

namespace arise {

/// The most utilities, profiles times players, that are ever enumerated: about 2 GB of work space.
inline constexpr double max_enumerated_utilities = 4e7;

[[nodiscard]] inline bool is_enumerable(const ProfileSpace& space) {
  return space.size() * static_cast<double>(space.players()) <= max_enumerated_utilities;
}

inline void require_enumerable(const ProfileSpace& space) {
  detail::require(std::isfinite(space.deviation_count()),
                  "a player's actions are continuous, and cannot be enumerated. Use the default "
                  "rule, or list the actions");
  const auto limit = static_cast<Index>(max_enumerated_utilities) / space.players();
  detail::require<TooLarge>(
      is_enumerable(space), "the game has ", space.size(), " profiles; enumeration takes at most ",
      limit, " for ", space.players(),
      " players. Use the default rule, which needs no enumeration, or coarser action sets");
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
    /// Its actions are a sample of the player's, and begin with the one in `base`.
    bool is_sample = false;

    [[nodiscard]] Index step_at(Index position) const { return position / stride % actions.size(); }
  };

  /// Every profile of `space`. Throws `TooLarge` unless it `is_enumerable`.
  explicit Grid(ProfileSpace space) : space_{std::move(space)}, whole_{true} {
    require_enumerable(space_);
    base_ = space_.profile(std::vector<Index>(space_.players(), 0));
    size_ = static_cast<Index>(space_.size());
    Index stride = size_;
    for (Index i = 0; i < space_.players(); ++i) {
      stride /= space_.actions(i).size();
      axes_.push_back({i, space_.actions(i), stride});
    }
    if (space_.is_constrained()) feasible_ = std::make_shared<const Mask>(feasible());
  }

  /// The profiles that `player` can reach from `through`, in the order of their actions. A
  /// continuous player's are sampled.
  static Grid line(const ProfileSpace& space, Profile through, Index player) {
    const ActionSet& actions = space.actions(player);
    if (actions.is_finite()) return Grid{space, std::move(through), Axis{player, actions, 1}};
    return sampled_line(space, std::move(through), player);
  }

  /// The same, but of any dense set only their own action, the set's `cover`, and steps of every
  /// size.
  static Grid sampled_line(const ProfileSpace& space, Profile through, Index player) {
    const ActionSet& actions = space.actions(player);
    if (!actions.is_dense()) return Grid{space, std::move(through), Axis{player, actions, 1}};
    const Eigen::MatrixXd others =
        detail::stacked(cover(actions), steps_around(actions, through.action(player)));
    return line(space, std::move(through), player, others);
  }

  /// For a dense set: the player's own action, and then the rows of `others`.
  static Grid line(const ProfileSpace& space, Profile through, Index player,
                   const Eigen::MatrixXd& others) {
    const ActionSet actions{detail::stacked(through.action(player).transpose(), others)};
    return Grid{space, std::move(through), Axis{player, actions, 1, true}};
  }

  /// This line's actions, taken by a twin of its player.
  [[nodiscard]] Grid for_twin(Index twin) const {
    return Grid{space_, base_, Axis{twin, axes_.front().actions, 1, axes_.front().is_sample}};
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] bool is_whole() const { return whole_; }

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
      const Index step = axis.step_at(position);
      if (x.index(axis.player) == Profile::no_index) {
        x = ProfileSpace::place(std::move(x), axis.player, axis.actions.action(step));
      } else {
        x = space_.deviate(std::move(x), axis.player, number(axis, step));
      }
    }
    return x;
  }

  /// That of the listed action at this step of `axis`.
  [[nodiscard]] Index number(const Axis& axis, Index step) const {
    return axis.is_sample ? space_.actions(axis.player).nearest_index(axis.actions.action(step))
                          : step;
  }

  /// Flags the profiles that the space allows.
  [[nodiscard]] Mask feasible() const {
    if (feasible_) return *feasible_;
    Mask flags = Mask::Constant(size_, true);
    for (Index k = 0; space_.is_constrained() && k < size_; ++k)
      flags[k] = space_.is_feasible(profile(k));
    return flags;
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

  /// A sampled line knows the position of its own action only.
  [[nodiscard]] bool contains(const Profile& x) const {
    for (Index i = 0; i < space_.players(); ++i) {
      if (!x.agrees(i, base_) && (axis(i) == nullptr || axis(i)->is_sample)) return false;
    }
    return true;
  }

  /// The position of `x`, which the grid must contain.
  [[nodiscard]] Index position(const Profile& x) const {
    Index position = 0;
    for (const Axis& axis : axes_)
      position += axis.is_sample ? 0 : x.index(axis.player) * axis.stride;
    return position;
  }

 private:
  Grid(ProfileSpace space, Profile base, const Axis& axis)
      : space_{std::move(space)}, base_{std::move(base)}, axes_{axis}, size_{axis.actions.size()} {}

  ProfileSpace space_;
  Profile base_;
  std::vector<Axis> axes_;
  std::shared_ptr<const Mask> feasible_;
  Index size_ = 1;
  bool whole_ = false;
};

}  // namespace arise
