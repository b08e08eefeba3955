// Shared seeds, wild values, infeasible profiles and summaries.

#include "suite/cases.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

/// Twelve results on three seeds, and four on none.
Observations seeded_data(Random& random) {
  Observations data;
  for (Seed k = 0; k < 16; ++k) {
    Observations::Site site{.sample = {1, random.normal()}, .players = 1.0 + k % 2};
    if (k < 12) site.seed = k % 3;
    if (k % 5 == 0) site.variance = 0.05;
    data.add(uniform_matrix(2, 1, random), site);
  }
  return data;
}

Prior<Matern52> sharing_prior() {
  return {Matern52{0.5, 0.7}, 1.3, 0.1, 0.2, 1.5, Sharing{0.3, 0.5}};
}

}  // namespace

TEST_CASE("a process with shared seeds is Gaussian conditioning on its stated covariance") {
  Random random{1};
  const Observations data = seeded_data(random);
  const Prior<Matern52> prior = sharing_prior();
  MatrixXd covariance = prior.kernel.matrix(data.points(), data.points());
  const MatrixXd kernel = covariance;
  VectorXd residuals(data.size());
  const auto noise = [&](Index j) { return data.site(j).variance.value_or(0.1 * 1.5 * 1.5); };
  for (Index i = 0; i < data.size(); ++i) {
    residuals[i] = data.site(i).sample.mean - 0.2;
    for (Index j = 0; j < data.size(); ++j) {
      const bool shared = data.site(i).seed && data.site(i).seed == data.site(j).seed;
      const double own = shared ? 0.2 / data.site(i).players : 1;
      covariance(i, j) = prior.amplitude() * kernel(i, j) +
                         std::sqrt(noise(i) * noise(j)) *
                             ((shared ? 0.3 + 0.5 * kernel(i, j) : 0) + (i == j ? own : 0));
    }
  }
  REQUIRE(detail::cholesky(covariance));
  const VectorXd expected =
      prior.amplitude() * detail::multiply(kernel, detail::solve_factored(covariance, residuals));
  GaussianProcess<Matern52> stepwise{prior};
  for (Index j = 0; j < data.size(); ++j) stepwise.add(data.points().row(j), data.site(j));
  CHECK(gap(stepwise.mean(data.points()).array() - 0.2, expected) < 1e-9);
  CHECK(gap(GaussianProcess<Matern52>{prior, data}.mean(data.points()).array() - 0.2, expected) <
        1e-9);
}

TEST_CASE("the evidence's gradient with shared seeds matches its differences") {
  Random random{2};
  const Observations data = seeded_data(random);
  const Prior<Matern52> prior = sharing_prior();
  std::vector<double> values;
  for (const Hyperparameter& each : prior.hyperparameters()) values.push_back(each.value);
  const auto at = [&](std::size_t k, double step) {
    std::vector<double> moved = values;
    moved[k] += step;
    Prior<Matern52> nearby = prior;
    nearby.set_hyperparameters(moved);
    return evidence(nearby, data).log_likelihood;
  };
  for (std::size_t k = 0; k < values.size(); ++k)
    CHECK_THAT(evidence(prior, data).gradient[k], near((at(k, 1e-5) - at(k, -1e-5)) / 2e-5, 1e-5));
}

TEST_CASE("a summary predicts as all its data do") {
  Random random{3};
  const Prior<SquaredExponential> prior{
      SquaredExponential{0.5, 0.5}, 1, 0.01, 0, 1, Sharing{0.5, 0.2}};
  Observations data;
  for (Seed k = 0; k < 400; ++k) {
    const VectorXd point = uniform_matrix(2, 1, random);
    data.add(point, {.sample = {1, std::sin(3 * point[0]) * point[1] + 0.1 * random.normal()},
                     .seed = k / 4});
  }
  const GaussianProcess<SquaredExponential> whole{prior, data};
  const GaussianProcess<SquaredExponential> brief{prior, detail::summary(prior, data, 100)};
  const MatrixXd points = uniform_matrix(50, 2, random);
  CHECK(brief.data().size() < 50);
  CHECK(gap(brief.mean(points), whole.mean(points)) < 0.003);
  CHECK(gap(brief.variance(points).cwiseSqrt(), whole.variance(points).cwiseSqrt()) < 0.003);
}

