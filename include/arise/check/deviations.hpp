#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include <arise/check/bets.hpp>
#include <arise/core/arrays.hpp>
#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/search/gains.hpp>
#include <arise/space/action_set.hpp>
#include <arise/space/sampling.hpp>

// Which of a player's actions a check samples, where it cannot or need not sample them all.
namespace arise::detail {

/// The positions on the line of the nearest actions, the nearest at each end of each coordinate,
/// and the three most threatening: where a jump that the model has smoothed over is likeliest.
inline std::vector<Index> likely_spoilers(const Gains& gains) {
  constexpr Index threats = 3;
  std::vector<Index> chosen = least(-gains.bound(3), threats);
  const ActionSet& actions = gains.line.axes().front().actions;
  if (actions.is_named()) return chosen;
  const Eigen::MatrixXd unit = actions.to_unit(actions.rows());
  const Index own = gains.line.position(gains.line.base());
  Eigen::ArrayXd distance(unit.rows());
  for (Index a = 0; a < unit.rows(); ++a) distance[a] = (unit.row(a) - unit.row(own)).squaredNorm();
  for (const Index a : least(distance, 2 * unit.cols() + 1)) chosen.push_back(a);
  for (Index c = 0; c < unit.cols(); ++c) {
    const Eigen::ArrayXd coordinate = unit.col(c);
    for (const double end : {coordinate.minCoeff(), coordinate.maxCoeff()})
      chosen.push_back(argmin((coordinate == end).select(distance, infinity)));
  }
  return chosen;
}

/// How many random actions stand for a continuous set.
inline Index random_action_count(const ActionSet& actions) {
  return std::clamp<Index>(32 * actions.dimension(), 64, 256);
}

/// One uniformly random action from each of n equal slices of a continuous set. They all miss a
/// share p of it with a chance of at most exp(-np).
inline Eigen::MatrixXd random_actions(const ActionSet& actions, Random& random) {
  Eigen::MatrixXd rows(random_action_count(actions), actions.dimension());
  Eigen::VectorXd cube(rows.cols());
  for (Index k = 0; k < rows.rows(); ++k) {
    for (double& each : cube) each = random.uniform();
    cube[0] = (static_cast<double>(k) + cube[0]) / static_cast<double>(rows.rows());
    rows.row(k) = actions.from_cube(cube);
  }
  return rows;
}

/// A gain may rise to the edge of a cliff between two neighbours p and q. This is the midpoint of
/// the pair where the slope that leads up to p would pass `allowance` by most before q, although q
/// lies far below that. `points` are rows, in the unit box.
inline std::optional<Eigen::VectorXd> unexplained_drop(const Eigen::MatrixXd& points,
                                                       const std::vector<Prediction>& gains,
                                                       double allowance) {
  constexpr double beyond_noise = 6;
  constexpr double in_line = 0.9;
  std::optional<Eigen::VectorXd> middle;
  for (Index p = 0; p < points.rows(); ++p) {
    const Eigen::MatrixXd offsets = points.rowwise() - points.row(p);
    const Eigen::ArrayXd distance = offsets.rowwise().norm();
    for (Index q = 0; q < points.rows(); ++q) {
      if (distance[q] == 0 || gains[q].mean > gains[p].mean) continue;
      const Eigen::ArrayXd along = multiply(offsets, offsets.row(q).transpose());
      if ((along - distance.square()).maxCoeff() > 1e-9 * along[q]) continue;  // one lies between
      const Eigen::ArrayXd behind =
          (along < -in_line * distance * distance[q] && distance > distance[q] / 2)
              .select(distance, infinity);
      const Index o = argmin(behind);
      const double rise = (gains[p].mean - gains[o].mean) * distance[q] / behind[o];
      const double drop = gains[p].mean - gains[q].mean;
      const double noise = std::max(gains[p].noise, gains[q].noise);
      if (gains[p].mean + rise <= allowance || drop <= std::max(rise, beyond_noise * noise))
        continue;
      allowance = gains[p].mean + rise;
      middle = (points.row(p) + points.row(q)).transpose() / 2;
    }
  }
  return middle;
}

}  // namespace arise::detail
