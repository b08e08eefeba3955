#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/gains.hpp>
#include <arise/space/sampling.hpp>

// Tries some deviations from a candidate once each, to find what the model has smoothed over. That
// carries no bound.
namespace arise::detail {

struct ScoutingTuning {
  /// The gains of greatest bound, at this many standard errors, are tried first.
  static constexpr Index threats = 3;
  static constexpr double z = 3;
  /// Halvings of the way to a cliff, for each continuous player.
  static constexpr Index most_halvings = 18;
};

/// The positions on the line of the nearest actions, the nearest at each end of each coordinate,
/// and the most threatening: where a jump is likeliest.
inline std::vector<Index> likeliest_gains(const Gains& gains) {
  std::vector<Index> chosen = least(-gains.bound(ScoutingTuning::z), ScoutingTuning::threats);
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

/// For a continuous player: the corners, where a convex utility peaks, and the model's best
/// actions.
inline std::vector<Profile> obvious_deviations(const Gains& gains, Index player) {
  const ProfileSpace& space = gains.line.space();
  const Eigen::MatrixXd rows = stacked(gains.line.axes().front().actions.rows().bottomRows(2),
                                       corners(space.actions(player)));
  std::vector<Profile> moved(rows.rows());
  for (Index k = 0; k < rows.rows(); ++k)
    moved[k] = space.move_towards(gains.line.base(), player, rows.row(k));
  return moved;
}

/// How many random actions stand for a continuous set. One comes from each of n equal slices, so
/// they all miss a share p of the set with a chance of at most exp(-np).
inline Index random_action_count(const ActionSet& actions) {
  return std::clamp<Index>(32 * actions.dimension(), 64, 256);
}

/// The deviations of one player to try first. A continuous one gets random actions too if `widely`.
inline std::vector<Profile> first_scouts(const Gains& gains, Index player, bool widely,
                                         Random& random) {
  const ProfileSpace& space = gains.line.space();
  const ActionSet& actions = space.actions(player);
  std::vector<Profile> moved;
  if (actions.is_finite()) {
    for (const Index a : likeliest_gains(gains)) moved.push_back(gains.line.profile(a));
    return moved;
  }
  moved = obvious_deviations(gains, player);
  const Index count = widely ? random_action_count(actions) : 0;
  for (const Index slice : random.permutation(count)) {
    Eigen::VectorXd cube(actions.dimension());
    for (double& each : cube) each = random.uniform();
    cube[0] = (static_cast<double>(slice) + cube[0]) / static_cast<double>(count);
    moved.push_back(space.move_towards(gains.line.base(), player, actions.from_cube(cube)));
  }
  return moved;
}

/// One player's deviations that have results, with the gains of their raw means. `x` comes first.
struct RawLine {
  RawLine(const ProfileSpace& space, const Profile& x, Index player,
          const std::vector<Profile>& tried, const SampleLog& log) {
    const std::optional<double> own = raw_mean(space, log, x, player);
    if (!own) return;
    std::map<Profile, double> found;
    for (const Profile& moved : tried) {
      if (moved == x || ProfileSpace::imitate(moved, player, x, player) != x) continue;
      if (const std::optional<double> paid = raw_mean(space, log, moved, player))
        found[moved] = *paid - *own;
    }
    profiles.push_back(x);
    gains = filled_array(1 + std::ssize(found));
    for (const auto& [moved, gain] : found) {
      gains[std::ssize(profiles)] = gain;
      profiles.push_back(moved);
    }
  }

  std::vector<Profile> profiles;
  Eigen::ArrayXd gains;

  [[nodiscard]] double best() const { return profiles.empty() ? 0 : gains.maxCoeff(); }

  /// The best, or 0 if noise of this variance a call could explain it.
  [[nodiscard]] double sure_gain(double variance) const {
    return std::max(best() - ScoutingTuning::z * std::sqrt(2 * variance), 0.0);
  }
};

/// A gain may rise to the edge of a cliff between two neighbours p and q. This is the midpoint of
/// the pair where the slope that leads up to p would pass `enough` by most before q, although q
/// lies far below that. `noise` is that of one call.
inline std::optional<Profile> beside_a_cliff(const ProfileSpace& space, const RawLine& line,
                                             Index player, double enough, double noise) {
  constexpr double beyond_noise = 8;
  constexpr double in_line = 0.9;
  const ActionSet& actions = space.actions(player);
  const Eigen::ArrayXd& gains = line.gains;
  Eigen::MatrixXd points(gains.size(), actions.dimension());
  for (Index k = 0; k < points.rows(); ++k) points.row(k) = line.profiles[k].action(player);
  points = actions.to_unit(points);
  std::optional<Profile> middle;
  for (Index p = 0; p < points.rows(); ++p) {
    const Eigen::MatrixXd offsets = points.rowwise() - points.row(p);
    const Eigen::ArrayXd distance = offsets.rowwise().norm();
    for (Index q = 0; q < points.rows(); ++q) {
      if (gains[p] - gains[q] <= beyond_noise * noise) continue;
      const Eigen::ArrayXd along = multiply(offsets, offsets.row(q).transpose());
      if ((along - distance.square()).maxCoeff() > 1e-9 * along[q]) continue;  // one lies between
      const Eigen::ArrayXd behind =
          (along < -in_line * distance * distance[q] && distance > distance[q] / 2)
              .select(distance, infinity);
      const Index o = argmin(behind);
      const double rise = (gains[p] - gains[o]) * distance[q] / behind[o];
      if (gains[p] + rise <= enough || gains[p] - gains[q] <= rise) continue;
      enough = gains[p] + rise;
      middle =
          space.move_towards(line.profiles[0], player,
                             actions.from_unit((points.row(p) + points.row(q)).transpose() / 2));
    }
  }
  return middle;
}

}  // namespace arise::detail
