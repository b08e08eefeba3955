#pragma once

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

#include <arise/core/random.hpp>
#include <arise/games/game.hpp>
#include <arise/gp/outcome.hpp>
#include <arise/rules/arise_rule.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/query.hpp>
#include <arise/solver/result.hpp>
#include <arise/solver/solver.hpp>

namespace arise {

/// A function of a `Profile`, or of a `Query` if it wants a seed. It returns one utility a player,
/// as an Eigen vector or an `Outcome`.
template <class S>
concept Simulator = std::is_invocable_r_v<Outcome, S&, const Profile&> ||
                    std::is_invocable_r_v<Outcome, S&, const Query&>;

namespace detail {

template <Simulator S>
Outcome simulate(S& simulator, const Query& query) {
  if constexpr (std::invocable<S&, const Profile&>) {
    return simulator(query.profile);
  } else {
    return simulator(query);
  }
}

}  // namespace detail

/// `game` as a `Simulator` whose noise comes from each query's seed. The game must outlive it.
template <Game G>
auto simulator_of(const G& game) {
  return [&game](const Query& query) -> Outcome {
    Random random{query.seed};
    return game.simulate(query.profile, random);
  };
}

/// Searches `space` for the profile of least loss.
template <Simulator S, Rule R = DefaultRule, KernelChoice K = DefaultKernel>
Result solve(const ProfileSpace& space, S&& simulator, const Options& options = {}, R rule = {},
             const K& kernel = {}) {
  Solver<R, K> solver{space, options, std::move(rule), kernel};
  while (const std::optional<Query> query = solver.ask()) {
    solver.tell(query->id, detail::simulate(simulator, *query));
  }
  return solver.result();
}

template <Game G, Rule R = DefaultRule, KernelChoice K = DefaultKernel>
Result solve(const G& game, const Options& options = {}, R rule = {}, const K& kernel = {}) {
  return solve(game.space(), simulator_of(game), options, std::move(rule), kernel);
}

}  // namespace arise
