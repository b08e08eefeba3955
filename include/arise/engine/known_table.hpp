#pragma once

#include <algorithm>
#include <map>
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
  KnownTable(const ProfileSpace& space, const SampleLog& log, Criterion criterion, double target)
      : space_{space}, log_{log}, criterion_{criterion}, target_{target} {
    for (const auto& [x, record] : log.records()) {
      for (Index i = 0; record.works() && i < space.players(); ++i) {
        if (space.first_twin(x, i) != i) continue;
        double& best = best_responses_.try_emplace(situation(x, i), -infinity).first->second;
        best = std::max(best, log.payoffs(record, i).sample.mean);
      }
    }
  }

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
    const KnownGame game = KnownGame::of_profiles(space_, paid);
    if (known.all.empty())
      return game.equilibrium(std::nullopt, KnownGame::usual_starts, Random{0});
    const auto p = another_equilibrium(known, game, KnownGame::thorough / 10, Random{0});
    return p ? std::optional{MixedProfile{space_, game.crowd().strategies(*p)}} : std::nullopt;
  }

 private:
  /// What the others do, with each role's actions in order.  That also tells the player's role.
  [[nodiscard]] std::vector<Index> situation(const Profile& x, Index player) const {
    std::vector<Index> others;
    for (Index i = 0; i < space_.players(); ++i) {
      if (i != player) others.push_back(x.index(i) * space_.players() + space_.first_of_role(i));
    }
    std::sort(others.begin(), others.end());
    return others;
  }

  [[nodiscard]] double loss(const Profile& x) const {
    double total = 0;
    for (const std::vector<Index>& twins : space_.twins(x)) {
      const Index i = twins[0];
      const std::optional<double> own = raw_mean(space_, log_, x, i);
      if (!own) return infinity;
      const double best = best_responses_.at(situation(x, i));
      total = with_gain(criterion_, total, best - *own, static_cast<double>(twins.size()));
    }
    return total;
  }

  const ProfileSpace& space_;
  const SampleLog& log_;
  Criterion criterion_;
  double target_;
  std::map<std::vector<Index>, double> best_responses_;
};

/// Up to `most` results at which at most one player has left `x`.
inline std::vector<Evaluation> results_near(const MixedProfile& x, const SampleLog& log,
                                            Index most) {
  std::vector<Evaluation> near;
  for (const auto& [y, record] : log.records()) {
    Index movers = 0;
    for (Index i = 0; i < y.players(); ++i)
      movers +=
          (x.strategies().empty() ? y.agrees(i, x.likeliest()) : x.strategies()[i][y.index(i)] > 0)
              ? 0
              : 1;
    if (record.works() && movers <= 1 && std::ssize(near) < most)
      near.push_back({y, log.outcome(record.results[0])});
  }
  return near;
}

}  // namespace arise::detail
