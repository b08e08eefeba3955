#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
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
  };

  /// Gives the points in place of the coordinates. The viewer's own action must come first.
  using Features =
      std::function<Eigen::MatrixXd(const Encoding&, const std::vector<Profile>&, Index viewer)>;

  /// Patterns are numbered below this: 3 to the power of the most signs.
  static constexpr Index most_patterns = 81;

  explicit Encoding(const ProfileSpace& space, bool unit_scale = true)
      : Encoding{space, unit_scale, View{}} {}

  /// Without `features`, there is a block for each player.
  Encoding(ProfileSpace space, bool unit_scale, View view, std::vector<Block> blocks = {},
           Features features = {})
      : space_{std::move(space)},
        unit_scale_{unit_scale},
        view_{view},
        blocks_{std::move(blocks)},
        features_{std::move(features)} {
    for (Index i = 0; i < space_.players() && !features_; ++i)
      blocks_.push_back(Block::of(space_.actions(i)));
    for (const Block& block : blocks_)
      first_column_.push_back(first_column_.back() + block.dimension);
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

  [[nodiscard]] bool has_features() const { return static_cast<bool>(features_); }
  [[nodiscard]] Index first_column(Index block) const { return first_column_[block]; }

  /// `player`'s part of the points, for actions given as rows.
  [[nodiscard]] Eigen::MatrixXd scaled(Index player, Eigen::MatrixXd actions) const {
    if (!unit_scale_) return actions;
    return space_.actions(player).to_unit(std::move(actions));
  }

  /// As `viewer` sees them, who must share this model. That only matters with `Features`.
  [[nodiscard]] Eigen::MatrixXd points(const std::vector<Profile>& profiles,
                                       Index viewer = 0) const {
    if (features_) return features_(*this, profiles, viewer);
    return coordinates(std::ssize(profiles), [&](Index i) { return actions_in(profiles, i); });
  }

  /// The points at positions first, ..., first + count - 1 of `grid`.
  [[nodiscard]] Eigen::MatrixXd points(const Grid& grid, Index first, Index count,
                                       Index viewer = 0) const {
    if (!features_)
      return coordinates(count, [&](Index i) { return grid.actions(i, first, count); });
    if (!view_.ordered && grid.axes().size() == 1 && grid.axis(viewer) != nullptr) {
      // Only the viewer's own action changes.
      const Eigen::MatrixXd base = points({grid.base()}, viewer);
      const Eigen::MatrixXd own = scaled(viewer, grid.actions(viewer, first, count));
      Eigen::MatrixXd out(count, dimension());
      for (Index c = 0; c < out.cols(); ++c) fill(out.data() + c * count, base(c), count);
      std::copy_n(own.data(), own.size(), out.data());
      return out;
    }
    std::vector<Profile> profiles(count);
    for (Index k = 0; k < count; ++k) profiles[k] = grid.profile(first + k);
    return points(profiles, viewer);
  }

  /// `player`'s actions in these profiles, one a row.
  [[nodiscard]] Eigen::MatrixXd actions_in(const std::vector<Profile>& profiles,
                                           Index player) const {
    Eigen::MatrixXd rows(std::ssize(profiles), space_.actions(player).dimension());
    for (Index k = 0; k < rows.rows(); ++k) {
      for (Index c = 0; c < rows.cols(); ++c) rows(k, c) = profiles[k].action(player)[c];
    }
    return rows;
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

 private:
  /// 0, 1 or 2 as a is below, at or above b.
  static double order(double a, double b) {
    if (std::abs(a - b) <= 1e-14 * std::abs(a)) return 1;  // two grids may round one value apart
    return a > b ? 2 : 0;
  }

  [[nodiscard]] Eigen::MatrixXd coordinates(
      Index count, const std::function<Eigen::MatrixXd(Index)>& actions_of) const {
    Eigen::MatrixXd out = filled_matrix(count, dimension());
    for (Index i = 0; i < space_.players(); ++i) {
      const Eigen::MatrixXd actions = actions_of(i);
      std::copy_n(scaled(i, actions).data(), actions.size(), out.data() + count * first_column_[i]);
      if (view_.ordered && i != view_.player)
        extend_patterns(out, actions_of(view_.player), {actions});
    }
    return out;
  }

  ProfileSpace space_;
  bool unit_scale_;
  View view_;
  std::vector<Block> blocks_;
  Features features_;
  std::vector<Index> first_column_{0};
};

/// Profiles as the kernel sees them, with their action numbers for table look-ups.
struct Sites {
  Eigen::MatrixXd points{};
  /// Site j's action numbers are indices[j·players + i]. An encoding with features has no use for
  /// them.
  std::vector<std::int32_t> indices{};

  [[nodiscard]] Index size() const { return points.rows(); }

  [[nodiscard]] Sites with(const Encoding& encoding, const std::vector<Profile>& profiles,
                           Index viewer) const {
    Sites out = *this;
    out.points = size() > 0 ? stacked(points, encoding.points(profiles, viewer))
                            : encoding.points(profiles, viewer);
    for (const Profile& x : profiles) out.index(encoding, x);
    return out;
  }

  /// Adds the action numbers of the next site.
  void index(const Encoding& encoding, const Profile& x) {
    if (encoding.has_features()) return;
    indices.reserve(points.rows() * x.players());
    indices.insert(indices.end(), x.indices().begin(), x.indices().end());
  }
};

}  // namespace arise::detail
