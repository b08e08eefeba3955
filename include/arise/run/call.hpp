#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include <arise/games/outcome.hpp>
#include <arise/run/query.hpp>

namespace arise {

/// Thrown by a simulator for a profile that the game does not allow. That is no failure: the search
/// leaves the profile alone, and no deviation to it counts unless it works on some other seed.
class Infeasible : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the profile is infeasible"; }
};

/// Thrown by a simulator to end the run at once. The call is neither a result nor a failure: it
/// stays pending, and so does any other that ends this way.
class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the call was cancelled"; }
};

/// A simulator's answer to one query.
struct Reply {
  enum class Status : char { done, failed, infeasible };

  Status status = Status::failed;
  /// Only if it is done.
  std::optional<Outcome> outcome{};
  /// Why there is no outcome, for people to read.
  std::string error{};

  static Reply failure(std::string error) { return {Status::failed, {}, std::move(error)}; }
  static Reply infeasible() { return {Status::infeasible, {}, Infeasible{}.what()}; }

  /// A value that is not finite makes it a failure.
  static Reply of(Outcome outcome) {
    if (std::optional<std::string> fault = outcome.fault()) return failure(std::move(*fault));
    return {Status::done, std::move(outcome)};
  }

  [[nodiscard]] bool is_infeasible() const { return status == Status::infeasible; }
  [[nodiscard]] bool has_failed() const { return status == Status::failed; }
};

/// A simulator call that has ended.
struct Call : Reply {
  /// The id of a call from `Options::warm_start`.
  static constexpr int earlier = -1;

  Query query;

  [[nodiscard]] std::optional<Seed> shared_seed() const {
    return query.id == earlier ? std::nullopt : std::optional{query.seed};
  }
};

namespace detail {

struct Ending {
  int id = 0;
  /// Nothing if the call was cancelled.
  std::optional<Reply> reply{};
};

}  // namespace detail
}  // namespace arise
