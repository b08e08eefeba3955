#include <set>

#include "suite/suite.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

/// Two players with three actions. At (0, 0), each gains half of `loss` by moving to 1.
FormulaGame game_with_loss(double loss, double noise) {
  return {ProfileSpace::repeated(ActionSet::named({"stay", "move", "bad"}), 2),
          [loss](const Profile& x) -> VectorXd {
            const std::array<double, 3> worth{0.4, 0.4 + loss / 2, 0.1};
            return Vector2d{worth.at(x.index(0)), worth.at(x.index(1))};
          },
          noise};
}

Result verified(const ProfileSpace& space, const AnySimulator& simulator, const Options& options) {
  Solver<NamedRule> solver{space, options, NamedRule{}};
  solver.verify(space.profile({0, 0}), options.epsilon.value(), options.budget,
                options.verify.value_or(Verification{}));
  return run(solver, simulator);
}

}  // namespace

TEST_CASE("a target is reached only after every deviation has been simulated") {
  const FormulaGame game = games::saddle({.points = 15, .noise = 0.005});
  const Trace run = trace(game, {.budget = 400, .epsilon = 0.03});
  const Result& result = run.result;
  REQUIRE(result.stop == Stop::target_reached);
  CHECK(exact_loss(game, result.profile) <= result.loss_bound.value());
  CHECK(result.loss_bound.value() <= 0.03);
  CHECK(result.unsimulated_deviations == 0);
  CHECK(std::count(run.queries.begin(), run.queries.end(), result.profile) >= 3);
  const std::set<Profile> asked(run.queries.begin(), run.queries.end());
  for (Index i = 0; i < 2; ++i) {
    for (Index a = 0; a < 15; ++a)
      CHECK(asked.contains(game.space().deviate(result.profile, i, a)));
  }

  SECTION("a shorter run is the start of it, and says what it lacks") {
    const Trace cut = trace(game, {.budget = result.evaluations - 5, .epsilon = 0.03});
    CHECK(std::equal(cut.queries.begin(), cut.queries.end(), run.queries.begin()));
    CHECK(cut.result.stop == Stop::budget_spent);
    CHECK(cut.result.check.value().calls_lacking >= 1);
    CHECK(cut.result.check.value().calls_lacking <= 15);
  }
  SECTION("the quick audit is cheaper, and says what it left out") {
    const Result quick =
        trace(game, {.budget = 200, .epsilon = 0.03, .audit = Audit::quick}).result;
    CHECK(quick.stop == Stop::target_reached);
    CHECK(quick.evaluations < result.evaluations);
    CHECK(quick.unsimulated_deviations > 0);
  }
}

TEST_CASE("an exact simulator gets its exact loss as the bound, with no repeats") {
  const FormulaGame game = games::saddle({.points = 9, .noise = 0});
  const Trace run = trace(game, {.epsilon = 0, .noise = 0});
  CHECK(run.result.stop == Stop::target_reached);
  CHECK(run.result.loss_bound == 0.0);
  CHECK(std::set(run.queries.begin(), run.queries.end()).size() == run.queries.size());

  Random random{1};
  const FormulaGame small =
      random_game(ProfileSpace::repeated(ActionSet::linspace(0, 1, 4), 2), random, 0);
  const Result all = trace(small, {.noise = 0}).result;
  CHECK(all.stop == Stop::exhausted);
  CHECK(all.evaluations == 16);
  CHECK(exact_loss(small, all.profile) == exact_losses(small).minCoeff());
}

TEST_CASE("an exhausted game's answer comes from its exact values, whatever their scale") {
  Random random(GENERATE(range(0, 8)));
  MatrixXd table = uniform_matrix(12, 2, random);
  table.row(random.below(12)).setConstant(-1e9);
  const FormulaGame game =
      games::payoff_table({ActionSet::linspace(0, 1, 3), ActionSet::linspace(0, 1, 4)}, table);
  const Trace run =
      trace(game, {.seed = random(), .noise = 0}, NamedRule{GENERATE("deviation", "arise")});
  CHECK(run.queries.size() == 12);
  CHECK(exact_loss(game, run.result.profile) == exact_losses(game).minCoeff());
  CHECK_THAT(run.result.loss_bound.value(), near(exact_losses(game).minCoeff()));
}

TEST_CASE("a target that asks for a proof is met by nothing less") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::named({"a", "b"}), 2);
  const Options options{.epsilon = 0.01, .noise = 0, .verify = Verification{}};
  const AnySimulator whole = [](const Query& query) -> Outcome {
    return -Vector2d{query.profile.action(0)[0], query.profile.action(1)[0]};
  };
  const AnySimulator holed = [&](const Query& query) {
    if (query.profile == space.profile({1, 0})) throw std::runtime_error{"no"};
    return whole(query);
  };
  const NamedRule rule{GENERATE("deviation", "mixed")};
  const Result proven = trace(space, whole, options, rule).result;
  CHECK(proven.stop == Stop::target_reached);
  CHECK(proven.check.value().kind == Check::Kind::verification);
  CHECK(trace(space, holed, options, rule).result.stop == Stop::undecided);
  CHECK(audit(space, whole, space.profile({0, 0}), options).stop == Stop::audited);
}

