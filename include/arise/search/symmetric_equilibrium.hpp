#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/random.hpp>
#include <arise/core/tableau.hpp>
#include <arise/space/crowd.hpp>

// Equilibria with one mixture a role, for any number of players.
namespace arise::detail {

/// Each role's expected utility from each action, given each role's mixture.
using CrowdUtilities = std::function<Eigen::VectorXd(const Eigen::VectorXd&)>;

/// `payoffs(player, counts)` has a row for each of the player's actions and a column for each
/// situation.
inline CrowdUtilities tabulated(
    const Crowd& crowd,
    const std::function<Eigen::MatrixXd(Index, const Eigen::MatrixXd&)>& payoffs) {
  struct RoleTable {
    Eigen::MatrixXd counts;
    Eigen::VectorXd arrangements;
    Eigen::MatrixXd payoffs;
  };
  std::vector<RoleTable> tables;
  const Eigen::VectorXd everything = filled_vector(crowd.size(), 1);
  for (const Crowd::Role& role : crowd.roles()) {
    const Eigen::MatrixXd counts = crowd.situations(role.first(), everything).counts;
    tables.push_back({counts, Crowd::arrangements(counts), payoffs(role.first(), counts)});
  }
  return [tables = std::move(tables)](const Eigen::VectorXd& p) {
    Eigen::VectorXd all(0);
    for (const RoleTable& table : tables)
      all =
          joined(all, multiply(table.payoffs, Crowd::chances(table.counts, table.arrangements, p)));
    return all;
  };
}

/// The same from one player's utility at a profile.
inline CrowdUtilities tabulated_by_profile(
    const Crowd& crowd, const std::function<double(const Profile&, Index)>& utility) {
  return tabulated(crowd, [&](Index player, const Eigen::MatrixXd& counts) {
    Eigen::MatrixXd table(crowd.role_of(player).actions, counts.cols());
    for (Index k = 0; k < table.size(); ++k)
      table(k) =
          utility(crowd.seated(counts.col(k / table.rows()), player, k % table.rows()), player);
    return table;
  });
}

/// ∂U/∂p_b for the entries b that `moves`, as each role's mixture is scaled back to sum to 1.
inline Eigen::MatrixXd utility_slopes(const Crowd& crowd, const CrowdUtilities& utilities,
                                      const Eigen::VectorXd& p, const Eigen::VectorXd& at_p,
                                      const Mask& moves) {
  constexpr double step = 1e-6;
  Eigen::MatrixXd slopes = filled_matrix(p.size(), p.size());
  for (Index b = 0; b < p.size(); ++b) {
    if (!moves[b]) continue;
    Eigen::VectorXd moved = p;
    moved[b] += step;
    slopes.col(b) = (utilities(crowd.normalised(std::move(moved))) - at_p) / step;
  }
  return slopes;
}

/// Replicator steps lead towards a stable equilibrium, and Newton's method on its support ends
/// there.
class SymmetricSolver {
 public:
  struct Point {
    Eigen::VectorXd p{};
    Eigen::VectorXd utilities{};
    /// Each utility less that of its role's mixture.
    Eigen::VectorXd gains{};
    double regret = infinity;
  };

  SymmetricSolver(const Crowd& crowd, CrowdUtilities utilities)
      : crowd_{crowd}, utilities_{std::move(utilities)} {}

  /// The operations that its equations have taken so far.
  mutable double work = 0;

  /// The best of up to this many `starts`, the first of which is `start`. Its regret is recomputed.
  Point solve(const Eigen::VectorXd& start, int starts, Random random) {
    Point best = polished(begin_at(start));
    for (int k = 0; k < starts && !is_solved(best); ++k) {
      Point next = polished(replicated(k == 0 ? start : random_mixture(random),
                                       k % 2 == 0 ? Tuning::replicator_steps : 0));
      if (next.regret < best.regret) best = std::move(next);
    }
    return best;
  }

  /// From an equilibrium of a game that differs a little. Its support is the best first guess.
  Point follow(const Eigen::VectorXd& start) {
    const std::optional<Eigen::VectorXd> kept =
        linear_equilibrium(begin_at(start), start.array() > 0);
    if (Point same = kept ? polished(at(*kept)) : Point{}; is_solved(same)) return same;
    return solve(start, 1, Random{0});
  }

  /// From a random start: a `stable` one, where the replicator dynamics lead, or else any.
  Point explore(Random& random, bool stable) {
    scale_ = std::max(at(filled_vector(crowd_.size(), 1)).gains.cwiseAbs().maxCoeff(),
                      at(random_mixture(random)).gains.cwiseAbs().maxCoeff()) +
             1e-300;
    return polished(replicated(random_mixture(random), stable ? Tuning::replicator_steps : 0));
  }

  [[nodiscard]] bool is_solved(const Point& point) const {
    return point.regret <= Tuning::negligible * scale_;
  }

 private:
  /// Utilities are in units of the greatest gain seen at the start.
  struct Tuning {
    static constexpr double negligible = 1e-10;
    static constexpr int replicator_steps = 80;
    static constexpr double rate = 0.4;      // more overshoots where crowding is steep
    static constexpr double revival = 1e-3;  // the replicator never revives an action of chance 0
    static constexpr int newton_steps = 25;
    static constexpr double shortest_step = 0.05;
    static constexpr double ridge = 1e-12;  // keeps ties from making the equations singular
  };

