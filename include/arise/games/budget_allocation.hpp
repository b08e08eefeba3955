#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/games/formula_game.hpp>
#include <arise/space/action_set.hpp>

namespace arise {
namespace detail {

/// wins_i · ∫₀¹ Π_{j≠i} (1 - τ·wins_j) dτ: the chance that i wins a customer before anyone else.
inline double first_to_win(const Eigen::VectorXd& wins, Index i) {
  // Bernstein coefficients stay in [0, 1] for any number of players; the integral is their mean.
  Eigen::VectorXd coefficients = filled_vector(wins.size(), 1);
  Index degree = 0;
  for (Index j = 0; j < wins.size(); ++j) {
    if (j == i) continue;
    for (Index k = ++degree; k > 0; --k) {
      const double share = static_cast<double>(k) / static_cast<double>(degree);
      coefficients[k] = (1 - share) * coefficients[k] + share * (1 - wins[j]) * coefficients[k - 1];
    }
  }
  return wins[i] * std::accumulate(coefficients.data(), coefficients.data() + wins.size(), 0.0) /
         static_cast<double>(wins.size());
}

}  // namespace detail

namespace games {

struct BudgetAllocationOptions {
  int players = 2;
  /// What each advertiser may spend.
  double total = 6;
  std::vector<double> cost{1, 2, 1, 2};
  std::vector<int> capacity{3, 2, 3, 2};
  /// The chance that one unit on a channel (row) wins a customer (column).
  Eigen::MatrixXd reach{{0, 0, 0.48, 0, 0.22, 0.53, 0.05, 0.5, 0, 0.31, 0, 0},
                        {0, 0, 0, 0.35, 0.6, 0.49, 0.39, 0.59, 0, 0.14, 0, 0.07},
                        {0, 0, 0.31, 0, 0, 0, 0, 0.19, 0.06, 0, 0, 0.16},
                        {0, 0, 0, 0.13, 0.2, 0.53, 0.33, 0, 0.4, 0, 0.1, 0}};
  double noise = 0.025;
};

/// Advertisers buy whole units of channels, arrive in a random order, and earn the customers whom
/// they are the first to win (Maehara, Yabe and Kawarabayashi, ICML 2015).
inline FormulaGame budget_allocation(const BudgetAllocationOptions& options = {}) {
  const ActionSet plans = ActionSet::plans(options.cost, options.capacity, options.total);
  detail::require(options.reach.rows() == plans.dimension(), "reach has ", options.reach.rows(),
                  " rows; it needs one for each of the ", plans.dimension(), " channels");
  for (Index k = 0; k < options.reach.size(); ++k)
    detail::require(Interval{0, 1}.contains(options.reach(k)),
                    "reach has an entry outside [0, 1]; its entries are probabilities");
  const auto customers = [reach = options.reach](const Profile& x) -> Eigen::VectorXd {
    Eigen::VectorXd won = detail::filled_vector(x.players());
    Eigen::VectorXd wins(x.players());
    for (Index z = 0; z < reach.cols(); ++z) {
      for (Index i = 0; i < x.players(); ++i) {
        double missed = 1;
        for (Index s = 0; s < reach.rows(); ++s)
          missed *= std::pow(1 - reach(s, z), x.action(i)[s]);
        wins[i] = 1 - missed;
      }
      for (Index i = 0; i < x.players(); ++i) won[i] += detail::first_to_win(wins, i);
    }
    return won;
  };
  return {ProfileSpace::repeated(plans, options.players), customers, options.noise};
}

}  // namespace games
}  // namespace arise