TEST_CASE("a verification gives no verdict if repeats contradict the stated noise") {
  const FormulaGame game = games::saddle({.points = 3, .noise = 0.5});
  const Options options{.epsilon = 0.1, .seed = GENERATE(range(0U, 10U)), .noise = 0.01};
  const Result result =
      verify(game.space(), simulator_of(game), game.space().profile({1, 1}), options);
  CHECK(result.stop == Stop::undecided);
  CHECK_THAT(result.check.value().obstacle, mentions("stated noise"));
}

TEST_CASE("a search ends once the samples put every profile above the target") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::named({"heads", "tails"}), 2);
  const FormulaGame pennies =
      games::payoff_table(space, matrix_of({{1, 0}, {0, 1}, {0, 1}, {1, 0}}), 0.1);
  const Result result = trace(pennies, {.budget = 3000, .epsilon = 0.1}).result;
  CHECK(result.stop == Stop::exhausted);
  CHECK(result.evaluations < 500);
  CHECK(result.no_pure_equilibrium);
  CHECK(trace(pennies, {.budget = 3000, .epsilon = 1.2}).result.stop == Stop::target_reached);
}

TEST_CASE("a streak of wins is not taken for an exact simulator", "[statistics]") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::named({"a", "b", "c"}), 2);
  const auto coins = [](double usual, double best) -> AnySimulator {
    return [=](const Query& query) -> Outcome {
      Random random{query.seed};
      VectorXd wins(2);
      for (Index i = 0; i < 2; ++i)
        wins[i] = random.uniform() < (query.profile.index(i) == 2 ? best : usual) ? 1 : 0;
      return wins;
    };
  };
  int false_stops = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Result result =
        trace(space, coins(0.9, 0.99), {.budget = 600, .epsilon = 0.05, .seed = seed}).result;
    false_stops += result.loss_bound && result.profile != space.profile({2, 2}) ? 1 : 0;
    const Result proof =
        verified(space, coins(0, 0.1), {.budget = 3000, .epsilon = 0.02, .seed = seed});
    CHECK(proof.stop == Stop::refuted);
  }
  CHECK(false_stops <= 2);
}

TEST_CASE("wins and losses on a shared seed are sampled until a rare win would show",
          "[statistics]") {
  // The last of 30 actions wins more often, which only one seed in eight reveals.
  const ProfileSpace space{ActionSet::linspace(0, 1, 30)};
  const AnySimulator simulator = [](const Query& query) -> Outcome {
    const double chance = query.profile.index(0) == 29 ? 0.625 : 0.5;
    return VectorXd::Constant(1, Random{query.seed}.uniform() < chance ? 1 : 0);
  };
  int false_passes = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Result result = audit(space, simulator, space.profile({0}),
                                {.budget = 4000, .epsilon = 0.05, .seed = seed});
    REQUIRE(result.loss_bound);
    false_passes += *result.loss_bound < 0.125 ? 1 : 0;
  }
  CHECK(false_passes <= 3);
}

TEST_CASE("one coarse sample does not clear a deviation whose noise is stated", "[statistics]") {
  const ProfileSpace space{ActionSet::linspace(0, 1, 9)};
  const AnySimulator simulator = [](const Query& query) -> Outcome {
    const bool risky = query.profile.index(0) == 7;
    const double noise = risky ? 1 : 0.01;
    const double value = risky ? 0.3 : -std::pow(query.profile.action(0)[0] - 0.5, 2);
    return {vector_of({value + noise * Random{query.seed}.normal()}), vector_of({noise * noise})};
  };
  int false_stops = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Result result =
        trace(space, simulator, {.budget = 150, .epsilon = 0.05, .seed = seed}).result;
    false_stops += result.loss_bound && result.profile.index(0) != 7 ? 1 : 0;
  }
  CHECK(false_stops <= 2);
}

TEST_CASE("a finished run can be audited, and any profile can") {
  const FormulaGame game = games::saddle({.points = 11, .noise = 0.003});
  Solver<NamedRule> solver{game.space(), {.budget = 20}, NamedRule{}};
  const Result searched = run(solver, simulator_of(game));
  REQUIRE_FALSE(searched.loss_bound);
  solver.audit(searched.profile, 200);
  const Result audited = run(solver, simulator_of(game));
  CHECK(audited.stop == Stop::audited);
  CHECK(audited.profile == searched.profile);
  CHECK(audited.loss_bound.value() < 0.02);

  const Result poor =
      audit(game.space(), simulator_of(game), game.space().profile({0, 5}), {.budget = 200});
  CHECK_THAT(poor.loss_bound.value(), near(0.26, 0.01));
  CHECK(poor.players.at(0).temptation.value().profile == game.space().profile({5, 5}));
  CHECK_THAT(poor.players.at(0).temptation.value().gain, near(0.25, 0.01));
  CHECK_THAT(poor.players.at(1).utility, near(0.25, 0.01));
}

