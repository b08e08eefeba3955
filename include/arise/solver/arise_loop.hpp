#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <arise/games/game.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/rules/arise_rule.hpp>
#include <arise/solver/solve.hpp>
#include <arise/solver/solver.hpp>

namespace arise {

/// The published loop on a game, a round at a time or all at once.
///
///     Arise search{games::saddle(), options};
///     Result result = search.run();
template <Game G, KernelChoice K = DefaultKernel>
class Arise {
 public:
  explicit Arise(G game, const Options& options = {}, const K& kernel = {}, AriseRule rule = {})
      : game_{std::move(game)}, solver_{game_.space(), options, std::move(rule), kernel} {}

  Arise(G game, const Options& options, AriseRule rule)
      : Arise{std::move(game), options, K{}, std::move(rule)} {}

  /// Makes one simulator call, which fails if it throws. False once the run is over, or if the call
  /// was `Cancelled`; the next step then makes it again.
  bool step() {
    const std::vector<Query> pending = solver_.pending();
    const std::optional<Query> query = pending.empty() ? solver_.ask() : pending.front();
    return query && detail::report(solver_, detail::make_call(simulator_of(game_), *query));
  }

  Result run() { return arise::run(solver_, simulator_of(game_)); }

  [[nodiscard]] const G& game() const { return game_; }
  [[nodiscard]] const Solver<AriseRule, K>& solver() const { return solver_; }

 private:
  G game_;
  Solver<AriseRule, K> solver_;
};

}  // namespace arise
