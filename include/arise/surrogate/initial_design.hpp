#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/surrogate/encoding.hpp>

namespace arise {
namespace detail {

struct DesignTuning {
  static constexpr double fewest = 10;         // calls: a first fit needs about as many
  static constexpr double a_coordinate = 2;    // calls, for its slope and its length scale
  static constexpr Index most_actions = 3;     // in one role; each is a new site for the model
  static constexpr int attempts = 20;          // more designs gain little spread
  static constexpr Index most_compared = 200;  // a larger design is even enough as it is
};

/// `x` with the players of each role kept to the first `most` of their actions, shared out at
/// random. Each different action in a role is one more point for its model, and points are dear.
inline Profile with_few_actions(const ProfileSpace& space, Profile x, Index most, Random& random) {
  const Profile drawn = x;
  std::vector<std::vector<Index>> models(space.players());
  for (Index i = 0; i < space.players(); ++i) {
    std::vector<Index>& earlier = models[space.first_of_role(i)];
    if (std::ssize(earlier) < most) {
      earlier.push_back(i);
    } else {
      x = ProfileSpace::imitate(std::move(x), i, drawn, earlier[random.below(most)]);
    }
  }
  return x;
}

/// Cuts each player's list, or each continuous coordinate, into `count` runs and takes one value
/// from each, in a random order.
inline std::vector<Profile> latin_design(const ProfileSpace& space, Index count, Random& random) {
  Random unused{0};
  std::vector<Profile> design(count, space.random_profile(unused));
  for (Index i = 0; i < space.players(); ++i) {
    const ActionSet& actions = space.actions(i);
    if (actions.is_finite()) {
      const std::vector<Index> runs = random.permutation(count);
      for (Index k = 0; k < count; ++k) {
        design[k] =
            space.deviate(std::move(design[k]), i,
                          (runs[k] * actions.size() + random.below(actions.size())) / count);
      }
      continue;
    }
    Eigen::MatrixXd cube(actions.dimension(), count);
    for (Index c = 0; c < cube.rows(); ++c) {
      const std::vector<Index> runs = random.permutation(count);
      for (Index k = 0; k < count; ++k)
        cube(c, k) = (static_cast<double>(runs[k]) + random.uniform()) / static_cast<double>(count);
    }
    for (Index k = 0; k < count; ++k)
      design[k] = space.move_towards(std::move(design[k]), i, actions.from_cube(cube.col(k)));
  }
  for (Profile& x : design)
    x = with_few_actions(space, std::move(x), DesignTuning::most_actions, random);
  return design;
}

/// Σ 1 / distance⁴ over the pairs of points: low where no two are close.
inline double crowding(const Eigen::MatrixXd& points) {
  double total = 0;
  for (Index a = 0; a < points.rows(); ++a) {
    for (Index b = 0; b < a; ++b) {
      double squared = 1e-6;
      for (Index c = 0; c < points.cols(); ++c) squared += std::pow(points(a, c) - points(b, c), 2);
      total += 1 / (squared * squared);
    }
  }
  return total;
}

inline int usual_design_size(const ProfileSpace& space) {
  double coordinates = 0;
  for (Index i = 0; i < space.players(); ++i) {
    if (space.first_of_role(i) == i)
      coordinates += static_cast<double>(space.actions(i).dimension());
  }
  return static_cast<int>(
      std::min(space.distinct_size(),
               std::max(DesignTuning::fewest, DesignTuning::a_coordinate * coordinates)));
}

}  // namespace detail

/// `count` well-spread profiles: the least crowded of several Latin designs.
inline std::vector<Profile> initial_design(const ProfileSpace& space, Index count, Random random) {
  std::vector<Profile> best = detail::latin_design(space, count, random);
  if (count > detail::DesignTuning::most_compared) return best;
  const detail::Encoding encoding{space};
  double least_crowding = detail::crowding(encoding.points(best));
  for (int attempt = 0; attempt < detail::DesignTuning::attempts; ++attempt) {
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
