#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <arise/core/returned.hpp>
#include <arise/games/outcome.hpp>
#include <arise/run/call.hpp>
#include <arise/run/options.hpp>
#include <arise/run/query.hpp>
#include <arise/run/result.hpp>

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

/// The two sides of a run, with their types erased.
struct Parties {
  std::function<std::optional<Query>()> ask;
  std::function<Outcome(const Query&)> simulate;
  /// Runs on the call's own thread, and must not throw.
  std::function<void(const Ending&)> keep;
  std::function<void(int id, const Reply&)> tell;
};

/// Makes the `pending` calls, and then those that are asked for. False if one was cancelled.
bool make_calls(const Parties& parties, const std::vector<Query>& pending, int jobs);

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
  const auto keep = [&]([[maybe_unused]] const detail::Ending& call) {
    if constexpr (requires { solver.keep(call); }) solver.keep(call);
  };
  const auto tell = [&](int id, const Reply& reply) {
    if (reply.outcome) solver.tell(id, *reply.outcome);
    if (reply.has_failed()) solver.fail(id, reply.error);
    if (reply.is_infeasible()) solver.tell_infeasible(id);
  };
  const bool is_whole = detail::make_calls({[&] { return solver.ask(); }, simulate, keep, tell},
                                           solver.pending(), solver.options().jobs);
  auto result = solver.result();
  if (!is_whole && result.stop == Stop::running) result.stop = Stop::interrupted;
  return result;
}

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/solver/run.ipp>
#endif