TEST_CASE("the search learns whether seeds share their noise", "[statistics]") {
  const auto share_of_runs = [](const std::string& name) {
    Sample shares;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const bench::Case game = bench::make_case(name, seed);
      Solver<NamedRule> solver{game.truth.space(), {.budget = 80, .seed = seed}, NamedRule{}};
      run(solver, game.simulator);
      shares.add(solver.posterior().shares_noise() ? 1 : 0);
    }
    return shares.mean;
  };
  CHECK(share_of_runs("newsvendor") > 0.9);
  CHECK(share_of_runs("tullock") < 0.4);
}

TEST_CASE("wild results, penalties and infeasible profiles cost little", "[statistics]") {
  const std::string name = GENERATE("bad_result", "penalty", "binding_penalty", "infeasible");
  CAPTURE(name);
  int quick = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const bench::Case game = bench::make_case(name, seed);
    const Result result = trace(game.truth.space(), game.simulator, game.options).result;
    quick += result.stop == Stop::target_reached && result.evaluations < 700 &&
                     game.loss(result) <= *result.loss_bound
                 ? 1
                 : 0;
    CHECK(result.failures == 0);
  }
  CHECK(quick >= 7);
}

TEST_CASE("the log sums up a profile's results, from the first one on") {
  const Profile x = ProfileSpace{ActionSet{0, 1}}.profile({0});
  detail::SampleLog log{1};
  const auto call = [&](Seed seed, double value, double variance) {
    Outcome outcome{vector_of({value})};
    outcome.variances = vector_of({variance});
    log.tell(log.ask({log.ledger().next_id(), x, seed}).id, Reply::of(outcome));
    return log.payoffs(log.at(x), 0);
  };
  const detail::Payoffs one = call(1, 2, 1);
  CHECK(one.sample.count == 1);
  CHECK_THAT(one.weighted_mean, near(2));
  CHECK(log.repeats(0).freedom == 0);

  const detail::Payoffs two = call(2, 6, 3);
  CHECK_THAT(two.sample.mean, near(4));
  CHECK_THAT(two.weighted_mean, near(3));
  CHECK_THAT(log.repeats(0).sum, near(8));
  CHECK_FALSE(log.belies_variances());
  CHECK(log.belies_noise(0.1));
  call(3, 20, 1);
  CHECK(log.belies_variances());
}

TEST_CASE("a true spike is found, however wild") {
  const FormulaGame game{
      ProfileSpace{ActionSet::linspace(0, 1, 21)},
      [](const Profile& x) { return vector_of({x.index(0) == 13 ? 1000 : -x.action(0)[0]}); },
      0.001};
  const Result result = trace(game, {.budget = 400, .epsilon = 0.01}).result;
  CHECK(result.stop == Stop::target_reached);
  CHECK(result.profile.index(0) == 13);
}

TEST_CASE("a profile that the space does not allow is never simulated, and no deviation") {
  const FormulaGame plain = games::saddle({.points = 11, .noise = GENERATE(0.0, 0.002)});
  const ProfileSpace space =
      plain.space().with_feasible([](const Profile& x) { return x.index(0) + x.index(1) <= 4; });
  const FormulaGame game = plain.on(space);
  const Trace run = trace(game, {.budget = 400, .epsilon = 0.02, .noise = plain.noise()});
  for (const Profile& x : run.queries) REQUIRE(space.is_feasible(x));
  CHECK(run.result.stop == Stop::target_reached);
  CHECK(exact_loss(game, run.result.profile) <= 0.02);
  CHECK(exact_loss(plain, run.result.profile) > 0.02);
}

TEST_CASE("the posterior of a cost game is in costs, and its gains are savings") {
  const FormulaGame game = games::saddle({.points = 5, .noise = 0});
  Solver<NamedRule> solver{game.space(), {.noise = 0, .minimise = true}, NamedRule{}};
  run(solver,
      AnySimulator{altered(game, [](const VectorXd& u) -> VectorXd { return 7 - u.array(); })});
  const Profile x = game.space().profile({0, 2});
  CHECK_THAT(solver.posterior().mean(0, x), near(7.25, 1e-3));
  CHECK_THAT(gains(solver.posterior(), x, 0).mean[2], near(0.25, 1e-3));
}

}  // namespace testing
