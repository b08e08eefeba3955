#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// Past this many named actions, a crowd's features are a random projection of their shares.
inline constexpr Index most_crowd_shares = 64;

inline std::vector<Block> crowd_blocks(const ActionSet& actions) {
  if (actions.is_named())
    return {{Block::Kind::features, std::min(actions.size(), most_crowd_shares)}};
  const Index d = actions.dimension();
  return {{Block::Kind::numbers, d}, {Block::Kind::features, d * (d + 1) / 2}};
}

/// The mean and covariance of numeric actions, one a row, with these shares.
inline Eigen::VectorXd crowd_moments(const ActionSet& set, const Eigen::MatrixXd& actions,
                                     const Eigen::VectorXd& shares) {
  Eigen::MatrixXd unit = set.to_unit(actions);
  const Index d = set.dimension();
  Eigen::VectorXd out = filled_vector(d + d * (d + 1) / 2);
  for (Index c = 0, next = d; c < d; ++c) {
    for (Index k = 0; k < unit.rows(); ++k) out[c] += shares[k] * unit(k, c);
    for (Index k = 0; k < unit.rows(); ++k) unit(k, c) -= out[c];
    for (Index e = 0; e <= c; ++e, ++next) {
      // A variance on the unit interval is at most 1/4.
      for (Index k = 0; k < unit.rows(); ++k) out[next] += 4 * shares[k] * unit(k, c) * unit(k, e);
    }
  }
  return out;
}

/// Several players of one role, in features that ignore their order: the share of each named
/// action, or the moments of numeric ones.
inline Eigen::VectorXd crowd_features(const ActionSet& set, const Eigen::VectorXd& shares) {
  if (!set.is_named()) return crowd_moments(set, set.rows(), shares);
  if (set.size() <= most_crowd_shares) return shares;
  Eigen::VectorXd projected = filled_vector(most_crowd_shares);
  for (Index a = 0; a < set.size(); ++a) {
    if (shares[a] != 0) projected += shares[a] * Random(a).normals(most_crowd_shares).normalized();
  }
  return projected;
}

