#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// Turns profiles into the points that a kernel sees: the players' coordinates in order and, if
/// `ordered`, one more that holds the sign of x_0 - x_1.
class Encoding {
 public:
  Encoding(ProfileSpace space, bool unit_scale, bool ordered)
      : space_{std::move(space)}, unit_scale_{unit_scale}, ordered_{ordered} {
    for (Index i = 0; i < space_.players(); ++i) {
      first_column_.push_back(first_column_.back() + space_.actions(i).dimension());
    }
  }

  /// Whether "who bids more" has a meaning: two players with scalar actions in ranges that overlap.
  static bool can_order(const ProfileSpace& space) {
    if (space.players() != 2 || space.dimension() != 2) return false;
    const ActionSet& a = space.actions(0);
    const ActionSet& b = space.actions(1);
    return !a.is_named() && !b.is_named() && a.lower()[0] < b.upper()[0] &&
           b.lower()[0] < a.upper()[0];
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] bool ordered() const { return ordered_; }
  [[nodiscard]] Index dimension() const { return first_column_.back() + (ordered_ ? 1 : 0); }
  [[nodiscard]] Index first_column(Index player) const { return first_column_[player]; }

  /// `player`'s part of the points, for actions given as rows.
  [[nodiscard]] Eigen::MatrixXd scaled(Index player, Eigen::MatrixXd actions) const {
    return unit_scale_ ? space_.actions(player).to_unit(std::move(actions)) : actions;
  }

  [[nodiscard]] Eigen::MatrixXd points(const std::vector<Profile>& profiles) const {
    std::vector<Eigen::MatrixXd> actions;
    for (Index i = 0; i < space_.players(); ++i) {
      actions.emplace_back(std::ssize(profiles), space_.actions(i).dimension());
      for (Index k = 0; k < std::ssize(profiles); ++k) actions[i].row(k) = profiles[k].action(i);
    }
    return encode(actions);
  }

  /// The points at positions first, ..., first + count - 1 of `grid`.
  [[nodiscard]] Eigen::MatrixXd points(const Grid& grid, Index first, Index count) const {
    std::vector<Eigen::MatrixXd> actions;
    for (Index i = 0; i < space_.players(); ++i) actions.push_back(grid.actions(i, first, count));
    return encode(actions);
  }

  /// -1, 0 or 1.
  static double order(double a, double b) {
    if (std::abs(a - b) <= 1e-12 * std::abs(a)) return 0;  // two grids may round one value apart
    return a > b ? 1 : -1;
  }

 private:
  [[nodiscard]] Eigen::MatrixXd encode(const std::vector<Eigen::MatrixXd>& actions) const {
    Eigen::MatrixXd out(actions[0].rows(), dimension());
    for (Index i = 0; i < space_.players(); ++i) {
      out.middleCols(first_column_[i], actions[i].cols()) = scaled(i, actions[i]);
    }
    for (Index k = 0; ordered_ && k < out.rows(); ++k) {
      out(k, 2) = order(actions[0](k, 0), actions[1](k, 0));
    }
    return out;
  }

  ProfileSpace space_;
  bool unit_scale_;
  bool ordered_;
  std::vector<Index> first_column_{0};
};

}  // namespace arise::detail
