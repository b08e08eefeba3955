#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <arise/core/ranking.hpp>
#include <arise/search/failing_region.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/roles.hpp>

namespace arise {

namespace detail {

/// The most profiles times players that a round enumerates; a value costs more down the list.
struct EnumerationLimits {
  static constexpr double fast_path = 4e6;   // a few flops a site
  static constexpr double general = 2e5;     // a kernel evaluation a site
  static constexpr double with_roles = 4e3;  // that, and a summary of the other players
};

}  // namespace detail

ARISE_DECL bool SearchState::enumerates() const {
  const ProfileSpace& space = posterior.space();
  using Limits = detail::EnumerationLimits;
  const double general = space.has_shared_roles() ? Limits::with_roles : Limits::general;
  return space.size() * static_cast<double>(space.players()) <=
         (posterior.on_fast_path() ? Limits::fast_path : general);
}

ARISE_DECL Eigen::ArrayXd SearchState::where_working(const Grid& grid, Eigen::ArrayXd score) const {
  if (failing) score = failing->covers(grid).select(-infinity, score);
  return score;
}

ARISE_DECL Eigen::ArrayXd SearchState::where_open(const Grid& grid, Eigen::ArrayXd score) const {
  for (const Profile& x : taken) {
    if (grid.contains(x)) score[grid.position(x)] = -infinity;
  }
  for (Index k = 0; k < grid.size() && !taken.empty() && grid.space().has_shared_roles(); ++k)
    score[k] = is_taken(grid.profile(k)) ? -infinity : score[k];
  return where_working(grid, std::move(score));
}

ARISE_DECL Profile SearchState::best(const Grid& grid, Eigen::ArrayXd score) const {
  score = where_open(grid, std::move(score));
  const Index position = argmax(score);
  if (score[position] > -infinity) return grid.profile(position);
  return grid.profile(argmax(where_open(grid, posterior.variance(0, grid))));
}

ARISE_DECL Profile SearchState::best(const std::vector<Profile>& queries,
                                     const Eigen::ArrayXd& score) const {
  return queries[argmax(are_open(queries).select(score, -infinity))];
}

ARISE_DECL bool SearchState::is_taken(const Profile& x) const {
  return !taken.empty() &&
         std::find(taken.begin(), taken.end(),
                   detail::others_in_order(posterior.space(), x, std::nullopt)) != taken.end();
}

ARISE_DECL Mask SearchState::fails(const std::vector<Profile>& profiles) const {
  if (!failing) return Mask::Constant(std::ssize(profiles), false);
  return failing->covers(posterior.space(), profiles);
}

ARISE_DECL Mask SearchState::are_open(const std::vector<Profile>& queries) const {
  Mask open = !fails(queries);
  for (Index k = 0; k < open.size(); ++k) open[k] = open[k] && !is_taken(queries[k]);
  return open;
}

ARISE_DECL Mask SearchState::untried(Index player) const {
  Mask flags = posterior.untried(player);
  if (!failing) return flags;
  for (const Profile& x : failing->profiles()) flags[x.index(player)] = false;
  return flags;
}

ARISE_DECL std::vector<Gains> SearchState::gains(const MixedProfile& x, double z,
                                                 double allowance) const {
  return arise::gains(posterior, x, [&](Gains& player) {
    player.standard_error = where_working(player.line, std::move(player.standard_error)).max(0.0);
    allowance -= player.top(z) - player.top(0);
    return allowance >= 0;
  });
}

}  // namespace arise
