#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/games/normal_form.hpp>
#include <arise/run/criterion.hpp>
#include <arise/search/enumeration.hpp>
#include <arise/search/symmetric_equilibrium.hpp>
#include <arise/search/table_equilibrium.hpp>
#include <arise/space/lines.hpp>

namespace arise::detail {

/// A finite game whose expected utilities cost nothing to know, and the one solver for such games.
/// Each role has one mixture, and a vector has an entry for each role and action, as in `Crowd`.
class KnownGame {
 public:
  struct Listing {
    std::vector<Eigen::VectorXd> equilibria{};
    /// The random starts behind the list. With none, it has every extreme equilibrium.
    int starts = 0;
    bool has_continuum = false;
  };

  /// `utility(i)` gives u_i at each position of `Grid{space}`.
  KnownGame(const ProfileSpace& space, const std::function<Eigen::ArrayXd(Index)>& utility)
      : crowd_{space},
        table_{std::make_shared<const NormalForm>(space, utility)},
        utilities_{[table = table_, crowd = crowd_](const Eigen::VectorXd& p) {
          const Strategies strategies = crowd.strategies(p);
          Eigen::VectorXd all(0);
          for (const Index i : table->representatives())
            all = joined(all, table->utilities(strategies, i));
          return all;
        }},
        work_{overhead + space.size() * static_cast<double>(crowd_.roles().size())} {}

  /// One that has too many profiles for a table.
  KnownGame(Crowd crowd, CrowdUtilities utilities)
      : crowd_{std::move(crowd)}, utilities_{std::move(utilities)}, work_{crowd_work} {}

  /// From one player's utility at a profile.
  static KnownGame of_profiles(const ProfileSpace& space,
                               const std::function<double(const Profile&, Index)>& utility) {
    if (is_crowd(space)) return {Crowd{space}, tabulated_by_profile(Crowd{space}, utility)};
    const Grid grid{space};
    return {space, [&](Index i) {
              Eigen::ArrayXd table(grid.size());
              for (Index k = 0; k < grid.size(); ++k) table[k] = utility(grid.profile(k), i);
              return table;
            }};
  }

  [[nodiscard]] const Crowd& crowd() const { return crowd_; }
  [[nodiscard]] const CrowdUtilities& utilities() const { return utilities_; }

  /// Roughly, the operations that `utilities` takes.
  [[nodiscard]] double work() const { return work_; }

  [[nodiscard]] double loss(const Eigen::VectorXd& p, Criterion criterion = Criterion::loss) const {
    const Eigen::VectorXd gains = crowd_.gains(p, utilities_(p));
    double total = 0;
    for (const Crowd::Role& role : crowd_.roles())
      total = with_gain(criterion, total, gains.segment(role.offset, role.actions).maxCoeff(),
                        static_cast<double>(role.members.size()));
    return total;
  }

  /// One equilibrium, near `start` where that can be. Without a table it may take other `starts`,
  /// and is the best of those.
  [[nodiscard]] MixedProfile equilibrium(const std::optional<MixedProfile>& start, int starts,
                                         Random random) const {
    const ProfileSpace& space = crowd_.space();
    double work = 0;
    if (table_) return equilibrium_near(space, *table_, start ? *start : least_loss(), work);
    const Eigen::VectorXd from =
        start ? crowd_.stacked(start->strategies()) : filled_vector(crowd_.size(), 1);
    return {space,
            crowd_.strategies(SymmetricSolver{crowd_, utilities_}.solve(from, starts, random).p)};
  }

  /// The one that Newton's method reaches from `p`, stable or not, if it does.
  [[nodiscard]] std::optional<Eigen::VectorXd> follow(const Eigen::VectorXd& p) const {
    SymmetricSolver solver{crowd_, utilities_};
    const SymmetricSolver::Point end = solver.follow(p);
    return solver.is_solved(end) ? std::optional{end.p} : std::nullopt;
  }

  /// All of them if two players can be enumerated within about this many operations, and otherwise
  /// those that random starts find. Those of the fewest actions come first.
  [[nodiscard]] Listing equilibria(double most_work, Random random) const {
    Listing found;
    bool is_complete = false;
    if (table_ && table_->players() == 2) {
      const Enumeration all{*table_, most_work};
      for (const auto& [key, each] : all.equilibria)
        found.equilibria.push_back(crowd_.stacked(each));
      is_complete = all.is_complete;
      found.has_continuum = all.has_continuum;
    }
    if (!is_complete) explore(found, most_work, random);
    std::reverse(found.equilibria.begin(), found.equilibria.end());
    sort_stably(found.equilibria, [](const Eigen::VectorXd& p, const Eigen::VectorXd& q) {
      return (p.array() > 0).count() < (q.array() > 0).count();
    });
    return found;
  }

  /// Enough for a list that takes some seconds at the worst.
  static constexpr double thorough = 1e10;
  /// Newton's method may stall, and a start is cheap.
  static constexpr int usual_starts = 200;

 private:
  /// Of any evaluation, and of a crowd's.
  static constexpr double overhead = 3e3;
  static constexpr double crowd_work = 3e5;

  static constexpr int fewest_starts = 3;
  static constexpr int most_starts = 2000;

  /// The pure profile of least loss in the scaled tables, in which players of one role act alike.
  [[nodiscard]] MixedProfile least_loss() const {
    const Grid grid{crowd_.space()};
    Eigen::ArrayXd loss = filled_array(grid.size());
    for (const Index i : table_->representatives())
      loss += line_gains(grid, table_->table(i), table_->table(i), i);
    return grid.profile(argmin(loss));
  }

  /// The starts take turns: one follows the dynamics to a stable equilibrium, one goes to any, and
  /// one is a pure profile. Newton's method takes the cube of a support, so in a large table all
  /// are pure.
  void explore(Listing& found, double most_work, Random random) const {
    constexpr double same = 1e-5;
    constexpr Index most_dense = 60;
    const ProfileSpace& space = crowd_.space();
    double spent = 0;
    SymmetricSolver solver{crowd_, [&](const Eigen::VectorXd& p) {
                             spent += work_;
                             return utilities_(p);
                           }};
    const auto add = [&](const Eigen::VectorXd& p) {
      const auto is_it = [&](const Eigen::VectorXd& q) {
        return (p - q).cwiseAbs().maxCoeff() < same;
      };
      if (std::none_of(found.equilibria.begin(), found.equilibria.end(), is_it))
        found.equilibria.push_back(p);
    };
    for (int& k = found.starts;
         k < fewest_starts || (k < most_starts && spent + solver.work < most_work / 4); ++k) {
      Eigen::VectorXd pure = filled_vector(crowd_.size());
      for (const Crowd::Role& role : crowd_.roles())
        pure[role.offset + random.below(role.actions)] = 1;
      if (table_ && (k % 3 == 0 || crowd_.size() > most_dense)) {
        const Strategies end =
            equilibrium_near(space, *table_, {space, crowd_.strategies(pure)}, spent).strategies();
        if (table_->greatest_gain(end) < 2 * EquilibriumTuning::full_support)
          add(crowd_.stacked(end));
        continue;
      }
      const SymmetricSolver::Point end =
          k % 3 == 0 ? solver.solve(pure, 0, random) : solver.explore(random, k % 3 == 1);
      if (solver.is_solved(end)) add(end.p);
    }
  }

  Crowd crowd_;
  /// Null for a crowd.
  std::shared_ptr<const NormalForm> table_;
  CrowdUtilities utilities_;
  double work_;
};

}  // namespace arise::detail
