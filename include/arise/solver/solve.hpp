#pragma once

#include <utility>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/returned.hpp>
#include <arise/games/game.hpp>
#include <arise/games/outcome.hpp>
#include <arise/rules/mixed_rule.hpp>
#include <arise/run/options.hpp>
#include <arise/run/query.hpp>
#include <arise/run/result.hpp>
#include <arise/solver/run.hpp>
#include <arise/solver/solver.hpp>

namespace arise {

/// `game` as a `Simulator` whose noise comes from each query's seed. The game must outlive it.
template <Game G>
auto simulator_of(const G& game) {
  return [&game](const Query& query) -> Outcome {
    Random random{query.seed};
    detail::require_evaluated<decltype(game.simulate(query.profile, random))>();
    return game.simulate(query.profile, random);
  };
}

/// Searches `space` for the profile of least loss.
template <Simulator S, Rule R = DefaultRule, KernelChoice K = DefaultKernel>
Result solve(const ProfileSpace& space, S&& simulator, const Options& options = {}, R rule = {},
             const K& kernel = {}) {
  Solver<R> solver{space, options, std::move(rule), kernel};
  return run(solver, simulator);
}

template <Game G, Rule R = DefaultRule, KernelChoice K = DefaultKernel>
Result solve(const G& game, const Options& options = {}, R rule = {}, const K& kernel = {}) {
  return solve(game.space(), simulator_of(game), options, std::move(rule), kernel);
}

/// Searches a finite `space` for mixed strategies of least loss, which `Result::strategies` holds.
template <Simulator S, KernelChoice K = DefaultKernel>
Result solve_mixed(const ProfileSpace& space, S&& simulator, const Options& options = {},
                   const K& kernel = {}) {
  return solve(space, simulator, options, MixedRule{}, kernel);
}

template <Game G, KernelChoice K = DefaultKernel>
Result solve_mixed(const G& game, const Options& options = {}, const K& kernel = {}) {
  return solve(game, options, MixedRule{}, kernel);
}

/// Audits `x` within `options.budget` calls. `Solver::audit` does so after a search.
template <Simulator S>
Result audit(const ProfileSpace& space, S&& simulator, const MixedProfile& x,
             const Options& options) {
  Solver solver{space, options};
  solver.audit(x, options.budget);
  return run(solver, simulator);
}

/// Proves the loss of `x` within `options.epsilon` (`Stop::target_reached`) or above it
/// (`Stop::refuted`), unless the budget ends first. `Solver::verify` does so after a search.
template <Simulator S>
Result verify(const ProfileSpace& space, S&& simulator, const MixedProfile& x,
              const Options& options) {
  if (!options.target()) throw InvalidInput{"epsilon is not set; a proof needs a target"};
  Solver solver{space, options};
  solver.verify(x, *options.target(), options.budget, options.verify.value_or(Verification{}));
  return run(solver, simulator);
}

}  // namespace arise
