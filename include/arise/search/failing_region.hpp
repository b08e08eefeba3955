#pragma once

#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// The part of a space where the simulator seems not to work: the profiles nearer to one that
/// keeps failing than to any that has succeeded. Successes near its edge wear it away.
class FailingRegion {
 public:
  FailingRegion() = default;

  FailingRegion(const ProfileSpace& space, const std::vector<Profile>& failing,
                const std::vector<Profile>& working)
      : profiles_{failing} {
    const Encoding encoding{space};
    failing_ = encoding.points(failing);
    working_ = encoding.points(working);
    for (Index i = 0; i < space.players(); ++i) {
      named_.insert(named_.end(), space.actions(i).dimension(), space.actions(i).is_named());
    }
  }

  [[nodiscard]] const std::vector<Profile>& profiles() const { return profiles_; }
  [[nodiscard]] bool empty() const { return failing_.rows() == 0; }

  [[nodiscard]] Mask covers(const Grid& grid) const {
    Mask inside = Mask::Constant(grid.size(), false);
    if (empty()) return inside;
    const Encoding encoding{grid.space()};
    for_each_tile(grid.size(), Tuning::tile, [&](Index first, Index count) {
      inside.segment(first, count) = covers(encoding.points(grid, first, count));
    });
    return inside;
  }

  [[nodiscard]] Mask covers(const ProfileSpace& space, const std::vector<Profile>& profiles) const {
    if (empty()) return Mask::Constant(std::ssize(profiles), false);
    return covers(Encoding{space}.points(profiles));
  }

 private:
  struct Tuning {
    static constexpr double nearness = 0.9;  // under 1, so that a profile midway stays open
    static constexpr Index tile = 512;       // profiles whose coordinates stay in the cache
  };

  [[nodiscard]] Mask covers(const Eigen::MatrixXd& points) const {
    return nearest(points, failing_) <= Tuning::nearness * nearest(points, working_);
  }

  /// Each point's squared distance to the nearest of `others`. Named actions are 0 or 1 apart.
  [[nodiscard]] Eigen::ArrayXd nearest(const Eigen::MatrixXd& points,
                                       const Eigen::MatrixXd& others) const {
    Eigen::ArrayXd least = filled_array(points.rows(), infinity);
    Eigen::ArrayXd squared(points.rows());
    for (Index j = 0; j < others.rows(); ++j) {
      squared.setZero();
      for (Index c = 0; c < points.cols(); ++c) {
        const double stretch = named_[c] ? 1e30 : 1;
        const auto gap = points.col(c).array() - others(j, c);
        squared += (stretch * gap * gap).min(1.0);
      }
      least = least.min(squared);
    }
    return least;
  }

  std::vector<Profile> profiles_;
  Eigen::MatrixXd failing_;
  Eigen::MatrixXd working_;
  std::vector<bool> named_;
};

}  // namespace arise::detail
