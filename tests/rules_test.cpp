#include "suite/suite.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

Posterior fitted_on(const FormulaGame& game, int calls, Random& random) {
  Posterior posterior{game.space()};
  for (int k = 0; k < calls; ++k) {
    const Profile x = game.space().random_profile(random);
    posterior.add(x, game.simulate(x, random));
  }
  posterior.fit();
  return posterior;
}

/// The position of the greatest of `values` on `player`'s line through position `k`.
Index best_on_line(const Grid& grid, const ArrayXd& values, Index player, Index k) {
  Index best = k;
  for (Index a = 0; a < grid.space().actions(player).size(); ++a) {
    const Index moved = grid.position(grid.space().deviate(grid.profile(k), player, a));
    if (values[moved] > values[best]) best = moved;
  }
  return best;
}

FormulaGame uneven_game(Random& random) {
  const auto set = [](Index count) { return ActionSet::linspace(0, 1, count); };
  return random_game(ProfileSpace{set(3), set(2), set(4)}, random, 0.1);
}

}  // namespace

TEST_CASE("every rule solves an easy game") {
  const std::string_view name = GENERATE(from_range(NamedRule::names));
  INFO(name);
  const FormulaGame game = games::saddle({.points = 7, .noise = 0.001});
  CHECK(exact_loss(game, trace(game, {.budget = 40}, NamedRule{name}).result.profile) == 0);
}

TEST_CASE("the simple baselines pick what their definitions say") {
  Random random(GENERATE(range(0, 4)));
  const FormulaGame game =
      random_game(ProfileSpace::repeated(ActionSet::linspace(0, 1, 5), 2), random, 0.1);
  const Posterior posterior = fitted_on(game, 15, random);
  const Grid grid{game.space()};
  MatrixXd means(grid.size(), 2);
  ArrayXd spread = ArrayXd::Zero(grid.size());
  for (Index k = 0; k < grid.size(); ++k) {
    for (Index i = 0; i < 2; ++i) {
      means(k, i) = posterior.mean(i, grid.profile(k));
      spread[k] += std::sqrt(posterior.variance(i, grid.profile(k)));
    }
  }
  const Profile predicted =
      grid.profile(argmin(exact_losses(games::payoff_table(game.space(), means))));
  CHECK(PredictionRule::next({posterior}, random) == predicted);
  CHECK(EpsilonGreedyRule{0}.next({posterior}, random) == predicted);
  CHECK(UncertaintyRule::next({posterior}, random) == grid.profile(argmax(spread)));
  CHECK(AriseRule{{.global = true}}.next({posterior}, random) ==
        AriseGlobalRule{}.next({posterior}, random));
  CHECK(EpsilonGreedyRule{1}.next({posterior}, random) == grid.profile(argmax(spread)));
}

TEST_CASE("ucb-pne picks what its definition says") {
  constexpr double beta = 4;
  constexpr int runs = 40;
  int responses = 0;
  for (int seed = 0; seed < runs; ++seed) {
    Random random(seed);
    const Posterior posterior = fitted_on(uneven_game(random), 30 + 5 * seed, random);
    const Grid& grid = posterior.grid();
    MatrixXd lower(grid.size(), 3);
    MatrixXd upper(grid.size(), 3);
    for (Index i = 0; i < 3; ++i) {
      lower.col(i) = posterior.means(i) - (beta * posterior.variances(i)).sqrt();
      upper.col(i) = posterior.means(i) + (beta * posterior.variances(i)).sqrt();
    }
    const auto gains_at = [&](Index k, const MatrixXd& reached, const MatrixXd& own) {
      ArrayXd each(3);
      for (Index i = 0; i < 3; ++i)
        each[i] = reached(best_on_line(grid, reached.col(i), i, k), i) - own(k, i);
      return each;
    };
    ArrayXd least_regret(grid.size());
    for (Index k = 0; k < grid.size(); ++k) least_regret[k] = gains_at(k, lower, upper).maxCoeff();
    const Index x = argmin(least_regret);
    const Index tempted = argmax(gains_at(x, upper, lower));
    const Index response = best_on_line(grid, upper.col(tempted), tempted, x);
    const bool responds =
        (upper - lower).row(response).maxCoeff() > (upper - lower).row(x).maxCoeff();
    CHECK(UcbPneRule{beta}.next({posterior}, random) == grid.profile(responds ? response : x));
    responses += responds ? 1 : 0;
  }
  CHECK(responses > 0);
  CHECK(responses < runs);
}

