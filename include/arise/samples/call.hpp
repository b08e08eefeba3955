#pragma once

#include <optional>
#include <string>

#include <arise/gp/outcome.hpp>
#include <arise/samples/query.hpp>

namespace arise {

/// A simulator call that has ended.
struct Call {
  /// The id of a call from `Options::warm_start`.
  static constexpr int earlier = -1;

  Query query;
  /// Empty if it failed.
  std::optional<Outcome> outcome{};
  std::string error{};
};

}  // namespace arise
