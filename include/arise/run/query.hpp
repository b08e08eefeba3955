#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <arise/core/random.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// Seeds from here on only tell imported calls apart, and never go to a simulator.
inline constexpr Seed first_foreign_seed = Seed{1} << 31U;

/// Named numbers that set the rules of a game, such as a price cap.
using Parameters = std::map<std::string, double>;

/// A simulator call that the solver wants.
struct Query {
  /// Counts from 0.
  int id = 0;
  Profile profile{};
  /// For the simulator's own randomness. A check runs several profiles on one seed.
  Seed seed = 0;
  /// Those of the options.
  Parameters parameters{};
};

namespace detail {

/// The labels of a run's independent random streams.
enum Stream : std::uint64_t {
  design_stream = 1ULL << 40U,
  seed_stream,
  rule_stream,
  check_stream,
  descent_stream,
  pairing_stream,
  scout_stream,
  measuring_stream
};

inline Seed draw_seed(Random random) { return static_cast<Seed>(random() >> 33U); }

}  // namespace detail
}  // namespace arise
