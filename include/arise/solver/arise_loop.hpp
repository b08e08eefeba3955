#pragma once

#include <optional>
#include <utility>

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

  /// Makes one simulator call, whose exceptions reach the caller. False once the run is over.
  bool step() {
    const std::optional<Query> query = solver_.ask();
    if (query) solver_.tell(query->id, simulator_of(game_)(*query));
    return query.has_value();
  }

  Result run() { return arise::run(solver_, simulator_of(game_)); }

  [[nodiscard]] const G& game() const { return game_; }
  [[nodiscard]] const Solver<AriseRule, K>& solver() const { return solver_; }

 private:
  G game_;
  Solver<AriseRule, K> solver_;
};

}  // namespace arise
