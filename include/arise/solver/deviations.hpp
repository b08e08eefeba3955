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
    if (x.agrees(i, y)) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

/// The 2d nearest actions, the nearest at each end of each coordinate, a continuous set's corners,
/// and the three most threatening: where a jump that the model has smoothed over is likeliest to
/// be.
inline std::vector<Index> likely_spoilers(const Gains& gains, Index player, const Profile& x,
                                          const Records& records) {
  const Index own = gains.line.position(x);
  std::vector<Index> chosen;
  const ActionSet& actions = gains.line.space().actions(player);
  // The last two actions of a continuous line move with every call, so they cannot be ticked off.
  const Index fixed = gains.line.size() - (actions.is_finite() ? 0 : 2);
  if (!actions.is_named()) {
    const Eigen::MatrixXd unit =
        actions.to_unit(gains.line.axes().front().actions.rows().topRows(fixed));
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
  for (Index k = actions.is_finite() ? 0 : corners(actions).rows(); k > 0; --k) chosen.push_back(k);
  // A continuous set never runs out of new threats, so their chase has a limit.
  const auto tried =
      std::count_if(records.all().begin(), records.all().end(),
                    [&](const auto& entry) { return deviator(x, entry.first) == player; });
  if (!actions.is_finite() && tried >= std::ssize(chosen) + 12) return chosen;
  for (const Index a : least(-gains.bound(3).head(fixed), 3)) chosen.push_back(a);
  return chosen;
}

enum class Coverage : char { spoilers, spread, all };

/// How many players' gains each player's deviations stand for. In an audit, two of any set of twins
/// stand for them all: two, so that their samples also test the declared symmetry.
inline std::vector<double> constituencies(const ProfileSpace& space, const Profile& x,
                                          Coverage coverage) {
  std::vector<double> weights(x.players(), 1.0);
  std::vector<std::vector<Index>> twins(x.players());
  for (Index i = 0; i < x.players() && coverage != Coverage::all; ++i)
    twins[space.first_twin(x, i)].push_back(i);
  for (const std::vector<Index>& set : twins) {
    for (Index k = 0; k < std::ssize(set) && set.size() > 2; ++k)
      weights[set[k]] = k < 2 ? static_cast<double>(set.size()) / 2 : 0;
  }
  return weights;
}

/// The positions on `line` that `coverage` asks for, beyond the likely spoilers.
inline std::vector<Index> covered_positions(const Grid& line, Index player, Coverage coverage) {
  if (coverage == Coverage::spoilers) return {};
  const ActionSet& actions = line.space().actions(player);
  const Index size = actions.is_finite() ? line.size() : 1 + cover(actions).rows();
  const Index count = coverage == Coverage::all || !actions.is_finite()
                          ? size
                          : std::min(size, most_audited_actions);
  std::vector<Index> positions(count);
  for (Index k = 1; k < count; ++k) positions[k] = k * (size - 1) / (count - 1);
  return positions;
}

/// The deviations from `x` that `coverage` asks for, most urgent first, and then any others that
/// have been simulated.
inline std::vector<Contrast> deviations(const MixedProfile& play, const std::vector<Gains>& gains,
                                        const Records& records, Coverage coverage) {
  const ProfileSpace& space = gains.front().line.space();
  const Profile& x = play.likeliest();
  const std::vector<double> weights = constituencies(space, x, coverage);
  std::vector<std::vector<Term>> faced(x.players());
  std::vector<Contrast> listed;
  std::vector<std::set<Profile>> seen(x.players());
  const auto list = [&](Index player, const Profile& moved) {
    if (weights[player] == 0 || (moved == x && !play.mixes(player)) ||
        !seen[player].insert(moved).second)
      return;
    if (faced[player].empty())
      faced[player] = play.situations(space, player, coverage != Coverage::all);
    listed.push_back(
        {player, moved, weights[player], play.gain(space, player, moved, faced[player])});
    for (Term& term : listed.back().terms) term.weight *= weights[player];
  };
  for (Index i = 0; i < x.players(); ++i) {
    if (!play.mixes(i)) continue;
    for (const Index a : play.support(i)) list(i, space.deviate(x, i, a));
  }
  std::vector<std::pair<Index, Index>> rest;
  std::vector<double> calm;
  for (Index i = 0; i < x.players(); ++i) {
    if (weights[i] == 0) continue;
    const Grid& line = gains[i].line;
    for (const Index a : likely_spoilers(gains[i], i, x, records)) list(i, line.profile(a));
    const Eigen::ArrayXd bound = gains[i].bound(3);
    for (const Index a : covered_positions(line, i, coverage)) {
      rest.emplace_back(i, a);
      calm.push_back(-bound[a]);
    }
  }
  const Eigen::ArrayXd order = Eigen::Map<const Eigen::ArrayXd>(calm.data(), std::ssize(calm));
  for (const Index k : least(order, order.size()))
    list(rest[k].first, gains[rest[k].first].line.profile(rest[k].second));
  for (const auto& [other, record] : records.all()) {
    if (const std::optional<Index> player = deviator(x, other)) list(*player, other);
  }
  return listed;
}

/// For each twin whom others stand for, one deviation that those have made too, to test the role.
inline std::vector<Profile> role_probes(const ProfileSpace& space, const Profile& x,
                                        const std::vector<Contrast>& contrasts,
                                        const Records& records) {
  std::vector<double> covered = constituencies(space, x, Coverage::spread);
  for (const auto& [other, record] : records.all()) {
    if (const std::optional<Index> player = deviator(x, other)) covered[*player] = 1;
  }
  std::vector<Profile> probes;
  for (Index i = 0; i < x.players(); ++i) {
    const Index twin = space.first_twin(x, i);
    const auto made = std::find_if(contrasts.begin(), contrasts.end(), [&](const Contrast& each) {
      return each.player == twin && each.moved != x;
    });
    if (covered[i] == 0 && made != contrasts.end())
      probes.push_back(ProfileSpace::imitate(x, i, made->moved, twin));
  }
  return probes;
}

}  // namespace arise::detail
