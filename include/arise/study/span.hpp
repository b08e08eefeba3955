#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include <arise/engine/standing.hpp>
#include <arise/search/predicted_game.hpp>
#include <arise/solver/solver.hpp>

namespace arise {
namespace detail {

/// An answer's welfare, and its loss or regret, by the model's means.
struct Appraisal {
  double welfare = 0;
  double loss = 0;
};

/// Walks to ever less welfare from the least of the `starts`, and to ever more from the greatest,
/// by moves that stay within `target`. Only the first start counts if it is not within it.
template <std::copyable Point, std::invocable<const Point&> Appraise,
          std::invocable<Point, Random&> Move>
Interval walk_both_ways(const std::vector<Point>& starts, double target, int steps,
                        const Appraise& appraise, const Move& move) {
  const double own = appraise(starts[0]).welfare;
  const auto farthest = [&](double way) {
    Random random{0};
    std::pair<Point, double> best{starts[0], own};
    for (Index k = 1; k < std::ssize(starts) + steps; ++k) {
      Point next = k < std::ssize(starts) ? starts[k] : move(best.first, random);
      const Appraisal there = appraise(next);
      if (there.loss <= target && way * there.welfare > way * best.second)
        best = {std::move(next), there.welfare};
    }
    return best.second;
  };
  return {farthest(-1), farthest(1)};
}

inline Interval span_on_grid(const Posterior& model, const Profile& x, Criterion criterion,
                             double target) {
  const Grid& grid = model.grid();
  Eigen::ArrayXd welfare = filled_array(grid.size());
  Eigen::ArrayXd loss = welfare;
  for (Index i = 0; i < model.players(); ++i) {
    welfare += model.means(i);
    const Eigen::ArrayXd gains = line_gains(grid, model.means(i), model.means(i), i);
    for (Index k = 0; k < loss.size(); ++k) loss[k] = with_gain(criterion, loss[k], gains[k]);
  }
  loss[grid.position(x)] = 0;
  return {(loss <= target).select(welfare, infinity).minCoeff(),
          (loss <= target).select(welfare, -infinity).maxCoeff()};
}

/// Each move is by one player, or by them and their twins, and does not cost them the target.
inline Interval span_by_lines(const Posterior& model, const std::vector<Profile>& starts,
                              Criterion criterion, double target) {
  constexpr int steps = 100;
  const ProfileSpace& space = model.space();
  const auto appraise = [&](const Profile& y) {
    Appraisal out;
    for (const std::vector<Index>& twins : space.twins(y)) {
      const Grid line = Grid::sampled_line(space, y, twins[0]);
      const Eigen::ArrayXd paid = model.mean(twins[0], line);
      const auto count = static_cast<double>(twins.size());
      out.welfare += count * paid[line.position(y)];
      out.loss = with_gain(criterion, out.loss, paid.maxCoeff() - paid[line.position(y)], count);
    }
    return out;
  };
  return walk_both_ways(starts, target, steps, appraise, [&](const Profile& y, Random& random) {
    const Index i = random.below(space.players());
    const Grid line = Grid::sampled_line(space, y, i);
    const Eigen::ArrayXd paid = model.mean(i, line);
    const Index near_best = (paid >= paid.maxCoeff() - target).count();
    Profile moved = line.profile(least(-paid, near_best)[random.below(near_best)]);
    const Profile lone = moved;
    const bool together = random.uniform() < 0.5;
    for (Index j = 0; together && j < space.players(); ++j) {
      if (space.first_of_role(j) == space.first_of_role(i) && y.compare(j, y, i) == 0)
        moved = ProfileSpace::imitate(std::move(moved), j, lone, i);
    }
    return moved;
  });
}

/// Each move shifts some probability between two actions of a role.
inline Interval span_of_mixtures(const Posterior& model, const MixedProfile& x, Criterion criterion,
                                 double target) {
  constexpr int steps = 400;
  constexpr double least_shift = 1e-3;
  constexpr double listing_work = KnownGame::thorough / 50;
  const KnownGame game = predicted_game({model});
  const Crowd& crowd = game.crowd();
  const auto appraise = [&](const Eigen::VectorXd& p) {
    const Eigen::VectorXd paid = game.utilities()(p);
    Appraisal out{.loss = game.loss(p, criterion)};
    for (const Crowd::Role& role : crowd.roles())
      out.welfare += static_cast<double>(role.members.size()) *
                     dot(&p[role.offset], &paid[role.offset], role.actions);
    return out;
  };
  std::vector<Eigen::VectorXd> starts = game.equilibria(listing_work, Random{0}).equilibria;
  starts.insert(starts.begin(), crowd.stacked(x.strategies()));
  return walk_both_ways(starts, target, steps, appraise, [&](Eigen::VectorXd p, Random& random) {
    const Crowd::Role& role = crowd.roles()[random.below(std::ssize(crowd.roles()))];
    const Index from = role.offset + crowd.draw(p, random).index(role.first());
    const double shift = std::min(std::pow(least_shift, random.uniform()), p[from]);
    p[from] -= shift;
    p[role.offset + random.below(role.actions)] += shift;
    return p;
  });
}

}  // namespace detail

/// The least and the greatest welfare among `x` and the answers that the model puts within the
/// target: all the profiles of a game that is small enough, and otherwise those that walks from
/// `x` and from other equilibria find. It has not been checked. There is none without a target.
inline std::optional<Interval> welfare_span(const AnySolver& solver, const MixedProfile& x) {
  const Options& options = solver.options();
  if (!options.target() || x.likeliest().empty()) return std::nullopt;
  Posterior model = solver.posterior();
  if (options.minimise) model.negate();
  const Criterion criterion = options.criterion();
  Interval span;
  if (!x.strategies().empty()) {
    span = detail::span_of_mixtures(model, x, criterion, *options.target());
  } else if (SearchState{model}.enumerates()) {
    span = detail::span_on_grid(model, x.likeliest(), criterion, *options.target());
  } else {
    std::vector<Profile> starts{x.likeliest()};
    for (const detail::KeptVerdict& each : solver.verdicts()) {
      if (each.ruling == detail::Ruling::passed) starts.push_back(each.x.likeliest());
    }
    span = detail::span_by_lines(model, starts, criterion, *options.target());
  }
  return options.minimise ? Interval{-span.upper, -span.lower} : span;
}

}  // namespace arise
