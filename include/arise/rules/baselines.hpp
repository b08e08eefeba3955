#pragma once

#include <algorithm>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/paper/region.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/lines.hpp>

// Rules to compare with. All run on the default rule's model and answer with the leader.
namespace arise {

/// ARISE without its region: the widest loss interval of all.
struct AriseGlobalRule {
  double beta = 4;

  Profile next(const SearchState& state, Random& /*random*/) const {
    const Grid& grid = state.posterior.grid();
    return state.best(grid, acquisition(grid, {state.posterior, beta}));
  }
};

/// The least loss under the posterior means.
struct PredictionRule {
  static Profile next(const SearchState& state, Random& /*random*/) {
    return state.best(state.posterior.grid(), -detail::predicted_losses(state.posterior));
  }
};

/// The greatest sum of the players' standard deviations.
struct UncertaintyRule {
  static Profile next(const SearchState& state, Random& /*random*/) {
    const Posterior& posterior = state.posterior;
    Eigen::ArrayXd total = detail::filled_array(posterior.grid().size());
    for (Index i = 0; i < posterior.players(); ++i) total += posterior.variances(i).sqrt();
    return state.best(posterior.grid(), total);
  }
};

/// `UncertaintyRule` with probability `exploration`, and otherwise `PredictionRule`.
struct EpsilonGreedyRule {
  double exploration = 0.1;

  Profile next(const SearchState& state, Random& random) const {
    return random.uniform() < exploration ? UncertaintyRule::next(state, random)
                                          : PredictionRule::next(state, random);
  }
};

/// Tay, Nguyen, Foo and Low (AISTATS 2023): the profile whose greatest gain has the least lower
/// bound, or the best response of its most tempted player, whichever is less certain.
struct UcbPneRule {
  double beta = 4;

  Profile next(const SearchState& state, Random& /*random*/) const {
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
      for (const Bounds& each : utilities)
        most = std::max(most, each.at(grid.position(at)).width());
      return most;
    };
    return widest_interval(response) > widest_interval(x) ? response : x;
  }
};

/// Picheny, Binois and Habbal (2019): the greatest Π_i P(x_i is best on its line), from draws.
struct ProbabilityRule {
  int draws = 32;
  /// Wins added to every count: none in a few draws is not a chance of zero.
  double pseudocount = 0.01;

  Profile next(const SearchState& state, Random& random) const {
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
};

/// Uniformly random profiles.
struct RandomRule {
  static void prepare(const ProfileSpace& /*space*/, ModelOptions& /*model*/) {}

  static Profile next(const SearchState& state, Random& random) {
    if (!state.enumerates()) return state.posterior.space().random_profile(random);
    const Grid& grid = state.posterior.grid();
    Eigen::ArrayXd score(grid.size());
    for (double& each : score) each = random.uniform();
    return state.best(grid, score);
  }
};

}  // namespace arise
