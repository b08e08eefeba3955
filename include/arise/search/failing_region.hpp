#pragma once

#include <vector>

#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>
#include <arise/model/exclusion.hpp>
#include <arise/space/grid.hpp>
#include <arise/surrogate/encoding.hpp>

namespace arise::detail {

/// The part of a space where the simulator seems not to work, or that the space does not allow.
class FailingRegion {
 public:
  FailingRegion(const ProfileSpace& space, const std::vector<Profile>& failing,
                const std::vector<Profile>& working)
      : profiles_{failing} {
    const Encoding encoding{space};
    learnt_ = {encoding, encoding.points(failing), std::vector<double>(failing.size()),
               encoding.points(working)};
  }

  [[nodiscard]] const std::vector<Profile>& profiles() const { return profiles_; }

  [[nodiscard]] Mask covers(const Grid& grid) const {
    constexpr Index tile = 512;  // profiles whose coordinates stay in the cache
    Mask inside = !grid.feasible();
    if (learnt_.empty()) return inside;
    const Encoding encoding{grid.space()};
    for_each_tile(grid.size(), tile, [&](Index first, Index count) {
      const Eigen::ArrayXd levels = learnt_.levels(encoding.points(grid, first, count));
      for (Index k = 0; k < count; ++k)
        inside[first + k] = inside[first + k] || levels[k] < infinity;
    });
    return inside;
  }

  [[nodiscard]] Mask covers(const ProfileSpace& space, const std::vector<Profile>& profiles) const {
    Mask inside = Mask::Constant(std::ssize(profiles), false);
    if (!learnt_.empty()) inside = learnt_.levels(Encoding{space}.points(profiles)) < infinity;
    for (Index k = 0; k < inside.size(); ++k)
      inside[k] = inside[k] || !space.is_feasible(profiles[k]);
    return inside;
  }

 private:
  std::vector<Profile> profiles_;
  Exclusion learnt_;
};

}  // namespace arise::detail
