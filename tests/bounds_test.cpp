#include "support/testing.hpp"

namespace testing {
namespace {

/// The loss bounds at one position, straight from their definition.
Interval bounds_by_definition(const Grid& grid, const std::vector<Bounds>& utilities,
                              const Mask& within, Index position) {
  Interval loss{0, 0};
  for (Index i = 0; i < grid.space().players(); ++i) {
    Interval best{-infinity, -infinity};
    for (Index a = 0; a < grid.space().actions(i).size(); ++a) {
      const Index moved = grid.position(grid.space().deviate(grid.profile(position), i, a));
      if (!within[moved]) continue;
      best.lower = std::max(best.lower, utilities[i].lower[moved]);
      best.upper = std::max(best.upper, utilities[i].upper[moved]);
    }
    loss.lower += best.lower - utilities[i].upper[position];
    loss.upper += best.upper - utilities[i].lower[position];
  }
  return loss;
}

FormulaGame game_from_prior(const ProfileSpace& space, const AnyKernel& kernel, double noise,
                            Random& random) {
  const Grid grid{space};
  const MatrixXd points = detail::Encoding{space, false}.points(grid, 0, grid.size());
  MatrixXd root = kernel.matrix(points, points);
  REQUIRE(detail::cholesky(root));
  root = root.triangularView<Eigen::Lower>();
  MatrixXd table(grid.size(), space.players());
  for (Index i = 0; i < table.cols(); ++i)
    table.col(i) = detail::multiply(root, random.normals(grid.size()));
  return games::payoff_table(space, table, noise);
}

}  // namespace

TEST_CASE("one round of ARISE matches the reference, on both paths") {
  const nlohmann::json data = reference("arise_round");
  std::vector<ActionSet> sets;
  for (const nlohmann::json& actions : data.at("actions")) sets.emplace_back(vector_of(actions));
  const ProfileSpace space{sets};
  const AnyKernel kernel = GENERATE(AnyKernel{SquaredExponential{0.8, 1.0, 0.7}},
                                    AnyKernel{PlayerProduct{{SquaredExponential{0.8}, 1},
                                                            {SquaredExponential{1.0}, 1},
                                                            {SquaredExponential{0.7}, 1}}});
  Posterior posterior{space, as_given, kernel};
  for (std::size_t k = 0; k < data.at("observed").size(); ++k) {
    posterior.add(space.profile(data.at("observed").at(k)),
                  {vector_of(data.at("utilities").at(k)),
                   VectorXd::Constant(3, data.at("noise_variance").get<double>())});
  }
  const Grid& grid = posterior.grid();
  for (Index i = 0; i < 3; ++i) {
    CHECK(gap(posterior.means(i), vector_of(data.at("mean").at(i))) < 1e-8);
    CHECK(gap(posterior.variances(i).sqrt(), vector_of(data.at("deviation").at(i))) < 1e-8);
  }
  const std::vector<Bounds> utilities = utility_bounds(posterior, data.at("beta"));
  const Bounds loss = loss_bounds(grid, utilities);
  CHECK(gap(loss.upper, vector_of(data.at("ucb_f"))) < 1e-8);
  CHECK(gap(loss.lower, vector_of(data.at("lcb_f"))) < 1e-8);

  const RegionOfInterest region{loss};
  const ArrayXd alpha = acquisition(grid, utilities, region.members);
  REQUIRE(region.size() == std::ssize(data.at("region")));
  for (Index k = 0; k < region.size(); ++k) {
    const Index position = grid.position(space.profile(data.at("region").at(k)));
    CHECK_THAT(alpha[position], near(data.at("acquisition_on_region").at(k)));
  }
  AriseRule rule;
  Random unused{0};
  CHECK(rule.next({posterior}, unused) == space.profile(data.at("query")));
  CHECK(rule.answer({posterior}).profile.likeliest() == space.profile(data.at("output")));
}

TEST_CASE("loss bounds, the region and the acquisition match brute force on random games") {
  Random random(GENERATE(range(0, 40)));
  const Grid grid{random_space(random)};
  const FormulaGame game = random_game(grid.space(), random, 0);
  const MatrixXd table = detail::exact_utilities(game);
  const double reach = std::pow(random.uniform(), 3);
  std::vector<Bounds> utilities;
  utilities.reserve(table.cols());
  for (Index i = 0; i < table.cols(); ++i) {
    utilities.push_back({table.col(i) - reach * uniform_matrix(grid.size(), 1, random),
                         table.col(i) + reach * uniform_matrix(grid.size(), 1, random)});
  }
  const Bounds loss = loss_bounds(grid, utilities);
  const RegionOfInterest region{loss};
  const ArrayXd alpha = acquisition(grid, utilities, region.members);
  const ArrayXd truth = exact_losses(game);
  const RegionOfInterest unstored{grid, utilities};
  CHECK(unstored.no_equilibrium == region.no_equilibrium);
  CHECK((unstored.acquisition(grid, utilities) == alpha).all());
  CHECK(gap(partial_maximum_bounds(grid, utilities, 0).upper,
            line_maxima(grid, utilities[0].upper, 0)) == 0);
  CHECK(region.no_equilibrium == (loss.lower > 0).all());
  if (region.no_equilibrium || truth.minCoeff() == 0) CHECK(region.members[argmin(truth)]);
  for (Index k = 0; k < grid.size(); ++k) {
    const Interval expected = bounds_by_definition(grid, utilities, Mask::Ones(grid.size()), k);
    REQUIRE_THAT(loss.lower[k], near(expected.lower));
    REQUIRE_THAT(loss.upper[k], near(expected.upper));
    REQUIRE_THAT(truth[k], near(exact_loss(game, grid.profile(k))));
    REQUIRE(expected.contains(truth[k]));
    REQUIRE(region.members[k] ==
            (expected.lower <= (region.no_equilibrium ? loss.upper.minCoeff() : 0)));
    if (region.members[k]) {
      REQUIRE_THAT(alpha[k],
                   near(bounds_by_definition(grid, utilities, region.members, k).width()));
    } else {
      REQUIRE(alpha[k] == -infinity);
    }
  }
}

TEST_CASE("nested intervals narrow, and start afresh rather than become empty") {
  Bounds latest{vector_of({0, 5}), vector_of({2, 6})};
  nest(latest, {vector_of({1, 0}), vector_of({3, 1})});
  CHECK(gap(latest.lower, vector_of({1, 5})) == 0);
  CHECK(gap(latest.upper, vector_of({2, 6})) == 0);
}

TEST_CASE("the theory's constants follow their formulas") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::linspace(0, 1, 3), 2);
  CHECK_THAT(theory::beta(space, 10, 0.1), near(2 * std::log(1800)));
  CHECK_THAT(theory::constant(2, 0.25), near(72 / std::log(5)));
  CHECK(theory::calls_needed(2, 3, 4, 0.5) == 96);
  CHECK_THAT(theory::loss_bound(2, 3, 4, 96), near(0.5));
  // Independent profiles: each of the first nine calls gains log(1 + 1 / noise) / 2 a player.
  const Interval gain = theory::information_gain(space, SamePoint{}, 0.25, 7);
  CHECK_THAT(gain.lower, near(7 * std::log(5)));
  CHECK_THAT(gain.upper, near(gain.lower / (1 - std::exp(-1))));

  const Grid line{ProfileSpace{ActionSet::linspace(0, 1, 3)}};
  const std::vector<Bounds> utilities{{vector_of({0, 2, 1}), vector_of({1, 3, 4})}};
  CHECK(theory::region_holds_maxima(line, utilities, utilities[0].lower > 0.5));
  CHECK_FALSE(theory::region_holds_maxima(line, utilities, utilities[0].lower > 1.5));
}

