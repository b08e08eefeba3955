#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/tape.hpp>

namespace arise::detail {

/// A call to make. Without a seed, any new one will do.
struct Request {
  Profile profile{};
  std::optional<Seed> seed{};

  void record(Tape& tape) { tape(profile, seed); }
};

/// Calls that have been planned, and are asked in order.
struct CallQueue {
  std::vector<Request> calls{};
  Index asked = 0;

  [[nodiscard]] std::optional<Request> next() const {
    return asked < std::ssize(calls) ? std::optional{calls[asked]} : std::nullopt;
  }

  /// Hears of every call that is asked, whoever planned it.
  void tick_off(const Request& call) {
    const std::optional<Request> due = next();
    if (due && due->profile == call.profile && (!due->seed || due->seed == call.seed)) ++asked;
  }

  void record(Tape& tape) { tape(calls, asked); }
};

}  // namespace arise::detail
