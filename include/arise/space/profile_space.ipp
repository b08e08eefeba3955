#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <arise/space/profile_space.hpp>

namespace arise {

ARISE_DECL ProfileSpace ProfileSpace::of_roles(const std::vector<Role>& roles) {
  std::vector<ActionSet> sets;
  std::vector<std::string> names;
  for (const Role& role : roles) {
    detail::require(role.count >= 1 && !role.name.empty(), "the role '", role.name, "' has ",
                    role.count, " players; it needs a name, and at least one");
    require_player_count(std::ssize(sets) + std::min(role.count, Index{1} << 40U));
    sets.insert(sets.end(), role.count, role.actions);
    names.insert(names.end(), role.count, role.name);
  }
  return ProfileSpace{std::move(sets)}.with_roles(std::move(names));
}

ARISE_DECL ProfileSpace ProfileSpace::with_roles(std::vector<std::string> roles) const {
  detail::require(std::ssize(roles) == players(), "there are ", roles.size(),
                  " roles; each of the ", players(), " players needs one");
  std::vector<Index> firsts(players());
  for (Index i = 0; i < players(); ++i) {
    firsts[i] =
        roles[i].empty() ? i : std::find(roles.begin(), roles.end(), roles[i]) - roles.begin();
    detail::require(actions(i) == actions(firsts[i]), "players ", firsts[i], " and ", i,
                    " share the role '", roles[i].c_str(), "'; they must have the same actions");
  }
  ProfileSpace declared = *this;
  declared.roles_ = std::make_shared<const Roles>(Roles{std::move(roles), std::move(firsts)});
  return declared;
}

ARISE_DECL ProfileSpace ProfileSpace::with_constant_sum() const {
  detail::require(players() == 2, "a constant sum is declared for ", players(),
                  " players; it needs two");
  ProfileSpace declared = *this;
  declared.constant_sum_ = true;
  return declared;
}

ARISE_DECL ProfileSpace
ProfileSpace::with_feasible(std::function<bool(const Profile&)> allowed) const {
  ProfileSpace declared = *this;
  declared.allowed_ =
      std::make_shared<const std::function<bool(const Profile&)>>(std::move(allowed));
  return declared;
}

ARISE_DECL std::vector<std::vector<Index>> ProfileSpace::twins(const Profile& x) const {
  require_players(x.players());
  const auto precedes = [&](Index a, Index b) {
    return first_of_role(a) != first_of_role(b) ? first_of_role(a) < first_of_role(b)
                                                : x.compare(a, x, b) < 0;
  };
  std::map<Index, Index, decltype(precedes)> places{precedes};
  std::vector<std::vector<Index>> groups;
  for (Index i = 0; i < players(); ++i) {
    const auto [entry, is_new] = places.try_emplace(i, std::ssize(groups));
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(i);
  }
  return groups;
}

ARISE_DECL double ProfileSpace::distinct_size() const {
  std::vector<Index> members(players());
  for (Index i = 0; i < players(); ++i) ++members[first_of_role(i)];
  double count = 1;
  for (Index i = 0; i < players(); ++i) count *= detail::multisets(members[i], actions(i).count());
  return count;
}

ARISE_DECL Profile ProfileSpace::profile(std::vector<Index> indices) const {
  require_players(std::ssize(indices));
  Profile x = blank();
  // Players of one role share each action's coordinates.
  std::map<std::pair<Index, Index>, Index> first_takers;
  Profile::Data& data = x.own();
  for (Index i = 0; i < players(); ++i) {
    const Index taker =
        roles_ ? first_takers.try_emplace({first_of_role(i), indices[i]}, i).first->second : i;
    data.actions[i] = taker < i
                          ? data.actions[taker]
                          : std::make_shared<const Eigen::VectorXd>(actions(i).action(indices[i]));
  }
  data.indices = std::move(indices);
  return x;
}

ARISE_DECL Profile ProfileSpace::deviate_to(Profile x, Index player,
                                            const Eigen::VectorXd& point) const {
  require_action(player, point);
  require_players(x.players());
  return actions(player).is_finite() ? move_towards(std::move(x), player, point)
                                     : place(std::move(x), player, point);
}

ARISE_DECL Profile ProfileSpace::profile_at(const std::vector<Eigen::VectorXd>& coordinates) const {
  require_players(std::ssize(coordinates));
  Profile x = blank();
  for (Index i = 0; i < players(); ++i) x = deviate_to(std::move(x), i, coordinates[i]);
  return x;
}

ARISE_DECL Profile ProfileSpace::move_towards(Profile x, Index player,
                                              const Eigen::VectorXd& point) const {
  if (actions(player).is_finite())
    return deviate(std::move(x), player, actions(player).nearest_index(point));
  x.set_action(player, actions(player).nearest(point));
  return x;
}

ARISE_DECL Profile ProfileSpace::random_profile(Random& random) const {
  Profile x = blank();
  for (Index i = 0; i < players(); ++i) {
    if (actions(i).is_finite()) {
      x = deviate(std::move(x), i, random.below(actions(i).size()));
    } else {
      Eigen::VectorXd cube(actions(i).dimension());
      for (double& each : cube) each = random.uniform();
      x.set_action(i, actions(i).from_cube(std::move(cube)));
    }
  }
  return x;
}

ARISE_DECL void ProfileSpace::require_member(const Profile& x) const {
  require_players(x.players());
  for (Index i = 0; i < players(); ++i) {
    const bool listed = actions(i).is_finite();
    detail::require(x.action(i).size() == actions(i).dimension() &&
                        (listed ? actions(i).has_action(x.index(i), x.action(i))
                                : x.index(i) == Profile::no_index),
                    "player ", i, "'s action in the profile is not action ", x.index(i),
                    " of this space; the profile belongs to another game");
    if (!listed) require_action(i, x.action(i));
  }
}

ARISE_DECL void ProfileSpace::require_action(Index player, const Eigen::VectorXd& point) const {
  const ActionSet& set = actions(player);
  detail::require(point.size() == set.dimension(), "player ", player, "'s action has ",
                  point.size(), " coordinates; it needs ", set.dimension());
  detail::require(!set.is_simplex() || std::abs(point.sum() - 1) <= 1e-9, "the parts of player ",
                  player, "'s mixture sum to ", point.sum(), "; they must sum to 1");
  const Eigen::VectorXd nearest = set.nearest(point);
  for (Index c = 0; c < point.size(); ++c) {
    detail::require(std::abs(point[c] - nearest[c]) <= 1e-9 * (set.upper()[c] - set.lower()[c]),
                    "coordinate ", c, " of player ", player, "'s action is ", point[c],
                    "; the nearest action has ", nearest[c]);
  }
}

}  // namespace arise
