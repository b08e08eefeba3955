#pragma once

#include <cstdint>

#include <arise/space/profile.hpp>

namespace arise {

/// A simulator call that the solver wants.
struct Query {
  /// Counts from 0.
  int id = 0;
  Profile profile{};
  /// For the simulator's own randomness. It is below 2³¹, which suits any language.
  std::uint32_t seed = 0;
};

}  // namespace arise
