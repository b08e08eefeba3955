#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

// One profile for all those that differ only by swaps within a role.
namespace arise {

/// `x` with the actions of each role sorted, apart from that of `player`, if one is given.
inline Profile others_in_order(const ProfileSpace& space, const Profile& x,
                               std::optional<Index> player) {
  std::vector<std::vector<Index>> members(space.players());
  for (Index i = 0; i < space.players(); ++i) {
    if (i != player) members[space.first_of_role(i)].push_back(i);
  }
  Profile sorted = x;
  for (const std::vector<Index>& seats : members) {
    std::vector<Index> order = seats;
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return x.compare(a, x, b) < 0; });
    for (Index k = 0; k < std::ssize(seats); ++k)
      sorted = ProfileSpace::imitate(std::move(sorted), seats[k], x, order[k]);
  }
  return sorted;
}

/// `x` as `player` sees it: they swap with the first of their role, and the others follow in order.
inline Profile seen_by(const ProfileSpace& space, const Profile& x, Index player) {
  const Index first = space.first_of_role(player);
  return others_in_order(
      space, ProfileSpace::imitate(ProfileSpace::imitate(x, first, x, player), player, x, first),
      first);
}

}  // namespace arise
