#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/study/continuation.hpp>
#include <arise/study/dynamics.hpp>
#include <arise/study/estimated_game.hpp>

namespace arise {

/// An equilibrium of an estimate. That it is one of the true game has not been checked.
struct EstimatedEquilibrium {
  Strategies strategies{};
  /// One a player, or costs.
  Eigen::VectorXd utilities{};
  /// Under the replicator dynamics.
  Stability stability = Stability::unstable;
  /// The share of uniform starts from which those lead here.
  double basin = 0;
  /// For each player, one for each probability. A known game has none.
  std::vector<std::vector<Interval>> intervals{};
  /// The share of the games that the errors allow in which it has moved, and not vanished.
  std::optional<double> survival{};
};

struct Analysis {
  /// The greatest basin first, and then the fewest actions.
  std::vector<EstimatedEquilibrium> equilibria{};
  /// The random starts behind the list. With none, it has every extreme equilibrium in which the
  /// players of one role mix alike.
  int starts = 0;
  /// Mixtures of some of the equilibria are equilibria too.
  bool has_continuum = false;
  /// The starts behind the basins.
  int orbits = 0;

  [[nodiscard]] bool is_complete() const { return starts == 0; }
};

namespace detail {

struct AnalysisTuning {
  /// Orbits give the basins to about two points, unless that would take over this many operations.
  static constexpr double most_orbits = 500;
  static constexpr double fewest_orbits = 50;
  static constexpr double orbit_work = 3e9;
  /// An orbit has arrived once it is this near. At a neutral equilibrium it must also be within
  /// this share of its first distance. One that has not in these steps is circling.
  static constexpr double arrival = 0.01;
  static constexpr double approach = 0.1;
  static constexpr int orbit_steps = 400;
  static constexpr double orbit_tolerance = 0.004;
  /// Enough for five beyond each end of a 95% interval.
  static constexpr int draws = 200;
  /// Past this many equilibria, the rest get no intervals.
  static constexpr std::size_t most_redrawn = 100;
};

inline double distance(const Eigen::VectorXd& p, const Eigen::VectorXd& q) {
  return (p - q).cwiseAbs().maxCoeff();
}

inline void share_basins(Analysis& analysis, const KnownGame& game, Random random) {
  using Tuning = AnalysisTuning;
  std::vector<std::pair<Eigen::VectorXd, EstimatedEquilibrium*>> ends;
  for (EstimatedEquilibrium& each : analysis.equilibria) {
    if (each.stability != Stability::unstable)
      ends.emplace_back(game.crowd().stacked(each.strategies), &each);
  }
  analysis.orbits =
      static_cast<int>(std::clamp(Tuning::orbit_work / game.work() / Tuning::orbit_steps,
                                  Tuning::fewest_orbits, Tuning::most_orbits));
  for (int k = 0; k < analysis.orbits && !ends.empty(); ++k) {
    Eigen::VectorXd start(game.crowd().size());
    for (double& each : start) each = 1e-12 - std::log(1 - random.uniform());
    start = game.crowd().normalised(std::move(start));
    Orbit orbit{game, start, Tuning::orbit_tolerance};
    auto end = ends.end();
    for (int step = 0; step < Tuning::orbit_steps && end == ends.end(); ++step) {
      if (!orbit.advance()) break;
      end = std::find_if(ends.begin(), ends.end(), [&](const auto& each) {
        const double left = distance(each.first, orbit.p);
        return left < Tuning::arrival && (each.second->stability == Stability::stable ||
                                          left < Tuning::approach * distance(each.first, start));
      });
    }
    if (end != ends.end()) end->second->basin += 1;
  }
  for (const auto& [p, each] : ends) each->basin /= analysis.orbits;
}

/// Follows the equilibrium again and again, as its expected utilities move by a draw of their
/// errors.
inline void add_intervals(EstimatedEquilibrium& equilibrium, const EstimatedGame& game,
                          double delta, Random random) {
  const Crowd& crowd = game.means().crowd();
  const Eigen::VectorXd p = crowd.stacked(equilibrium.strategies);
  const Continuation path{game.means(), p};
  Eigen::MatrixXd root = game.covariance(p);
  root.diagonal().array() += 1e-9 * root.diagonal().maxCoeff() + 1e-200;
  if (!cholesky(root)) return;
  root = root.triangularView<Eigen::Lower>();
  std::vector<std::vector<double>> found(p.size());
  for (int k = 0; k < AnalysisTuning::draws; ++k) {
    const std::optional<Eigen::VectorXd> q = path.after(multiply(root, random.normals(p.size())));
    for (Index a = 0; q && a < p.size(); ++a) found[a].push_back((*q)[a]);
  }
  const std::size_t count = found[0].size();
  equilibrium.survival = static_cast<double>(count) / AnalysisTuning::draws;
  const auto beyond = static_cast<std::size_t>(delta / 2 * static_cast<double>(count));
  for (std::vector<double>& each : found) std::sort(each.begin(), each.end());
  for (Index i = 0; i < crowd.space().players(); ++i) {
    std::vector<Interval>& own = equilibrium.intervals.emplace_back();
    const Crowd::Role& role = crowd.role_of(i);
    for (Index a = role.offset; a < role.offset + role.actions; ++a)
      own.push_back(count == 0 ? Interval{0, 1}
                               : Interval{std::min(found[a][beyond], p[a]),
                                          std::max(found[a][count - 1 - beyond], p[a])});
  }
}

}  // namespace detail

/// The equilibria of an estimated game, with one strategy for each role. Each interval should miss
/// with a chance of about `delta`.
inline Analysis analyse(const EstimatedGame& game, double delta = 0.05, std::uint64_t seed = 0) {
  detail::require(delta > 0 && delta < 1, "delta is ", delta, "; it must lie between 0 and 1");
  const detail::KnownGame& means = game.means();
  const Random random{seed};
  const detail::KnownGame::Listing listing =
      means.equilibria(detail::KnownGame::thorough, random.stream(0));
  Analysis out{.starts = listing.starts, .has_continuum = listing.has_continuum};
  for (const Eigen::VectorXd& p : listing.equilibria) {
    const MixedProfile x{game.space(), means.crowd().strategies(p)};
    out.equilibria.push_back({x.strategies(), game.utilities(x), detail::stability_at(means, p)});
  }
  detail::share_basins(out, means, random.stream(1));
  detail::sort_stably(out.equilibria,
                      [](const EstimatedEquilibrium& a, const EstimatedEquilibrium& b) {
                        return a.basin > b.basin;
                      });
  if (game.source() == EstimatedGame::Source::known) return out;
  for (std::size_t k = 0; k < std::min(out.equilibria.size(), detail::AnalysisTuning::most_redrawn);
       ++k)
    detail::add_intervals(out.equilibria[k], game, delta, random.stream(2).stream(k));
  return out;
}

}  // namespace arise
