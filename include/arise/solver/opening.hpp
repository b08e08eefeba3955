#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/search/initial_design.hpp>
#include <arise/solver/ledger.hpp>
#include <arise/solver/records.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// The calls before the rule takes over: the initial design, and then random ones while too few
/// have succeeded for a fit.
class Opening {
 public:
  Opening() = default;

  /// What `records` hold already stands in for as many of the `initial` calls.
  Opening(const ProfileSpace& space, int initial, const Records& records, Random random)
      : design_{initial_design(space, std::max(initial - records.distinct_successes(), 0), random)},
        enough_to_fit_{static_cast<int>(std::min(space.size(), (initial + 1.0) / 2))} {}

  [[nodiscard]] bool is_asked() const { return asked_ == std::ssize(design_); }
  [[nodiscard]] bool can_fit(const Records& records) const {
    return records.distinct_successes() >= enough_to_fit_;
  }

  /// An `exact` simulator is never asked the same profile twice.
  std::optional<Profile> next(const ProfileSpace& space, const Records& records,
                              const Ledger& ledger, bool exact, Random& random) {
    while (!is_asked()) {
      const Profile& x = design_[asked_++];
      if (!exact || (records.at(x).count() == 0 && ledger.first_not_pending({x}))) return x;
    }
    if (exact || can_fit(records) || ledger.asked() >= 4 * enough_to_fit_) return std::nullopt;
    return with_few_actions(space, space.random_profile(random), 3, random);
  }

 private:
  std::vector<Profile> design_;
  Index asked_ = 0;
  int enough_to_fit_ = 1;
};

}  // namespace arise::detail