TEST_CASE(
    "on games from the prior, the theoretical intervals cover and the region keeps equilibria",
    "[statistics]") {
  constexpr int runs = 200;
  constexpr int rounds = 30;
  constexpr double delta = 0.1;
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::linspace(0, 1, 7), 2);
  const PlayerProduct kernel{{Matern52{0.4}, 1}, {Matern52{0.4}, 1}};
  const bool nested = GENERATE(false, true);
  const auto failures = [&](double beta) {
    int uncovered = 0;
    int lost = 0;
    int with_equilibrium = 0;
    for (int seed = 0; seed < runs; ++seed) {
      Random random(seed);
      const FormulaGame game = game_from_prior(space, kernel, 0.1, random);
      const ArrayXd truth = exact_losses(game);
      const MatrixXd table = detail::exact_utilities(game);
      Posterior posterior{space, as_given, kernel};
      AriseRule rule{{.beta = beta, .nested = nested}};
      std::vector<Bounds> earlier(2);
      bool covered = true;
      bool kept = true;
      for (int round = 0; round < rounds; ++round) {
        const Profile x = rule.next({posterior}, random);
        posterior.add(x, game.simulate(x, random));
        std::vector<Bounds> utilities = utility_bounds(posterior, beta);
        for (Index i = 0; i < 2; ++i) {
          if (nested) nest(utilities[i], earlier[i]);
          covered &= (utilities[i].lower <= table.col(i).array() &&
                      table.col(i).array() <= utilities[i].upper)
                         .all();
        }
        const Bounds loss = loss_bounds(posterior.grid(), utilities);
        covered &= (loss.lower <= truth && truth <= loss.upper).all();
        kept &= (truth > 0 || region_of_interest(loss).members).all();
        earlier = utilities;
      }
      uncovered += covered ? 0 : 1;
      lost += kept ? 0 : 1;
      with_equilibrium += truth.minCoeff() == 0 ? 1 : 0;
    }
    REQUIRE(with_equilibrium > runs / 2);
    return std::max(1.0 * uncovered / runs, 1.0 * lost / with_equilibrium);
  };
  CHECK(failures(theory::beta(space, rounds, delta)) <= delta);
  CHECK(failures(1) > delta);
}

