#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/solver/examination.hpp>
#include <arise/solver/records.hpp>
#include <arise/space/grid.hpp>

// Which deviations an audit simulates, and in what order.
namespace arise::detail {

/// Past this many actions, a full audit takes an even spread of them.
inline constexpr Index most_audited_actions = 256;

/// The one player whose action differs between `x` and `y`, if there is exactly one.
inline std::optional<Index> deviator(const Profile& x, const Profile& y) {
  std::optional<Index> found;
  for (Index i = 0; i < x.players(); ++i) {
    if (x.index(i) == y.index(i)) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

/// The 2d nearest actions, the nearest at each end of each coordinate, and the three most
/// threatening: where a jump that the model has smoothed over is likeliest to be.
inline std::vector<Index> likely_spoilers(const Gains& gains, Index player, Index own) {
  std::vector<Index> chosen;
  const ActionSet& actions = gains.line.space().actions(player);
  if (!actions.is_named()) {
    const Eigen::MatrixXd unit = actions.to_unit(gains.line.axes().front().actions.rows());
    Eigen::ArrayXd distance(unit.rows());
    for (Index a = 0; a < unit.rows(); ++a)
      distance[a] = (unit.row(a) - unit.row(own)).squaredNorm();
    chosen = least(distance, 2 * unit.cols() + 1);
    for (Index c = 0; c < unit.cols(); ++c) {
      const Eigen::ArrayXd coordinate = unit.col(c);
      for (const double end : {coordinate.minCoeff(), coordinate.maxCoeff()}) {
        chosen.push_back(argmin((coordinate == end).select(distance, infinity)));
      }
    }
  }
  for (const Index a : least(-gains.bound(3), 3)) chosen.push_back(a);
  return chosen;
}

enum class Coverage : char { spoilers, spread, all };

/// The deviations from `x` that `coverage` asks for, most urgent first, and then any others that
/// have been simulated.
inline std::vector<Contrast> deviations(const Profile& x, const std::vector<Gains>& gains,
                                        const Records& records, Coverage coverage) {
  std::vector<Contrast> listed;
  std::set<Profile> seen{x};
  const auto list = [&](Index player, Profile moved) {
    if (seen.insert(moved).second) listed.push_back({player, {{std::move(moved), 1}, {x, -1}}});
  };

  std::vector<std::pair<Index, Index>> rest;
  std::vector<double> calm;
  for (Index i = 0; i < x.players(); ++i) {
    const Grid& line = gains[i].line;
    for (const Index a : likely_spoilers(gains[i], i, line.position(x))) list(i, line.profile(a));
    if (coverage == Coverage::spoilers) continue;
    const Eigen::ArrayXd bound = gains[i].bound(3);
    const Index count =
        coverage == Coverage::all ? line.size() : std::min(line.size(), most_audited_actions);
    for (Index k = 0; k < count; ++k) {
      const Index a = k * (line.size() - 1) / std::max(count - 1, Index{1});
      rest.emplace_back(i, a);
      calm.push_back(-bound[a]);
    }
  }
  const Eigen::ArrayXd order = Eigen::Map<const Eigen::ArrayXd>(calm.data(), std::ssize(calm));
  for (const Index k : least(order, order.size())) {
    list(rest[k].first, gains[rest[k].first].line.profile(rest[k].second));
  }
  for (const auto& [other, record] : records.all()) {
    if (const std::optional<Index> player = deviator(x, other)) list(*player, other);
  }
  return listed;
}

}  // namespace arise::detail
