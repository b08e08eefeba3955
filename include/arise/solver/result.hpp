#pragma once

#include <optional>
#include <string_view>

#include <arise/core/types.hpp>
#include <arise/rules/rule.hpp>
#include <arise/space/profile.hpp>

namespace arise {

enum class Stop : char { running, budget_spent, interrupted };

constexpr std::string_view name(Stop stop) {
  switch (stop) {
    case Stop::budget_spent:
      return "budget_spent";
    case Stop::interrupted:
      return "interrupted";
    case Stop::running:
      break;
  }
  return "running";
}

struct Result {
  /// Empty until a simulator call has succeeded.
  Profile profile{};
  /// Simulator calls told so far.
  int evaluations = 0;
  Stop stop = Stop::running;
  /// Where the model alone puts the profile's loss, at 3 deviations. It can be confidently wrong.
  Interval model_loss{0, infinity};
  /// Only from `AriseRule`.
  std::optional<RegionSummary> region{};
};

}  // namespace arise
