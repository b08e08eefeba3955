#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/run/criterion.hpp>
#include <arise/search/gains.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>

namespace arise {
namespace detail {

struct Candidate {
  Profile profile{};
  double loss = infinity;
};

/// The equilibria that a search has checked already. Another answer is a copy of one if no ridge of
/// loss lies on the straight way between the two, for it is then the same answer, blurred.
struct KnownEquilibria {
  std::vector<MixedProfile> all{};
  double rounding = 0;
  /// Between pure profiles, a ridge rises this far above both ends.
  double ridge = 0;
  /// Mixtures whose probabilities are all this near are one, whatever lies between.
  double blur = 0;
};

class FailingRegion;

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
  /// Where the simulator seems not to work; null if it works everywhere.
  std::shared_ptr<const detail::FailingRegion> failing{};
  /// The profiles that an audit turned down, with the loss that their raw samples showed.
  std::map<Profile, double> refuted{};
  /// Where a search along lines begins: the last round's best profiles, best first.
  std::vector<Profile> starts{};
  /// The answer must be no copy of these.
  detail::KnownEquilibria known{};
  Criterion criterion = Criterion::loss;
  /// The latest seeds, with the profiles that each has had.
  std::map<Seed, std::vector<Profile>> seeds{};
  /// For choices that must not depend on a rule's other draws.
  Random random{0};
  /// How hard such a search tries.
  int effort = 1;
  /// Filled by `shortlist()`.
  mutable std::vector<detail::Candidate> shortlist{};

  /// Whether a round can afford values at every profile, rather than along a few lines.
  [[nodiscard]] bool enumerates() const;

  /// `score` with minus infinity where the simulator seems not to work.
  [[nodiscard]] Eigen::ArrayXd where_working(const Grid& grid, Eigen::ArrayXd score) const;

  /// `score` with minus infinity at every profile that is not worth asking.
  [[nodiscard]] Eigen::ArrayXd where_open(const Grid& grid, Eigen::ArrayXd score) const;

  /// The open profile of greatest score; ties go to the lowest position. If no open profile has a
  /// score above minus infinity, the least certain one.
  [[nodiscard]] Profile best(const Grid& grid, Eigen::ArrayXd score) const;

  /// The same among `queries`.
  [[nodiscard]] Profile best(const std::vector<Profile>& queries,
                             const Eigen::ArrayXd& score) const;

  /// Swaps within a role make no difference.
  [[nodiscard]] bool is_taken(const Profile& x) const;

  /// Flags the profiles where the simulator seems not to work.
  [[nodiscard]] Mask fails(const std::vector<Profile>& profiles) const;

  /// Flags the queries that are worth asking.
  [[nodiscard]] Mask are_open(const std::vector<Profile>& queries) const;

  /// Flags the listed actions of `player` that no call has used, not even one that failed.
  [[nodiscard]] Mask untried(Index player) const;

  /// Every player's gains at `x`. What cannot be simulated cannot be learnt, so it counts as known.
  /// The list stops short once `z` standard errors have added over `allowance` to the paired bound.
  [[nodiscard]] std::vector<Gains> gains(const MixedProfile& x, double z = 0,
                                         double allowance = infinity) const;
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/search/search_state.ipp>
#endif
