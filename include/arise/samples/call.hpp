#pragma once

#include <exception>
#include <optional>
#include <string>

#include <arise/games/outcome.hpp>
#include <arise/samples/query.hpp>

namespace arise {

/// Thrown by a simulator for a profile that the game does not allow. That is no failure: the search
/// leaves the profile alone, and no deviation to it counts unless it works on some other seed.
class Infeasible : public std::exception {
 public:
  static constexpr const char* message = "the profile is infeasible";

  [[nodiscard]] const char* what() const noexcept override { return message; }
};

/// A simulator call that has ended.
struct Call {
  /// The id of a call from `Options::warm_start`.
  static constexpr int earlier = -1;

  Query query;
  /// Empty if it failed.
  std::optional<Outcome> outcome{};
  std::string error{};

  [[nodiscard]] std::optional<Seed> shared_seed() const {
    return query.id == earlier ? std::nullopt : std::optional{query.seed};
  }
  [[nodiscard]] bool is_infeasible() const { return !outcome && error == Infeasible::message; }
  [[nodiscard]] bool has_failed() const { return !outcome && !is_infeasible(); }
};

}  // namespace arise
