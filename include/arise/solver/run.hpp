#pragma once

#include <concepts>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <arise/core/returned.hpp>
#include <arise/games/outcome.hpp>
#include <arise/samples/query.hpp>
#include <arise/solver/calls.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/result.hpp>

namespace arise {

/// A function of a `Profile`, or of a `Query` if it wants a seed. It returns one utility a player,
/// as an Eigen vector, a `std::vector` or an `Outcome`, and throws to report a failed call.
template <class S>
concept Simulator = std::is_invocable_r_v<Outcome, S&, const Profile&> ||
                    std::is_invocable_r_v<Outcome, S&, const Query&>;

/// A `Solver`, or something in front of one. If it has `keep(call)`, that hears of each call on the
/// call's own thread, as soon as it ends.
template <class S>
concept AskAndTell = requires(S& solver, const Outcome& outcome, const std::string& message) {
  { solver.ask() } -> std::same_as<std::optional<Query>>;
  { solver.pending() } -> std::same_as<std::vector<Query>>;
  { solver.options() } -> std::convertible_to<Options>;
  solver.tell(0, outcome);
  solver.fail(0, message);
  solver.tell_infeasible(0);
  solver.result();
};

namespace detail {

/// False if the call was cancelled, which leaves it pending.
template <AskAndTell S>
bool report(S& solver, const Ending& call) {
  if (!call.reply) return false;
  if (call.reply->outcome) solver.tell(call.id, *call.reply->outcome);
  if (call.reply->has_failed()) solver.fail(call.id, call.reply->error);
  if (call.reply->is_infeasible()) solver.tell_infeasible(call.id);
  return true;
}

[[noreturn]] inline void rethrow_with(const std::exception_ptr& first,
                                      const std::vector<std::string>& more) {
  if (more.empty()) std::rethrow_exception(first);
  const auto joined = [&](std::string all, const char* separator) {
    for (const std::string& each : more) all += separator + each;
    return all;
  };
  try {
    std::rethrow_exception(first);
  } catch (const InvalidInput& error) {
    throw InvalidInput{joined(error.what(), "; also, ")};
  } catch (const std::exception& error) {
    throw std::runtime_error{joined(error.what(), "\n")};
  }
}

}  // namespace detail

/// Makes the calls that `solver` has pending and then those that it asks for, `Options::jobs` at a
/// time, until it stops. Calls that are under way when it stops are awaited and told.
template <AskAndTell S, Simulator F>
auto run(S& solver, F&& simulator) -> decltype(solver.result()) {
  const auto simulate = [&](const Query& query) -> Outcome {
    if constexpr (std::invocable<F&, const Profile&>) {
      detail::require_evaluated<decltype(simulator(query.profile))>();
      return simulator(query.profile);
    } else {
      detail::require_evaluated<decltype(simulator(query))>();
      return simulator(query);
    }
  };
  const std::vector<Query> left_over = solver.pending();
  auto next_left_over = left_over.begin();
  const auto on_end = [&]([[maybe_unused]] const detail::Ending& call) {
    if constexpr (requires { solver.keep(call); }) solver.keep(call);
  };
  detail::Calls calls{simulate, on_end, solver.options().jobs};
  bool cancelled = false;
  std::exception_ptr refusal;
  std::vector<std::string> later_refusals;
  const auto start_one = [&] {
    if (cancelled || refusal || !calls.has_room() || calls.has_ended()) return false;
    const std::optional<Query> query =
        next_left_over != left_over.end() ? *next_left_over++ : solver.ask();
    if (query) calls.start(*query);
    return query.has_value();
  };
  while (true) {
    try {
      if (start_one()) continue;
      if (calls.is_idle()) break;
      if (!detail::report(solver, calls.wait())) cancelled = true;
    } catch (const std::exception& error) {
      // The calls under way are still worth keeping, or naming if they cannot be kept.
      if (refusal) later_refusals.emplace_back(error.what());
      if (!refusal) refusal = std::current_exception();
    }
  }
  if (refusal) detail::rethrow_with(refusal, later_refusals);
  auto result = solver.result();
  if (cancelled && result.stop == Stop::running) result.stop = Stop::interrupted;
  return result;
}

}  // namespace arise
