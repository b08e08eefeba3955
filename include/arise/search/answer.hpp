#pragma once

#include <optional>

#include <arise/core/types.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise {

/// What ARISE's region of interest looked like when the answer was chosen.
struct RegionSummary {
  Index size = 0;
  /// The model sees no pure equilibrium on the grid.
  bool no_equilibrium = false;
  /// [min LCB_f, min UCB_f]: the model's interval for the least loss of any profile.
  Interval least_loss{};
};

struct Answer {
  MixedProfile profile{};
  std::optional<RegionSummary> region{};
};

}  // namespace arise