  [[nodiscard]] Point at(const Eigen::VectorXd& weights) const {
    Point point{crowd_.normalised(weights)};
    point.utilities = utilities_(point.p);
    point.gains = crowd_.gains(point.p, point.utilities);
    point.regret = point.gains.allFinite() ? point.gains.maxCoeff() : infinity;
    return point;
  }

  /// Sets the units too.
  Point begin_at(const Eigen::VectorXd& start) {
    const Point even = at(filled_vector(crowd_.size(), 1));
    Point point = at(start);
    scale_ = std::max({even.gains.cwiseAbs().maxCoeff(), point.gains.cwiseAbs().maxCoeff(),
                       1e-4 * even.utilities.cwiseAbs().maxCoeff(), 1e-300});
    return point;
  }

  [[nodiscard]] Eigen::VectorXd random_mixture(Random& random) const {
    Eigen::VectorXd weights(crowd_.size());
    for (double& each : weights) each = std::pow(std::log(1 - random.uniform()), 2) + 1e-12;
    return weights;
  }

  /// The mean of the path's second half, which is near an equilibrium even where the path circles.
  [[nodiscard]] Point replicated(const Eigen::VectorXd& start, int steps) const {
    Point point = at(start);
    Eigen::VectorXd total = point.p;
    for (int step = 0; step < steps; ++step) {
      Eigen::VectorXd next = point.p;
      for (Index a = 0; a < next.size(); ++a)
        next[a] = std::max(next[a], Tuning::revival) *
                  std::exp(std::clamp(Tuning::rate * point.gains[a] / scale_, -1.0, 1.0));
      point = at(next);
      total = 2 * step < steps ? point.p : Eigen::VectorXd{total + point.p};
    }
    return at(total);
  }

  [[nodiscard]] Point polished(Point point) const {
    for (int step = 0; step < Tuning::newton_steps && !is_solved(point); ++step) {
      const std::optional<Eigen::VectorXd> target =
          linear_equilibrium(point, point.p.array() + point.gains.array() / scale_ > 0);
      std::optional<Point> better;
      for (double share = 1; target && !better && share > Tuning::shortest_step; share /= 2) {
        if (Point next = at(share * *target + (1 - share) * point.p); next.regret < point.regret)
          better = std::move(next);
      }
      if (!better) break;
      point = std::move(*better);
    }
    return point;
  }

  /// An equilibrium of the game as it is to first order at `point`. Actions leave the support while
  /// one has a negative chance, and join it while one gains.
  [[nodiscard]] std::optional<Eigen::VectorXd> linear_equilibrium(const Point& point,
                                                                  Mask support) const {
    const Mask moves = point.p.array() > 0 || point.gains.array() > 0;
    const Eigen::MatrixXd slopes =
        utility_slopes(crowd_, utilities_, point.p, point.utilities, moves) / scale_;
    const Eigen::VectorXd intercepts = point.gains / scale_ - multiply(slopes, point.p);
    std::optional<Eigen::VectorXd> found;
    for (Index change = 0; change <= 2 * crowd_.size(); ++change) {
      found = indifference(slopes, intercepts, support);
      if (!found) return std::nullopt;
      const Eigen::VectorXd values = intercepts + multiply(slopes, found->head(crowd_.size()));
      Index worst = -1;
      double most = Tuning::negligible;
      for (Index r = 0; r < std::ssize(crowd_.roles()); ++r) {
        const Crowd::Role& role = crowd_.roles()[r];
        for (Index a = role.offset; a < role.offset + role.actions; ++a) {
          const double fault = support[a] ? -(*found)[a] : values[a] - (*found)[crowd_.size() + r];
          if (moves[a] && fault > most) std::tie(worst, most) = std::pair{a, fault};
        }
      }
      if (worst < 0) break;
      support[worst] = !support[worst];
    }
    return (support && found->head(crowd_.size()).array() > 0)
        .select(found->head(crowd_.size()), 0);
  }

  /// The chances, and then each role's value, that make all actions of the support equally good.
  [[nodiscard]] std::optional<Eigen::VectorXd> indifference(const Eigen::MatrixXd& slopes,
                                                            const Eigen::VectorXd& intercepts,
                                                            const Mask& support) const {
    std::vector<Index> places;
    for (Index a = 0; a < crowd_.size(); ++a) {
      if (support[a]) places.push_back(a);
    }
    const Index played = std::ssize(places);
    const Index unknowns = played + std::ssize(crowd_.roles());
    work += std::pow(unknowns, 3) / 2 + std::pow(crowd_.size(), 2);
    Tableau system{unknowns, unknowns};
    for (Index k = 0, r = 0; k < played; ++k) {
      while (places[k] >= crowd_.roles()[r].offset + crowd_.roles()[r].actions) ++r;
      for (Index j = 0; j < played; ++j) system(k, j) = slopes(places[k], places[j]);
      system(k, k) -= Tuning::ridge;
      system(k, played + r) = -1;
      system(k, unknowns) = -intercepts[places[k]];
      system(played + r, k) = system(played + r, unknowns) = 1;
    }
    const std::optional<Eigen::VectorXd> solved = system.solve();
    if (!solved) return std::nullopt;
    Eigen::VectorXd all = filled_vector(crowd_.size() + unknowns - played);
    for (Index k = 0; k < unknowns; ++k)
      all[k < played ? places[k] : crowd_.size() + k - played] = (*solved)[k];
    return all;
  }

  const Crowd& crowd_;
  CrowdUtilities utilities_;
  double scale_ = 1;
};

}  // namespace arise::detail
