#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

// One profile for all those that differ only by swaps within a role.
namespace arise::detail {

/// `x` with the actions of each role sorted, apart from that of `player`, if one is given.
inline Profile others_in_order(const ProfileSpace& space, const Profile& x,
                               std::optional<Index> player) {
  if (!space.has_shared_roles()) return x;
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

/// The same with every role sorted, and the first player in it who then acts as `player` did.
inline std::pair<Profile, Index> in_order(const ProfileSpace& space, const Profile& x,
                                          Index player) {
  Profile sorted = others_in_order(space, x, std::nullopt);
  Index seat = space.first_of_role(player);
  while (space.first_of_role(seat) != space.first_of_role(player) ||
         sorted.compare(seat, x, player) != 0)
    ++seat;
  return {std::move(sorted), seat};
}

inline std::vector<Index> members_of_role(const ProfileSpace& space, Index player) {
  std::vector<Index> members;
  for (Index i = 0; i < space.players(); ++i) {
    if (space.first_of_role(i) == space.first_of_role(player)) members.push_back(i);
  }
  return members;
}

/// Whether the players of each role all act alike.
inline bool is_symmetric(const ProfileSpace& space, const Profile& x) {
  for (Index i = 0; i < space.players(); ++i) {
    if (x.compare(i, x, space.first_of_role(i)) != 0) return false;
  }
  return true;
}

/// A random profile in which each role's counts are spread evenly over all that they can be, by
/// Pólya's urn: each player copies an earlier one or draws afresh.
inline Profile random_counts(const ProfileSpace& space, Random& random) {
  const Profile drawn = space.random_profile(random);
  Profile x = drawn;
  std::vector<Index> source(space.players());
  std::vector<std::vector<Index>> earlier(space.players());
  for (Index i = 0; i < space.players(); ++i) {
    source[i] = i;
    std::vector<Index>& urn = earlier[space.first_of_role(i)];
    const double draw =
        urn.empty()
            ? 0
            : random.uniform() * (static_cast<double>(urn.size()) + space.actions(i).count());
    if (draw < static_cast<double>(urn.size()))
      x = ProfileSpace::imitate(std::move(x), i, drawn,
                                source[i] = source[urn[static_cast<std::size_t>(draw)]]);
    urn.push_back(i);
  }
  return x;
}

}  // namespace arise::detail
