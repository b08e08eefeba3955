#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {
namespace detail {

/// Cuts each player's actions into `count` runs and takes one from each, in a random order.
inline std::vector<Profile> latin_design(const ProfileSpace& space, Index count, Random& random) {
  std::vector<std::vector<Index>> indices(count, std::vector<Index>(space.players()));
  for (Index i = 0; i < space.players(); ++i) {
    const Index actions = space.actions(i).size();
    const std::vector<Index> runs = random.permutation(count);
    for (Index k = 0; k < count; ++k) {
      indices[k][i] = (runs[k] * actions + random.below(actions)) / count;
    }
  }
  std::vector<Profile> design;
  design.reserve(count);
  for (std::vector<Index>& each : indices) design.push_back(space.profile(std::move(each)));
  return design;
}

/// Σ 1 / distance⁴ over the pairs of points: low where no two are close.
inline double crowding(const Eigen::MatrixXd& points) {
  double total = 0;
  for (Index a = 0; a < points.rows(); ++a) {
    for (Index b = 0; b < a; ++b) {
      const double squared = (points.row(a) - points.row(b)).squaredNorm() + 1e-6;
      total += 1 / (squared * squared);
    }
  }
  return total;
}

}  // namespace detail

inline int usual_design_size(const ProfileSpace& space) {
  return static_cast<int>(std::min(space.size(), std::max(10.0, 2.0 * space.dimension())));
}

/// `count` well-spread profiles: the least crowded of several Latin designs.
inline std::vector<Profile> initial_design(const ProfileSpace& space, Index count, Random random) {
  std::vector<Profile> best = detail::latin_design(space, count, random);
  constexpr Index most_compared = 200;  // a larger design is even enough as it is
  if (count > most_compared) return best;
  const detail::Encoding encoding{space};
  double least_crowding = detail::crowding(encoding.points(best));
  for (int attempt = 0; attempt < 20; ++attempt) {
    std::vector<Profile> design = detail::latin_design(space, count, random);
    const double crowding = detail::crowding(encoding.points(design));
    if (crowding < least_crowding) {
      least_crowding = crowding;
      best = std::move(design);
    }
  }
  return best;
}

}  // namespace arise
