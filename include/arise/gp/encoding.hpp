#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/crowd.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// Turns profiles into the points that a kernel sees: by default the players' coordinates in order.
class Encoding {
 public:
  /// How one player's model sees the game.
  struct View {
    Index player = 0;
    /// A last coordinate says who bids more: it numbers the pattern of signs of x_player - x_j,
    /// over every rival j and every coordinate.
    bool ordered = false;
    /// The player's own action comes first, and then each role's other players as one crowd.
    bool by_role = false;
  };

  /// Patterns are numbered below this: 3 to the power of the most signs.
  static constexpr Index most_patterns = 81;

  explicit Encoding(const ProfileSpace& space, bool unit_scale = true)
      : Encoding{space, unit_scale, View{}} {}

  Encoding(ProfileSpace space, bool unit_scale, View view)
      : space_{std::move(space)}, unit_scale_{unit_scale}, view_{view} {
    if (view.by_role) groups_.push_back({view.player});
    for (Index first = 0; first < space_.players(); ++first) {
      std::vector<Index> group;
      for (Index i = first; i < space_.players(); ++i) {
        if (view.by_role ? space_.first_of_role(i) == first && i != view.player : i == first)
          group.push_back(i);
      }
      if (!group.empty()) groups_.push_back(std::move(group));
    }
    for (const std::vector<Index>& group : groups_) {
      const ActionSet& actions = space_.actions(group.front());
      first_column_.push_back(first_column_.back());
      for (const Block& block :
           group.size() == 1 ? std::vector{Block::of(actions)} : crowd_blocks(actions)) {
        blocks_.push_back(block);
        first_column_.back() += block.dimension;
      }
    }
  }

  /// Whether the players' actions can be compared, and make few enough patterns to learn.
  static bool can_order(const ProfileSpace& space) {
    constexpr Index most_signs = 4;
    const ActionSet& first = space.actions(0);
    for (Index i = 0; i < space.players(); ++i) {
      const ActionSet& other = space.actions(i);
      if (other.is_named() || other.dimension() != first.dimension()) return false;
      if ((other.lower() - first.upper()).minCoeff() >= 0 ||
          (first.lower() - other.upper()).minCoeff() >= 0)
        return false;
    }
    return space.players() > 1 && (space.players() - 1) * first.dimension() <= most_signs;
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] bool ordered() const { return view_.ordered; }
  [[nodiscard]] bool by_role() const { return view_.by_role; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] Index dimension() const { return first_column_.back() + (ordered() ? 1 : 0); }

  /// Unless `by_role`.
  [[nodiscard]] Index first_column(Index player) const { return first_column_[player]; }

  /// `player`'s part of the points, for actions given as rows.
  [[nodiscard]] Eigen::MatrixXd scaled(Index player, Eigen::MatrixXd actions) const {
    if (!unit_scale_) return actions;
    return space_.actions(player).to_unit(std::move(actions));
  }

  [[nodiscard]] Eigen::MatrixXd points(const std::vector<Profile>& profiles) const {
    std::vector<Eigen::MatrixXd> actions(space_.players());
    for (Index i = 0; i < space_.players(); ++i) {
      actions[i].resize(std::ssize(profiles), space_.actions(i).dimension());
      for (Index k = 0; k < std::ssize(profiles); ++k) actions[i].row(k) = profiles[k].action(i);
    }
    return encode(actions);
  }

  /// The points at positions first, ..., first + count - 1 of `grid`.
  [[nodiscard]] Eigen::MatrixXd points(const Grid& grid, Index first, Index count) const {
    std::vector<Eigen::MatrixXd> actions(space_.players());
    for (Index i = 0; i < space_.players(); ++i) actions[i] = grid.actions(i, first, count);
    return encode(actions);
  }

 private:
  /// 0, 1 or 2 as a is below, at or above b.
  static double order(double a, double b) {
    if (std::abs(a - b) <= 1e-14 * std::abs(a)) return 1;  // two grids may round one value apart
    return a > b ? 2 : 0;
  }

  [[nodiscard]] Eigen::MatrixXd encode(const std::vector<Eigen::MatrixXd>& actions) const {
    Eigen::MatrixXd out = filled_matrix(actions[0].rows(), dimension());
    for (Index g = 0; g < std::ssize(groups_); ++g) {
      const std::vector<Index>& group = groups_[g];
      const Eigen::MatrixXd part = group.size() == 1
                                       ? scaled(group[0], actions[group[0]])
                                       : crowd_features(space_.actions(group[0]), actions, group);
      out.middleCols(first_column_[g], part.cols()) = part;
      if (ordered() && group[0] != view_.player) extend_patterns(out, actions, group);
    }
    return out;
  }

  /// Appends base-3 digits for the rivals in `group`, sorted so that swapping two changes nothing.
  void extend_patterns(Eigen::MatrixXd& points, const std::vector<Eigen::MatrixXd>& actions,
                       const std::vector<Index>& group) const {
    const Eigen::MatrixXd& own = actions[view_.player];
    const double base = std::pow(3, own.cols());
    std::vector<double> codes(group.size());
    for (Index k = 0; k < points.rows(); ++k) {
      for (Index j = 0; j < std::ssize(group); ++j) {
        codes[j] = 0;
        for (Index c = 0; c < own.cols(); ++c)
          codes[j] = 3 * codes[j] + order(own(k, c), actions[group[j]](k, c));
      }
      if (codes.size() > 1) std::sort(codes.begin(), codes.end());
      double& pattern = points(k, dimension() - 1);
      for (const double code : codes) pattern = base * pattern + code;
    }
  }

  ProfileSpace space_;
  bool unit_scale_;
  View view_;
  /// The players behind each run of coordinates.
  std::vector<std::vector<Index>> groups_;
  std::vector<Block> blocks_;
  std::vector<Index> first_column_{0};
};

}  // namespace arise::detail
