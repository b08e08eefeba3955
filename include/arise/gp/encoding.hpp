#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// Turns profiles into the points that a kernel sees: the players' coordinates in order and, for a
/// `bidder`, one more that says who bids more: it numbers the pattern of signs of x_bidder - x_j,
/// over every other player j and every coordinate.
class Encoding {
 public:
  explicit Encoding(ProfileSpace space, bool unit_scale = true, std::optional<Index> bidder = {})
      : space_{std::move(space)}, unit_scale_{unit_scale}, bidder_{bidder} {
    for (Index i = 0; i < space_.players(); ++i) {
      first_column_.push_back(first_column_.back() + space_.actions(i).dimension());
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
  [[nodiscard]] bool ordered() const { return bidder_.has_value(); }
  [[nodiscard]] Index dimension() const { return first_column_.back() + (ordered() ? 1 : 0); }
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
    Eigen::MatrixXd out = Eigen::MatrixXd::Zero(actions[0].rows(), dimension());
    const Index last = dimension() - 1;
    for (Index i = 0; i < space_.players(); ++i) {
      out.middleCols(first_column_[i], actions[i].cols()) = scaled(i, actions[i]);
      for (Index c = 0; bidder_ && i != *bidder_ && c < actions[i].cols(); ++c) {
        for (Index k = 0; k < out.rows(); ++k) {
          out(k, last) = 3 * out(k, last) + order(actions[*bidder_](k, c), actions[i](k, c));
        }
      }
    }
    return out;
  }

  ProfileSpace space_;
  bool unit_scale_;
  std::optional<Index> bidder_;
  std::vector<Index> first_column_{0};
};

}  // namespace arise::detail