TEST_CASE("the result lists the other equilibrium of a coordination game") {
  const FormulaGame game{ProfileSpace::repeated(ActionSet::named({"left", "right"}), 2),
                         [](const Profile& x) -> VectorXd {
                           return VectorXd::Constant(2, x.index(0) == x.index(1) ? 1 : 0);
                         },
                         0.01};
  const Result result = trace(game, {.budget = 30}).result;
  const Index other = 1 - result.profile.index(0);
  CHECK(result.alternatives == std::vector{game.space().profile({other, other})});
}

TEST_CASE("verification proves, refutes with a witness, or runs out of calls") {
  const FormulaGame exact = game_with_loss(0.2, 0);
  const Profile x = exact.space().profile({0, 0});
  const Result proven =
      verify(exact.space(), simulator_of(exact), x, {.epsilon = 0.21, .noise = 0});
  CHECK(proven.stop == Stop::target_reached);
  CHECK(proven.evaluations == 5);
  CHECK_THAT(proven.loss_bound.value(), near(0.2));

  const FormulaGame noisy = game_with_loss(0.2, 0.01);
  const Result refuted =
      verified(noisy.space(), simulator_of(noisy), {.budget = 1100, .epsilon = 0.05});
  CHECK(refuted.stop == Stop::refuted);
  CHECK_FALSE(refuted.loss_bound);
  const Deviation witness = refuted.check.value().witness.value();
  CHECK(witness.profile == noisy.space().deviate(x, witness.player, 1));

  const Result open = verified(noisy.space(), simulator_of(noisy), {.budget = 200, .epsilon = 0.2});
  CHECK(open.stop == Stop::budget_spent);
  CHECK(open.check.value().raw_loss.contains(0.2));
  CHECK_THROWS_WITH(verified(noisy.space(), simulator_of(noisy),
                             {.epsilon = 0.2, .verify = Verification{.range = Interval{0, 0.2}}}),
                    mentions("outside the stated range"));
}

TEST_CASE("a search can end in a verification, which is a proof only if something is stated") {
  const FormulaGame game = games::saddle({.points = 5, .noise = 0.01});
  Options options{.budget = 1500, .epsilon = 0.02, .verify = Verification{.delta = 0.01}};
  options.noise = GENERATE(std::optional<double>{}, std::optional{0.01});
  const Result result = trace(game, options).result;
  REQUIRE(result.stop == Stop::target_reached);
  CHECK(result.check->kind == Check::Kind::verification);
  CHECK(result.check->delta == 0.01);
  CHECK(result.check->is_proof() == options.noise.has_value());
  CHECK((result.evaluations > 1000) == !options.noise);
  CHECK(result.check->fewest_calls >= (options.noise ? 1 : 100));
}

TEST_CASE("verification errs less often than delta on a loss just above the target",
          "[statistics]") {
  constexpr int runs = 40;
  const FormulaGame above = game_with_loss(0.102, 0.02);
  const FormulaGame below = game_with_loss(0, 0.02);
  Options options{.budget = 1200, .epsilon = 0.1, .verify = Verification{.delta = 0.05}};
  options.noise = GENERATE(std::optional<double>{}, std::optional{0.02});
  int wrong = 0;
  int proven = 0;
  for (options.seed = 0; options.seed < runs; ++options.seed) {
    wrong +=
        verified(above.space(), simulator_of(above), options).stop == Stop::target_reached ? 1 : 0;
    proven +=
        verified(below.space(), simulator_of(below), options).stop == Stop::target_reached ? 1 : 0;
  }
  CHECK(wrong <= 0.05 * runs);
  CHECK(proven == runs);
}

TEST_CASE("audited stops are seldom false, on games with jumps and spikes too", "[statistics]") {
  int runs = 0;
  int false_stops = 0;
  for (const char* name : {"bertrand", "truckload", "rough", "traveller", "auction", "entry", "p1",
                           "budget2", "hotelling3"}) {
    const bench::SuiteGame& each = bench::suite_game(name);
    for (std::uint64_t seed = 0; seed < 6; ++seed, ++runs) {
      const Result result =
          trace(each.game, {.budget = 3000, .epsilon = each.epsilon, .seed = seed}).result;
      CHECK(result.stop == Stop::target_reached);
      false_stops += exact_loss(each.game, result.profile) > each.epsilon + 1e-9 ? 1 : 0;
    }
  }
  CHECK(false_stops <= 0.02 * runs);
}

}  // namespace testing
