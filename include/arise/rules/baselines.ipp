#pragma once

#include <algorithm>
#include <vector>

#include <Eigen/Core>

#include <arise/paper/region.hpp>
#include <arise/rules/baselines.hpp>
#include <arise/search/candidates.hpp>
#include <arise/space/lines.hpp>

namespace arise {

ARISE_DECL Profile AriseGlobalRule::next(const SearchState& state, Random& /*random*/) const {
  const Grid& grid = state.posterior.grid();
  return state.best(grid, acquisition(grid, {state.posterior, beta}));
}

ARISE_DECL Profile PredictionRule::next(const SearchState& state, Random& /*random*/) {
  return state.best(state.posterior.grid(), -detail::predicted_losses(state.posterior));
}

ARISE_DECL Profile UncertaintyRule::next(const SearchState& state, Random& /*random*/) {
  const Posterior& posterior = state.posterior;
  Eigen::ArrayXd total = detail::filled_array(posterior.grid().size());
  for (Index i = 0; i < posterior.players(); ++i) total += posterior.variances(i).sqrt();
  return state.best(posterior.grid(), total);
}

ARISE_DECL Profile EpsilonGreedyRule::next(const SearchState& state, Random& random) const {
  return random.uniform() < exploration ? UncertaintyRule::next(state, random)
                                        : PredictionRule::next(state, random);
}

ARISE_DECL Profile UcbPneRule::next(const SearchState& state, Random& /*random*/) const {
  const Grid& grid = state.posterior.grid();
  const std::vector<Bounds> utilities = utility_bounds(state.posterior, beta);
  Eigen::ArrayXd least_gain = detail::filled_array(grid.size(), -infinity);
  for (Index i = 0; i < std::ssize(utilities); ++i) {
    least_gain = least_gain.max(line_gains(grid, utilities[i].lower, utilities[i].upper, i));
  }
  const Profile x = state.best(grid, -least_gain);

  Profile response = x;
  double most_gain = -infinity;
  for (Index i = 0; i < std::ssize(utilities); ++i) {
    const Grid line = Grid::line(grid.space(), x, i);
    const Eigen::ArrayXd upper =
        state.posterior.mean(i, line) + (beta * state.posterior.variance(i, line)).sqrt();
    const double gain = upper.maxCoeff() - utilities[i].lower[grid.position(x)];
    if (gain <= most_gain) continue;
    most_gain = gain;
    response = state.best(line, upper);
  }
  const auto widest_interval = [&](const Profile& at) {
    double most = 0;
    for (const Bounds& each : utilities) most = std::max(most, each.at(grid.position(at)).width());
    return most;
  };
  return widest_interval(response) > widest_interval(x) ? response : x;
}

ARISE_DECL Profile ProbabilityRule::next(const SearchState& state, Random& random) const {
  const Posterior& posterior = state.posterior;
  const Grid& grid = posterior.grid();
  const std::vector<Profile> anchors = detail::draw_anchors(state, random);
  Eigen::ArrayXd probability = detail::filled_array(grid.size(), 1);
  for (Index i = 0; i < posterior.players(); ++i) {
    Eigen::ArrayXd wins = detail::filled_array(grid.size());
    for (const detail::Expansion& draw : posterior.draws(i, anchors, draws, random)) {
      const Eigen::ArrayXd values = posterior.evaluate(draw, grid);
      wins += (line_gains(grid, values, values, i) <= 0).cast<double>();
    }
    probability *= (wins + pseudocount) / draws;
  }
  return state.best(grid, probability);
}

ARISE_DECL Profile RandomRule::next(const SearchState& state, Random& random) {
  if (!state.enumerates()) return state.posterior.space().random_profile(random);
  const Grid& grid = state.posterior.grid();
  Eigen::ArrayXd score(grid.size());
  for (double& each : score) each = random.uniform();
  return state.best(grid, score);
}

}  // namespace arise