/// Equal crowds get equal bits, so that they count as repeats.
inline Eigen::VectorXd crowd_features(const ActionSet& set, const Profile& x,
                                      std::vector<Index> crowd) {
  constexpr double most_counted = 200;
  const auto size = static_cast<double>(crowd.size());
  if (set.is_named() || set.count() <= most_counted) {
    Eigen::VectorXd counts = filled_vector(set.size());
    for (const Index i : crowd) ++counts[x.indices()[i]];
    return crowd_features(set, counts / size);
  }
  std::sort(crowd.begin(), crowd.end(), [&](Index a, Index b) { return x.compare(a, x, b) < 0; });
  Eigen::MatrixXd actions(std::ssize(crowd), set.dimension());
  for (Index k = 0; k < actions.rows(); ++k) actions.row(k) = x.action(crowd[k]);
  return crowd_moments(set, actions, filled_vector(actions.rows(), 1 / size));
}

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
    for (const std::vector<Index>& group : groups(view.player)) {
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
  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] Index dimension() const { return first_column_.back() + (view_.ordered ? 1 : 0); }

  /// Unless `by_role`.
  [[nodiscard]] Index first_column(Index player) const { return first_column_[player]; }

  /// `player`'s part of the points, for actions given as rows.
  [[nodiscard]] Eigen::MatrixXd scaled(Index player, Eigen::MatrixXd actions) const {
    if (!unit_scale_) return actions;
    return space_.actions(player).to_unit(std::move(actions));
  }

  /// As `viewer` sees them, who must share this model. That only matters `by_role`.
  [[nodiscard]] Eigen::MatrixXd points(const std::vector<Profile>& profiles,
                                       Index viewer = 0) const {
    Eigen::MatrixXd out = filled_matrix(std::ssize(profiles), dimension());
    const auto actions_of = [&](Index i) {
      Eigen::MatrixXd rows(out.rows(), space_.actions(i).dimension());
      for (Index k = 0; k < out.rows(); ++k) rows.row(k) = profiles[k].action(i);
      return rows;
    };
    viewer = view_.by_role && space_.first_of_role(viewer) == view_.player ? viewer : view_.player;
    const std::vector<std::vector<Index>> all = groups(viewer);
    for (Index g = 0; g < std::ssize(all); ++g) {
      const std::vector<Index>& group = all[g];
      auto part = out.middleCols(first_column_[g], first_column_[g + 1] - first_column_[g]);
      if (group.size() == 1) part = scaled(group[0], actions_of(group[0]));
      for (Index k = 0; group.size() > 1 && k < out.rows(); ++k)
        part.row(k) = crowd_features(space_.actions(group[0]), profiles[k], group);
      if (!view_.ordered || group[0] == viewer) continue;
      std::vector<Eigen::MatrixXd> rivals(group.size());
      std::transform(group.begin(), group.end(), rivals.begin(), actions_of);
      extend_patterns(out, actions_of(viewer), rivals);
    }
    return out;
  }

  /// The points at positions first, ..., first + count - 1 of `grid`.
  [[nodiscard]] Eigen::MatrixXd points(const Grid& grid, Index first, Index count,
                                       Index viewer = 0) const {
    Eigen::MatrixXd out = filled_matrix(count, dimension());
    if (!view_.by_role) {
      for (Index i = 0; i < space_.players(); ++i) {
        const Eigen::MatrixXd actions = grid.actions(i, first, count);
        out.middleCols(first_column_[i], actions.cols()) = scaled(i, actions);
        if (view_.ordered && i != view_.player)
          extend_patterns(out, grid.actions(view_.player, first, count), {actions});
      }
    } else if (!view_.ordered && grid.axes().size() == 1 && grid.axis(viewer) != nullptr) {
      out.rowwise() = points({grid.base()}, viewer).row(0);  // the crowd stands still
      out.leftCols(first_column_[1]) = scaled(viewer, grid.actions(viewer, first, count));
    } else {
      std::vector<Profile> profiles(count);
      for (Index k = 0; k < count; ++k) profiles[k] = grid.profile(first + k);
      out = points(profiles, viewer);
    }
    return out;
  }

  /// `by_role`, for each column of the others' counts in turn, and each of the viewer's actions.
  [[nodiscard]] Eigen::MatrixXd points(const Crowd& crowd, const Eigen::MatrixXd& counts) const {
    const Eigen::MatrixXd own = scaled(view_.player, space_.actions(view_.player).rows());
    Eigen::MatrixXd out(own.rows() * counts.cols(), dimension());
    for (Index s = 0; s < counts.cols(); ++s) {
      out.block(s * own.rows(), 0, own.rows(), own.cols()) = own;
      Index column = own.cols();
      for (const Crowd::Role& role : crowd.roles()) {
        const Index others = crowd.others(role, view_.player);
        if (others == 0) continue;
        const ActionSet& set = space_.actions(role.first());
        const Eigen::VectorXd shares =
            counts.col(s).segment(role.offset, role.actions) / static_cast<double>(others);
        Eigen::VectorXd part;
        if (others > 1) part = crowd_features(set, shares);
        if (others == 1) part = scaled(role.first(), as_row(set.action(argmax(shares)))).row(0);
        for (const double value : part)
          out.col(column++).segment(s * own.rows(), own.rows()).setConstant(value);
      }
    }
    return out;
  }

 private:
  /// 0, 1 or 2 as a is below, at or above b.
  static double order(double a, double b) {
    if (std::abs(a - b) <= 1e-14 * std::abs(a)) return 1;  // two grids may round one value apart
    return a > b ? 2 : 0;
  }

  /// The players behind each run of coordinates.
  [[nodiscard]] std::vector<std::vector<Index>> groups(Index viewer) const {
    std::vector<std::vector<Index>> all(space_.players() + 1);
    for (Index i = 0; i < space_.players(); ++i) {
      const Index by_role = i == viewer ? 0 : space_.first_of_role(i) + 1;
      all[view_.by_role ? by_role : i].push_back(i);
    }
    std::erase(all, std::vector<Index>{});
    return all;
  }

  /// Appends base-3 digits for one group of rivals, sorted so that swapping two changes nothing.
  static void extend_patterns(Eigen::MatrixXd& points, const Eigen::MatrixXd& own,
                              const std::vector<Eigen::MatrixXd>& rivals) {
    const double base = std::pow(3, own.cols());
    std::vector<double> codes(rivals.size());
    for (Index k = 0; k < points.rows(); ++k) {
      for (Index j = 0; j < std::ssize(rivals); ++j) {
        codes[j] = 0;
        for (Index c = 0; c < own.cols(); ++c)
          codes[j] = 3 * codes[j] + order(own(k, c), rivals[j](k, c));
      }
      if (codes.size() > 1) std::sort(codes.begin(), codes.end());
      double& pattern = points(k, points.cols() - 1);
      for (const double code : codes) pattern = base * pattern + code;
    }
  }

  ProfileSpace space_;
  bool unit_scale_;
  View view_;
  std::vector<Block> blocks_;
  std::vector<Index> first_column_{0};
};

}  // namespace arise::detail
