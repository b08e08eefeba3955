#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/sampling.hpp>

namespace arise {

using LineFunction = std::function<Eigen::ArrayXd(const Grid&)>;

struct LineMaximum {
  Profile profile;
  double value;
};

namespace detail {

/// The way in which `function` rises fastest from `player`'s action in `x`, by short steps along
/// each coordinate. Its greatest part is 1.
inline Eigen::VectorXd steepest_way(const ProfileSpace& space, const Profile& x, Index player,
                                    const LineFunction& function) {
  constexpr double reach = 1e-5;
  const Index size = x.action(player).size();
  if (size == 1) return filled_vector(1, 1);
  Eigen::MatrixXd probes(2 * size, size);
  for (Index c = 0; c < size; ++c) {
    Eigen::VectorXd step = filled_vector(size);
    step[c] = reach;
    step_both_ways(probes, 2 * c, space.actions(player), x.action(player), step);
  }
  const Eigen::ArrayXd values = function(Grid::line(space, x, player, probes));
  Eigen::VectorXd way(size);
  double most = 1e-300;
  for (Index c = 0; c < size; ++c) {
    const double down = values[2 * c + 1];
    const double up = values[2 * c + 2];
    // A coordinate at its peak, or at an edge that holds it, stays.
    way[c] = std::copysign(std::max({down, up, values[0]}) - values[0], up > down ? 1 : -1);
    most = std::max(most, std::abs(way[c]));
  }
  return way / most;
}

}  // namespace detail

/// The greatest of `values` on `line`. If that is sampled, the search climbs on from there by steps
/// of every size, until they gain less than a thousandth of what moving has gained so far.
inline LineMaximum line_maximum(const Grid& line, const Eigen::ArrayXd& values,
                                const LineFunction& function) {
  const auto top = [](const Eigen::ArrayXd& each) -> Index {
    return std::max_element(each.begin(), each.end()) - each.begin();
  };
  LineMaximum best{line.profile(top(values)), values[top(values)]};
  const Index player = line.axes().front().player;
  const ActionSet& actions = line.space().actions(player);
  for (Index step = 0; line.axes().front().is_sample && step < 8 * actions.dimension(); ++step) {
    const Eigen::VectorXd way = detail::steepest_way(line.space(), best.profile, player, function);
    Eigen::MatrixXd rows(2 * step_sizes, way.size());
    for (Index size = 0; size < step_sizes; ++size)
      step_both_ways(rows, 2 * size, actions, best.profile.action(player),
                     std::pow(step_ratio, size) * way);
    const Grid nearby = Grid::line(line.space(), best.profile, player, rows);
    const Eigen::ArrayXd found = function(nearby);
    const double before =
        std::exchange(best, {nearby.profile(top(found)), found[top(found)]}).value;
    if (best.value - before <= 1e-3 * (best.value - values[0])) break;
  }
  return best;
}

}  // namespace arise
