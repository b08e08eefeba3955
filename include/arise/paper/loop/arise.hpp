#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <arise/games/game.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/paper/arise_rule.hpp>
#include <arise/solver/solve.hpp>
#include <arise/solver/solver.hpp>

namespace arise {

/// Algorithm 1 of Han, Zhang and Chen (UAI 2024) on a game, a round at a time or all at once. Its
/// `Solver` holds the data and the `Posterior`, and sees to the budget, failures and the check.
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

  /// The rounds that are left, and then the answer.
  Result run() {
    if (solver_.options().jobs > 1) return arise::run(solver_, simulator_of(game_));
    while (step()) {
    }
    return answer();  // line 8
  }

  /// One round, and so one simulator call, which fails if it throws. False once the run is over, or
  /// if the call was `Cancelled`; the next step then makes it again.
  bool step() {
    const std::optional<Query> x = fit_filter_and_select();  // lines 3, 4 and 5
    if (!x) return false;
    const detail::Ending y = simulate(*x);  // line 6
    return add_to_data(y);
  }

  [[nodiscard]] const G& game() const { return game_; }
  [[nodiscard]] const Solver<AriseRule>& solver() const { return solver_; }

 private:
  /// The solver calls `Posterior::fit_if_due` (line 3), and then `AriseRule::next` takes the
  /// `RegionOfInterest` (line 4) and its greatest acquisition (line 5). Calls for the initial
  /// design, a retry or a check come first.
  std::optional<Query> fit_filter_and_select() {
    const std::vector<Query> cancelled = solver_.pending();
    return cancelled.empty() ? solver_.ask() : cancelled.front();
  }

  [[nodiscard]] detail::Ending simulate(const Query& x) const {
    return detail::make_call(simulator_of(game_), x);
  }

  bool add_to_data(const detail::Ending& y) { return detail::report(solver_, y); }

  /// `AriseRule::answer` takes the least LCB_f, unless a check has settled on a profile.
  [[nodiscard]] Result answer() const {
    Result result = solver_.result();
    if (result.stop == Stop::running) result.stop = Stop::interrupted;  // by a cancelled call
    return result;
  }

  G game_;
  Solver<AriseRule> solver_;
};

}  // namespace arise
