#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/space/crowd.hpp>
#include <arise/surrogate/encoding.hpp>

// How the model of a role sees the other players.
namespace arise::detail {

/// Past this many named actions, a crowd's features are a random projection of their shares.
inline constexpr Index most_crowd_shares = 64;

inline std::vector<Block> crowd_blocks(const ActionSet& actions) {
  if (actions.is_named())
    return {{Block::Kind::features, std::min(actions.size(), most_crowd_shares)}};
  const Index d = actions.dimension();
  return {{Block::Kind::numbers, d}, {Block::Kind::features, d * (d + 1) / 2}};
}

/// The mean and covariance of numeric actions, one a row, with these shares.
inline Eigen::VectorXd crowd_moments(const ActionSet& set, const Eigen::MatrixXd& actions,
                                     const Eigen::VectorXd& shares) {
  Eigen::MatrixXd unit = set.to_unit(actions);
  const Index d = set.dimension();
  Eigen::VectorXd out = filled_vector(d + d * (d + 1) / 2);
  for (Index c = 0, next = d; c < d; ++c) {
    for (Index k = 0; k < unit.rows(); ++k) out[c] += shares[k] * unit(k, c);
    for (Index k = 0; k < unit.rows(); ++k) unit(k, c) -= out[c];
    for (Index e = 0; e <= c; ++e, ++next) {
      // A variance on the unit interval is at most 1/4.
      for (Index k = 0; k < unit.rows(); ++k) out[next] += 4 * shares[k] * unit(k, c) * unit(k, e);
    }
  }
  return out;
}

/// Several players of one role, in features that ignore their order: the share of each named
/// action, or the moments of numeric ones.
inline Eigen::VectorXd crowd_features(const ActionSet& set, const Eigen::VectorXd& shares) {
  if (!set.is_named()) return crowd_moments(set, set.rows(), shares);
  if (set.size() <= most_crowd_shares) return shares;
  Eigen::VectorXd projected = filled_vector(most_crowd_shares);
  for (Index a = 0; a < set.size(); ++a) {
    if (shares[a] != 0) projected += shares[a] * Random(a).normals(most_crowd_shares).normalized();
  }
  return projected;
}

/// Equal crowds get equal bits, so that they count as repeats.
inline Eigen::VectorXd crowd_features(const ActionSet& set, const Profile& x,
                                      std::vector<Index> crowd) {
  constexpr double most_counted = 200;
  const auto size = static_cast<double>(crowd.size());
  if (set.is_named() || set.count() <= most_counted) {
    Eigen::VectorXd counts = filled_vector(set.size());
    for (const Index i : crowd) ++counts[x.indices()[i]];
    return crowd_features(set, counts / size);
  }
  std::sort(crowd.begin(), crowd.end(), [&](Index a, Index b) { return x.compare(a, x, b) < 0; });
  Eigen::MatrixXd actions(std::ssize(crowd), set.dimension());
  for (Index k = 0; k < actions.rows(); ++k) actions.row(k) = x.action(crowd[k]);
  return crowd_moments(set, actions, filled_vector(actions.rows(), 1 / size));
}

/// The viewer, and then the other players of each role.
inline std::vector<std::vector<Index>> groups_around(const ProfileSpace& space, Index viewer) {
  std::vector<std::vector<Index>> all(space.players() + 1);
  for (Index i = 0; i < space.players(); ++i)
    all[i == viewer ? 0 : space.first_of_role(i) + 1].push_back(i);
  std::erase(all, std::vector<Index>{});
  return all;
}

inline Eigen::MatrixXd role_points(const Encoding& encoding, const std::vector<Profile>& profiles,
                                   Index viewer) {
  const ProfileSpace& space = encoding.space();
  if (space.first_of_role(viewer) != encoding.view().player) viewer = encoding.view().player;
  Eigen::MatrixXd out = filled_matrix(std::ssize(profiles), encoding.dimension());
  Index block = 0;
  for (const std::vector<Index>& group : groups_around(space, viewer)) {
    const ActionSet& actions = space.actions(group[0]);
    const Index first = encoding.first_column(block);
    block += group.size() == 1 ? 1 : std::ssize(crowd_blocks(actions));
    auto part = out.middleCols(first, encoding.first_column(block) - first);
    if (group.size() == 1)
      part = encoding.scaled(group[0], encoding.actions_in(profiles, group[0]));
    for (Index k = 0; group.size() > 1 && k < out.rows(); ++k)
      part.row(k) = crowd_features(actions, profiles[k], group);
    if (!encoding.view().ordered || group[0] == viewer) continue;
    std::vector<Eigen::MatrixXd> rivals;
    rivals.reserve(group.size());
    for (const Index i : group) rivals.push_back(encoding.actions_in(profiles, i));
    Encoding::extend_patterns(out, encoding.actions_in(profiles, viewer), rivals);
  }
  return out;
}

/// The player's own action, and then each role's other players as one crowd.
inline Encoding role_encoding(const ProfileSpace& space, bool unit_scale, Encoding::View view) {
  std::vector<Block> blocks;
  for (const std::vector<Index>& group : groups_around(space, view.player)) {
    const ActionSet& actions = space.actions(group.front());
    for (const Block& block :
         group.size() == 1 ? std::vector{Block::of(actions)} : crowd_blocks(actions))
      blocks.push_back(block);
  }
  return {space, unit_scale, view, std::move(blocks), role_points};
}

/// For each column of the others' counts in turn, and each of the viewer's actions.
inline Eigen::MatrixXd points_against(const Encoding& encoding, const Crowd& crowd,
                                      const Eigen::MatrixXd& counts) {
  const Index viewer = encoding.view().player;
  const Eigen::MatrixXd own = encoding.scaled(viewer, crowd.space().actions(viewer).rows());
  Eigen::MatrixXd out(own.rows() * counts.cols(), encoding.dimension());
  for (Index s = 0; s < counts.cols(); ++s) {
    out.block(s * own.rows(), 0, own.rows(), own.cols()) = own;
    Index column = own.cols();
    for (const Crowd::Role& role : crowd.roles()) {
      const Index others = crowd.others(role, viewer);
      if (others == 0) continue;
      const ActionSet& set = crowd.space().actions(role.first());
      const Eigen::VectorXd shares =
          counts.col(s).segment(role.offset, role.actions) / static_cast<double>(others);
      Eigen::VectorXd part;
      if (others > 1) part = crowd_features(set, shares);
      if (others == 1)
        part = encoding.scaled(role.first(), as_row(set.action(argmax(shares)))).row(0);
      for (const double value : part)
        out.col(column++).segment(s * own.rows(), own.rows()).setConstant(value);
    }
  }
  return out;
}

}  // namespace arise::detail
