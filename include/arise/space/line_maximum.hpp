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

/// The greatest of `values` on `line`. For a continuous player the search goes on from there, by
/// steps of every size, until they gain less than a thousandth of what moving has gained so far.
inline LineMaximum line_maximum(const Grid& line, const Eigen::ArrayXd& values,
                                const LineFunction& function) {
  const auto top = [](const Grid& grid, const Eigen::ArrayXd& each) -> LineMaximum {
    const Index position = std::max_element(each.begin(), each.end()) - each.begin();
    return {grid.profile(position), each[position]};
  };
  LineMaximum best = top(line, values);
  const Index player = line.axes().front().player;
  const ActionSet& actions = line.space().actions(player);
  for (Index step = 0; !actions.is_finite() && step < 8 * actions.dimension(); ++step) {
    const Grid nearby = Grid::line(line.space(), best.profile, player,
                                   steps_around(actions, best.profile.action(player)));
    const double before = std::exchange(best, top(nearby, function(nearby))).value;
    if (best.value - before <= 1e-3 * (best.value - values[0])) break;
  }
  return best;
}

}  // namespace arise