TEST_CASE("the probability rule picks the likeliest equilibrium of independent draws") {
  constexpr int draws = 3000;
  Random random(GENERATE(range(0, 4)));
  const Posterior posterior = fitted_on(uneven_game(random), 30, random);
  const Grid& grid = posterior.grid();
  std::vector<Profile> all(grid.size());
  for (Index k = 0; k < grid.size(); ++k) all[k] = grid.profile(k);
  ArrayXd chance = ArrayXd::Ones(grid.size());
  for (Index i = 0; i < 3; ++i) {
    MatrixXd root =
        posterior.covariance(i, all) + 1e-10 * MatrixXd::Identity(grid.size(), grid.size());
    REQUIRE(detail::cholesky(root));
    root = root.triangularView<Eigen::Lower>();
    ArrayXd wins = ArrayXd::Zero(grid.size());
    for (int draw = 0; draw < draws; ++draw) {
      const ArrayXd values = posterior.means(i) + (root * random.normals(grid.size())).array();
      for (Index k = 0; k < grid.size(); ++k)
        wins[k] += best_on_line(grid, values, i, k) == k ? 1 : 0;
    }
    chance *= wins / draws;
  }
  // Both sides are estimates, so a near tie may go either way; but few profiles are that close.
  const double close = 0.9 * chance.maxCoeff();
  REQUIRE((chance > close).count() <= 3);
  CHECK(chance[grid.position(ProbabilityRule{draws}.next({posterior}, random))] > close);
}

TEST_CASE("a named rule takes ARISE's options") {
  const FormulaGame game = games::saddle({.points = 15});
  const auto queries = [&](const NamedRule& rule) {
    return trace(game, {.budget = 25}, rule).queries;
  };
  CHECK(queries(NamedRule{AriseRule{{.beta = 4}}}) == queries(NamedRule{"arise"}));
  CHECK(queries(NamedRule{AriseRule{{.beta = 1}}}) != queries(NamedRule{"arise"}));
}

TEST_CASE("a draw has the posterior's mean and covariance at its anchors") {
  Random random{3};
  const FormulaGame game = games::saddle({.points = 9});
  const Posterior posterior = fitted_on(game, 8, random);
  const std::vector<Profile> anchors{game.space().profile({1, 4}), game.space().profile({3, 4}),
                                     game.space().profile({8, 0})};
  const Grid line = Grid::line(game.space(), anchors[0], 0);
  Sample gain;
  for (const detail::Expansion& draw : posterior.draws(0, anchors, 4000, random)) {
    const ArrayXd values = posterior.evaluate(draw, line);
    gain.add(values[3] - values[1]);
  }
  const Gains expected = gains(posterior, anchors[0], 0);
  CHECK_THAT(gain.mean, near(expected.mean[3], 0.06 * expected.standard_error[3]));
  CHECK_THAT(std::sqrt(gain.scatter / gain.count) / expected.standard_error[3], near(1, 0.05));
}

TEST_CASE("a query shrinks the threats by as much as its score says") {
  Random random{8};
  const FormulaGame game = games::saddle({.points = 9});
  const Posterior posterior = fitted_on(game, 12, random);
  const Profile x = game.space().profile({4, 3});
  const Profile moved = game.space().profile({7, 3});
  const double before = gains(posterior, x, 0).standard_error[7];
  const std::vector<detail::Threat> one{{0, moved, {{moved, 1}, {x, -1}}, before, 1}};
  const ArrayXd score = detail::shrinkage(posterior, one);
  for (Index k = 0; k < score.size(); k += 7) {
    CHECK_THAT(detail::shrinkage(posterior, one, {posterior.grid().profile(k)})[0], near(score[k]));
    Posterior after = posterior;
    after.anticipate(posterior.grid().profile(k));
    CHECK_THAT(before - gains(after, x, 0).standard_error[7], near(score[k]));
  }
}

TEST_CASE("the default rule repeats a wild result, once") {
  const FormulaGame game = games::saddle({.points = 21, .noise = 0.005});
  Random random{1};
  Posterior posterior = fitted_on(game, 60, random);
  REQUIRE(posterior.outliers().empty());
  const Profile spike = game.space().profile({7, 12});
  posterior.add(spike, VectorXd{game.utilities(spike).array() + 0.05});
  CHECK(DeviationRule::next({.posterior = posterior, .round = 61}, random) == spike);
  posterior.add(spike, VectorXd{game.utilities(spike).array() + 0.05});
  const std::vector<Profile> left = posterior.outliers();
  CHECK(std::count(left.begin(), left.end(), spike) == 0);
}

TEST_CASE("the two main rules keep their accuracy on the published games", "[statistics]") {
  const auto mean_loss = [](const char* name, const char* rule, int budget) {
    const FormulaGame& game = bench::suite_game(name).game;
    Sample loss;
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      loss.add(exact_loss(
          game, trace(game, {.budget = budget, .initial = 10, .seed = seed}, NamedRule{rule})
                    .result.profile));
    }
    return loss.mean;
  };
  // About twice the benchmark's targets, since there are few seeds.
  CHECK(mean_loss("saddle", "arise", 100) < 0.008);
  CHECK(mean_loss("rps", "arise", 100) < 0.06);
  CHECK(mean_loss("hotelling2", "arise", 100) < 0.36);
  CHECK(mean_loss("budget2", "arise", 100) < 0.04);
  CHECK(mean_loss("saddle", "deviation", 50) < 0.006);
  CHECK(mean_loss("rps", "deviation", 50) < 0.02);
  CHECK(mean_loss("hotelling2", "deviation", 50) < 0.06);
  CHECK(mean_loss("budget2", "deviation", 50) < 0.02);
}

}  // namespace testing