TEST_CASE("the bounds take any model, own what it hands over, and refuse impossible values") {
  struct Stated {
    ArrayXd spread;

    [[nodiscard]] static Index players() { return 1; }
    [[nodiscard]] static ArrayXd means(Index /*player*/) { return Eigen::Array3d{0, 5, 4}; }
    [[nodiscard]] const ArrayXd& variances(Index /*player*/) const { return spread; }
  };
  const Grid grid{ProfileSpace{ActionSet{1, 2, 3}}};
  const UtilityBounds copied{utility_bounds(Stated{Eigen::Array3d{1, 1, 0}}, 4.0)};
  CHECK(gap(LossBounds{grid, copied}.lower, Eigen::Vector3d{2, -3, 0}) == 0);
  for (const double variance : {-1e-18, infinity, std::nan("")})
    CHECK_THROWS_WITH((UtilityBounds{Stated{Eigen::Array3d{1, variance, 1}}, 4.0}),
                      mentions("position 1"));
  CHECK_THROWS_WITH((UtilityBounds{Stated{ArrayXd::Ones(4)}, 4.0}), mentions("4 variances"));
}

TEST_CASE("the nested region only shrinks") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::linspace(0, 1, 9), 2);
  const PlayerProduct kernel{{Matern52{0.6}, 1}, {Matern52{0.6}, 1}};
  const FormulaGame game = games::saddle({.points = 9, .noise = 0.01});
  Arise search{game,
               {.budget = 60, .initial = 1, .noise = 0.01, .model = as_given},
               kernel,
               AriseRule{{.beta = theory::beta(space, 60, 0.1), .nested = true}}};
  Index size = 81;
  while (search.step()) {
    const Index latest = search.result().region.value_or(RegionSummary{.size = 99}).size;
    REQUIRE(latest <= size);
    size = latest;
  }
  CHECK(size < 81);
}

}  // namespace testing
