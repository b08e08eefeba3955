#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/games/normal_form.hpp>
#include <arise/search/barrier_path.hpp>
#include <arise/search/lemke_howson.hpp>
#include <arise/space/mixed_profile.hpp>

// Equilibria of games whose tables are known. Players of one role get one strategy.
namespace arise::detail {

/// Gains are shares of a player's range.
struct EquilibriumTuning {
  static constexpr double negligible_gain = 1e-11;  // rounding
  static constexpr Index pivot_paths = 256;   // after these, a barrier path is the better hope
  static constexpr Index pivots = 20;         // allowed at first, even in a tiny game
  static constexpr Index pivots_a_label = 4;  // and these: most paths are shorter

  static constexpr int barrier_paths = 8;        // the first nearly always serves
  static constexpr int barrier_steps = 2000;     // ends a path that has fallen into a loop
  static constexpr double first_barrier = 0.01;  // above this τ, no point is worth checking
  static constexpr double last_barrier = 1e-10;  // below it, τ² is lost in rounding
  static constexpr double pivoting_work = 500;   // for each profile of a restricted game
  static constexpr double barrier_work = 2e4;
  static constexpr double full_support = 1e-8;  // a penalty: each action played costs calls
};

/// Of the strategies on offer, keeps those that check out best.
struct BestChecked {
  const NormalForm& game;
  Strategies strategies{};
  double gain = infinity;

  void offer(Strategies offered, double penalty = 0) {
    const double checked = game.greatest_gain(offered) + penalty;
    if (checked >= gain && !strategies.empty()) return;
    gain = checked;
    strategies = std::move(offered);
  }
};

/// By pivoting for two players, and otherwise, or if that fails its check, along barrier paths.
inline Strategies solve_whole(const NormalForm& game) {
  using Tuning = EquilibriumTuning;
  BestChecked best{game};
  // A game's paths differ hugely in length. So each attempt takes another label, last ones first,
  // and every 2ᵏ-th may go 2ᵏ times as far.
  for (Index k = 1;
       game.players() == 2 && k <= Tuning::pivot_paths && best.gain > Tuning::negligible_gain;
       ++k) {
    const Index labels = game.size(0) + game.size(1);
    std::optional<Strategies> found =
        lemke_howson(game, (k - 1) * (labels - 1) % labels,
                     (k & -k) * (Tuning::pivots + Tuning::pivots_a_label * labels));
    if (found) best.offer(std::move(*found));
  }
  Random random{0};
  for (int attempt = 0;
       attempt < Tuning::barrier_paths &&
       best.gain > (attempt == 0 ? Tuning::negligible_gain : 2 * Tuning::full_support);
       ++attempt) {
    BarrierPath path{game, random};
    best.offer(path.strategies(false), 1);
    for (int step = 0; step < Tuning::barrier_steps && best.gain > Tuning::negligible_gain &&
                       path.barrier() > Tuning::last_barrier && path.advance();
         ++step) {
      if (path.barrier() > Tuning::first_barrier) continue;
      best.offer(path.strategies(true));
      best.offer(path.strategies(false), Tuning::full_support);
    }
  }
  return best.strategies;
}

/// Solves the game of the actions that `start` plays, adds the best responses to that, and so on.
/// So it finds small supports, near `start` where it can, and never works on a whole large table.
/// It adds roughly its operations to `work`.
inline MixedProfile equilibrium_near(const ProfileSpace& space, const NormalForm& game,
                                     const MixedProfile& start, double& work) {
  std::vector<std::vector<Index>> kept(game.players());
  for (const Index i : game.representatives()) kept[i] = start.support(i);
  Strategies strategies(game.players());
  for (bool grown = true; grown;) {
    const NormalForm small = game.restricted(kept);
    const Strategies part = solve_whole(small);
    const auto cells = static_cast<double>(small.table(0).size());
    work += space.size() + (game.players() == 2 ? EquilibriumTuning::pivoting_work
                                                : EquilibriumTuning::barrier_work) *
                               (cells + 100);
    for (const Index i : game.representatives()) {
      strategies[i] = filled_vector(game.size(i));
      for (Index k = 0; k < part[i].size(); ++k) strategies[i][kept[i][k]] = part[i][k];
    }
    grown = false;
    for (const Index i : game.representatives()) {
      const auto [action, gain] = game.best_response(strategies, i);
      if (gain <= EquilibriumTuning::negligible_gain ||
          std::count(kept[i].begin(), kept[i].end(), action) > 0)
        continue;
      kept[i].push_back(action);
      grown = true;
    }
  }
  for (Index i = 0; i < game.players(); ++i) strategies[i] = strategies[game.first_of_role(i)];
  return {space, std::move(strategies)};
}

}  // namespace arise::detail
