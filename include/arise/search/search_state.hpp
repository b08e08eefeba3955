#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/search/failing_region.hpp>
#include <arise/search/gains.hpp>
#include <arise/search/other_equilibria.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/roles.hpp>

namespace arise {
namespace detail {

struct Candidate {
  Profile profile{};
  double loss = infinity;
};

/// The most profiles times players that a round enumerates; a value costs more down the list.
struct EnumerationLimits {
  static constexpr double fast_path = 4e6;   // a few flops a site
  static constexpr double general = 2e5;     // a kernel evaluation a site
  static constexpr double with_roles = 4e3;  // that, and a summary of the other players
};

}  // namespace detail

/// A profile to simulate. A rule that wants it paired with earlier calls also names their seed.
struct Proposal : Profile {
  Proposal(Profile x, std::optional<Seed> on = std::nullopt) : Profile{std::move(x)}, seed{on} {}

  std::optional<Seed> seed;
};

/// What a rule may look at. A rule that picks its query with `best` need not think about pending
/// calls or failures.
struct SearchState {
  /// Its variances already allow for the pending calls.
  const Posterior& posterior;
  /// The number of queries asked so far.
  int round = 0;
  /// Not worth asking now: pending, or known exactly. Each role's actions are in order.
  std::vector<Profile> taken{};
  detail::FailingRegion failing{};
  /// The profiles that an audit turned down, with the loss that their raw samples showed.
  std::map<Profile, double> refuted{};
  /// Where a search along lines begins: the last round's best profiles, best first.
  std::vector<Profile> starts{};
  /// The answer must be no copy of these.
  detail::KnownEquilibria known{};
  /// The target is for the greatest gain of any one player.
  bool by_regret = false;
  /// The latest seeds, with the profiles that each has had.
  std::map<Seed, std::vector<Profile>> seeds{};
  /// For choices that must not depend on a rule's other draws.
  Random random{0};
  /// How hard such a search tries.
  int effort = 1;
  /// Filled by `shortlist()`.
  mutable std::vector<detail::Candidate> shortlist{};

  /// Whether a round can afford values at every profile, rather than along a few lines.
  [[nodiscard]] bool enumerates() const {
    const ProfileSpace& space = posterior.space();
    using Limits = detail::EnumerationLimits;
    const double general = space.has_shared_roles() ? Limits::with_roles : Limits::general;
    return space.size() * static_cast<double>(space.players()) <=
           (posterior.on_fast_path() ? Limits::fast_path : general);
  }

  /// `score` with minus infinity where the simulator seems not to work.
  [[nodiscard]] Eigen::ArrayXd where_working(const Grid& grid, Eigen::ArrayXd score) const {
    if (!failing.empty()) score = failing.covers(grid).select(-infinity, score);
    return score;
  }

  /// `score` with minus infinity at every profile that is not worth asking.
  [[nodiscard]] Eigen::ArrayXd where_open(const Grid& grid, Eigen::ArrayXd score) const {
    for (const Profile& x : taken) {
      if (grid.contains(x)) score[grid.position(x)] = -infinity;
    }
    for (Index k = 0; k < grid.size() && !taken.empty() && grid.space().has_shared_roles(); ++k)
      score[k] = is_taken(grid.profile(k)) ? -infinity : score[k];
    return where_working(grid, std::move(score));
  }

  /// The open profile of greatest score; ties go to the lowest position. If no open profile has a
  /// score above minus infinity, the least certain one.
  [[nodiscard]] Profile best(const Grid& grid, Eigen::ArrayXd score) const {
    score = where_open(grid, std::move(score));
    const Index position = argmax(score);
    if (score[position] > -infinity) return grid.profile(position);
    return grid.profile(argmax(where_open(grid, posterior.variance(0, grid))));
  }

  /// The same among `queries`.
  [[nodiscard]] Profile best(const std::vector<Profile>& queries,
                             const Eigen::ArrayXd& score) const {
    return queries[argmax(are_open(queries).select(score, -infinity))];
  }

  /// Swaps within a role make no difference.
  [[nodiscard]] bool is_taken(const Profile& x) const {
    return !taken.empty() &&
           std::find(taken.begin(), taken.end(),
                     detail::others_in_order(posterior.space(), x, std::nullopt)) != taken.end();
  }

  /// Flags the queries that are worth asking.
  [[nodiscard]] Mask are_open(const std::vector<Profile>& queries) const {
    Mask open = !failing.covers(posterior.space(), queries);
    for (Index k = 0; k < open.size(); ++k) open[k] = open[k] && !is_taken(queries[k]);
    return open;
  }

  /// Flags the listed actions of `player` that no call has used, not even one that failed.
  [[nodiscard]] Mask untried(Index player) const {
    Mask flags = posterior.untried(player);
    for (const Profile& x : failing.profiles()) flags[x.index(player)] = false;
    return flags;
  }

  /// Every player's gains at `x`. What cannot be simulated cannot be learnt, so it counts as known.
  /// The list stops short once `z` deviations have added over `allowance` to the paired bound.
  [[nodiscard]] std::vector<Gains> gains(const MixedProfile& x, double z = 0,
                                         double allowance = infinity) const {
    return arise::gains(posterior, x, [&](Gains& player) {
      player.standard_error = where_working(player.line, std::move(player.standard_error)).max(0.0);
      allowance -= player.top(z) - player.top(0);
      return allowance >= 0;
    });
  }
};

}  // namespace arise
