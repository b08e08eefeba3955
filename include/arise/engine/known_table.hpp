#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include <Eigen/Core>

#include <arise/run/criterion.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/known_game.hpp>
#include <arise/search/other_equilibria.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

/// The game of a log's raw means, once every profile has been tried. One profile stands for all
/// that differ from it by swaps within a role.
class KnownTable {
 public:
  /// For an equilibrium that is no copy of a known one.
  static constexpr int starts = 200;

  KnownTable(const ProfileSpace& space, const SampleLog& log, Criterion criterion, double target)
      : space_{space}, log_{log}, criterion_{criterion}, target_{target} {}

  [[nodiscard]] const ProfileSpace& space() const { return space_; }

  /// The profile of least loss that is no copy. Of equals, a symmetric one.
  [[nodiscard]] std::optional<Profile> best_profile(const KnownEquilibria& known) const {
    std::vector<std::tuple<bool, double, Profile>> ranked;
    for (const auto& [x, record] : log_.records()) {
      if (!record.works()) continue;
      const double own = loss(x);
      if (known.all.empty() || own <= target_)
        ranked.emplace_back(own > target_ || !is_symmetric(space_, x), own, x);
    }
    std::sort(ranked.begin(), ranked.end());
    for (const auto& [is_second_best, own, x] : ranked) {
      if (!has_copy(known, space_, x, [&](const Profile& y) { return loss(y); })) return x;
    }
    return std::nullopt;
  }

  /// An equilibrium that is no copy. Where there are no results, everyone does badly.
  [[nodiscard]] std::optional<MixedProfile> equilibrium(const KnownEquilibria& known) const {
    const double bad = log_.values().lower - log_.values().width();
    const auto paid = [&](const Profile& x, Index player) {
      return raw_mean(space_, log_, x, player).value_or(bad);
    };
    if (known.all.empty() && !is_crowd(space_)) {
      const Grid grid{space_};
      const NormalForm game{space_, [&](Index i) {
                              Eigen::ArrayXd table(grid.size());
                              for (Index k = 0; k < grid.size(); ++k)
                                table[k] = paid(grid.profile(k), i);
                              return table;
                            }};
      return equilibrium_near(space_, game, *best_profile(known));
    }
    const Crowd crowd{space_};
    SymmetricSolver solver{crowd, tabulated_by_profile(crowd, paid)};
    const std::optional<Eigen::VectorXd> p =
        known.all.empty()
            ? solver.solve(filled_vector(crowd.size(), 1), starts, Random{0}).p
            : another_equilibrium(known, crowd, solver, std::nullopt, starts, Random{0});
    return p ? std::optional{MixedProfile{space_, crowd.strategies(*p)}} : std::nullopt;
  }

 private:
  [[nodiscard]] double loss(const Profile& x) const {
    double total = 0;
    for (const std::vector<Index>& twins : space_.twins(x)) {
      const Index i = twins[0];
      const std::optional<double> own = raw_mean(space_, log_, x, i);
      if (!own) return infinity;
      double best = *own;
      Profile moved = x;
      for (Index a = 0; a < space_.actions(i).size(); ++a) {
        moved = space_.deviate(std::move(moved), i, a);
        best = std::max(best, raw_mean(space_, log_, moved, i).value_or(best));
      }
      total = with_gain(criterion_, total, best - *own, static_cast<double>(twins.size()));
    }
    return total;
  }

  const ProfileSpace& space_;
  const SampleLog& log_;
  Criterion criterion_;
  double target_;
};

}  // namespace arise::detail
