#include <set>
#include <stdexcept>

#include "suite/suite.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

/// The loss by the definition, summed over every profile.
double loss_by_definition(const FormulaGame& game, const Strategies& strategies) {
  const Grid grid{game.space()};
  double loss = 0;
  for (Index i = 0; i < game.space().players(); ++i) {
    CHECK(strategies.at(i).minCoeff() >= 0);
    CHECK_THAT(strategies[i].sum(), near(1, 1e-12));
    VectorXd values = VectorXd::Zero(strategies[i].size());
    for (Index k = 0; k < grid.size(); ++k) {
      const Profile x = grid.profile(k);
      double chance = 1;
      for (Index j = 0; j < x.players(); ++j) chance *= j == i ? 1 : strategies[j][x.index(j)];
      values[x.index(i)] += chance * game.utilities(x)[i];
    }
    loss += values.maxCoeff() - values.dot(strategies[i]);
  }
  return loss;
}

/// `x` as `player` sees it in a game of one role: they go first, and the others follow in order.
Profile seen_by(const ProfileSpace& space, const Profile& x, Index player) {
  const Profile swapped =
      ProfileSpace::imitate(ProfileSpace::imitate(x, 0, x, player), player, x, 0);
  return detail::others_in_order(space, swapped, 0);
}

/// Payoffs in [0, 1]. With few `levels`, ties make the game degenerate.
FormulaGame table_game(Index players, Index most_actions, Index levels, bool one_role,
                       Random& random) {
  std::vector<ActionSet> sets;
  sets.reserve(players);
  for (Index i = 0; i < players; ++i)
    sets.push_back(one_role && i > 0 ? sets[0]
                                     : ActionSet::linspace(0, 1, 1 + random.below(most_actions)));
  const ProfileSpace space =
      ProfileSpace{sets}.with_roles(std::vector<std::string>(players, one_role ? "all" : ""));
  const Grid grid{space};
  MatrixXd table(grid.size(), players);
  for (Index k = 0; k < table.size(); ++k)
    table(k) = static_cast<double>(random.below(levels)) / static_cast<double>(levels - 1);
  if (players == 2 && random.below(2) == 0) table.col(1) = 1 - table.col(0).array();
  const VectorXd first = table.col(0);
  for (Index k = 0; one_role && k < grid.size(); ++k) {
    for (Index i = 0; i < players; ++i)
      table(k, i) = first[grid.position(seen_by(space, grid.profile(k), i))];
  }
  return games::payoff_table(space, table);
}

Strategies random_strategies(const ProfileSpace& space, Random& random) {
  Strategies strategies;
  for (Index i = 0; i < space.players(); ++i) {
    VectorXd own = uniform_matrix(space.actions(i).size(), 1, random);
    if (own.size() > 2) own[random.below(own.size())] = 0;
    strategies.push_back(space.first_of_role(i) < i ? strategies[space.first_of_role(i)]
                                                    : own / own.sum());
  }
  return strategies;
}

const FormulaGame& rps3() { return bench::suite_game("rps3").game; }

Result mixed_run(const FormulaGame& game, const Options& options) {
  return trace(game, options, NamedRule{"mixed"}).result;
}

}  // namespace

TEST_CASE("the inner solver finds an equilibrium of random, degenerate and symmetric games") {
  const Index players = GENERATE(1, 2, 3, 4);
  const Index levels = GENERATE(2, 3, 1'000'000);
  const bool one_role = GENERATE(false, true);
  for (int seed = 0; seed < 15; ++seed) {
    Random random(seed);
    const FormulaGame game = table_game(players, players == 2 ? 14 : 4, levels, one_role, random);
    const Equilibrium found = mixed_equilibrium(game);
    const double loss = loss_by_definition(game, found.strategies);
    CHECK(loss < (players <= 2 ? 1e-9 : 1e-6));
    CHECK_THAT(found.loss, near(loss, 1e-12));
    if (one_role) CHECK(found.strategies.front() == found.strategies.back());
  }
}

TEST_CASE("pivoting alone ends at an equilibrium from every label, however degenerate the game") {
  Random random(GENERATE(range(0, 40)));
  const FormulaGame game = table_game(2, 7, 2 + random.below(2), random.below(2) == 0, random);
  const MatrixXd table = detail::exact_utilities(game);
  const detail::NormalForm form{game.space(), [&](Index i) -> ArrayXd { return table.col(i); }};
  for (Index label = 0; label < form.size(0) + form.size(1); ++label)
    CHECK(loss_by_definition(game, detail::lemke_howson(form, label, 1000).value()) < 1e-12);
}

TEST_CASE("the inner solver finds an equilibrium of a large game that is nearly smooth") {
  // The traveller's dilemma, with smooth ripples that make many claims nearly as good.
  const double phase = GENERATE(range(0, 5));
  const auto claim = [&](double own, double other) {
    const double bonus = own == other ? 0 : std::copysign(2, other - own);
    return std::min(own, other) + bonus + std::sin(phase + own / 7) * std::cos(other / 5);
  };
  const FormulaGame game{ProfileSpace::repeated(ActionSet::linspace(2, 50, 49), 2),
                         [&](const Profile& x) -> VectorXd {
                           return Vector2d{claim(x.action(0)[0], x.action(1)[0]),
                                           claim(x.action(1)[0], x.action(0)[0])};
                         },
                         0};
  CHECK(loss_by_definition(game, mixed_equilibrium(game).strategies) < 1e-9);
}

TEST_CASE("known mixed equilibria match their closed forms") {
  CHECK(gap(mixed_equilibrium(rps3()).strategies[1], VectorXd::Constant(3, 1.0 / 3)) < 1e-14);
  CHECK(gap(mixed_equilibrium(bench::suite_game("pennies3").game).strategies[2],
            Vector2d{0.5, 0.5}) < 1e-8);
  // A volunteer is indifferent when the four others all wait with probability 0.3.
  CHECK_THAT(mixed_equilibrium(bench::suite_game("volunteer").game).strategies[4][0],
             near(std::pow(0.3, 0.25)));
}

TEST_CASE("the gains of a mixture have the posterior of their weighted sums") {
  Random random(GENERATE(range(0, 10)));
  const FormulaGame game = table_game(3, 3, 100, random.below(2) == 0, random);
  const ProfileSpace& space = game.space();
  Posterior posterior{space, as_given};
  for (int k = 0; k < 6; ++k) {
    const Profile x = space.random_profile(random);
    posterior.add(x, game.utilities(x));
  }
  const MixedProfile mixed{space, random_strategies(space, random)};
  CHECK_THAT(exact_loss(game, mixed), near(loss_by_definition(game, mixed.strategies())));

  const Index player = random.below(3);
  const Gains found = gains(posterior, mixed)[player];
  std::vector<Profile> all(posterior.grid().size());
  for (Index k = 0; k < std::ssize(all); ++k) all[k] = posterior.grid().profile(k);
  for (Index a = 0; a < found.mean.size(); ++a) {
    VectorXd weights = VectorXd::Ones(std::ssize(all));
    for (Index k = 0; k < weights.size(); ++k) {
      for (Index j = 0; j < 3; ++j) {
        const double chance = mixed.strategies()[j][all[k].index(j)];
        weights[k] *= j == player ? static_cast<double>(all[k].index(j) == a) - chance : chance;
      }
    }
    CHECK_THAT(found.mean[a], near(weights.dot(posterior.means(player).matrix())));
    CHECK_THAT(std::pow(found.standard_error[a], 2),
               near(weights.dot(detail::multiply(posterior.covariance(player, all), weights))));
  }
}

TEST_CASE("an exact simulator's audit of any mixture gives its loss") {
  Random random(GENERATE(range(0, 10)));
  const FormulaGame game = table_game(2 + random.below(2), 3, 100, false, random);
  const Strategies strategies = random_strategies(game.space(), random);
  Solver solver{game.space(), {.noise = 0}, NamedRule{}};
  solver.audit({game.space(), strategies}, 100);
  const Result result = run(solver, simulator_of(game));
  CHECK_THAT(result.loss_bound.value(), near(loss_by_definition(game, strategies)));
  CHECK(result.unsimulated_deviations == 0);
}

TEST_CASE("a verification passes thirds, and refutes too much rock with paper") {
  const auto verdict = [](const VectorXd& first) {
    Solver solver{rps3().space(), {.noise = 0.025}, NamedRule{}};
    solver.verify({rps3().space(), {first, VectorXd::Constant(3, 0.33)}}, 0.1, 1000);
    return run(solver, simulator_of(rps3()));
  };
  CHECK(verdict(VectorXd::Constant(3, 0.33)).stop == Stop::target_reached);
  const Result refuted = verdict(vector_of({0.6, 0.2, 0.2}));
  REQUIRE(refuted.stop == Stop::refuted);
  CHECK(refuted.check->witness->player == 1);
  CHECK(refuted.check->witness->profile.index(1) == 1);
  CHECK_THAT(refuted.check->witness->gain, near(0.4, 0.05));
}

TEST_CASE("mixed strategies reach their figure, and their audited bounds hold", "[statistics]") {
  Sample loss;
  for (std::uint64_t seed = 0; seed < 20; ++seed)
    loss.add(loss_by_definition(rps3(), mixed_run(rps3(), {.seed = seed}).strategies));
  CHECK(loss.mean < 0.03);

  for (const bench::SuiteGame& each : bench::mixed_suite()) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const Result result =
          mixed_run(each.game, {.budget = 3000, .epsilon = 2 * each.epsilon, .seed = seed});
      REQUIRE(result.stop == Stop::target_reached);
      CHECK(loss_by_definition(each.game, result.strategies) <= result.loss_bound.value());
    }
  }
}

TEST_CASE("calls go to the support, not to a dominated action") {
  const ProfileSpace space =
      ProfileSpace::repeated(ActionSet::named({"heads", "tails", "fold"}), 2);
  const FormulaGame game{space,
                         [](const Profile& x) -> VectorXd {
                           const double match = x.index(0) == x.index(1) ? 1 : -1;
                           return Vector2d{x.index(0) == 2 ? -5 : match,
                                           x.index(1) == 2 ? -5 : -match};
                         },
                         0.1};
  const Trace done = trace(game, {.budget = 200}, NamedRule{"mixed"});
  CHECK(std::count_if(done.queries.begin(), done.queries.end(),
                      [](const Profile& x) { return x.index(0) == 2 || x.index(1) == 2; }) < 30);
  CHECK(done.result.strategies[0][2] == 0);
}

TEST_CASE("rock listed twice, an exact simulator and costs all give an equilibrium") {
  const FormulaGame game{
      ProfileSpace::repeated(ActionSet::named({"r", "p", "s", "r"}), 2),
      [](const Profile& x) -> VectorXd {
        return rps3().utilities(rps3().space().profile({x.index(0) % 3, x.index(1) % 3}));
      },
      0};
  const auto costs = altered(
      game, [](const VectorXd& utilities) -> VectorXd { return 1e9 - 4 * utilities.array(); });
  const Result result =
      trace(game.space(), costs, {.noise = 0, .minimise = true}, NamedRule{"mixed"}).result;
  CHECK(result.stop == Stop::exhausted);
  CHECK(loss_by_definition(game, result.strategies) < 1e-12);
}

TEST_CASE("no bound rests on a part of the support that cannot be simulated") {
  const auto failing = [](const Query& query) -> Outcome {
    if (query.profile.indices() == std::vector<Index>{1, 2}) throw std::runtime_error{"no"};
    return simulator_of(rps3())(query);
  };
  Solver solver{rps3().space(), {}, NamedRule{}};
  solver.audit({rps3().space(), {vector_of({0.4, 0.3, 0.3}), vector_of({0.4, 0.3, 0.3})}}, 200);
  const Result result = run(solver, AnySimulator{failing});
  CHECK_FALSE(result.loss_bound);
  CHECK(result.failed_deviations == std::vector{rps3().space().profile({1, 2})});
}

TEST_CASE("a mixed search that hangs on a failing profile ends early, and says why") {
  const auto failing = [](const Query& query) -> Outcome {
    if (query.profile.indices() == std::vector<Index>{0, 0}) throw std::runtime_error{"no"};
    return simulator_of(rps3())(query);
  };
  const Result result =
      trace(rps3().space(), failing, {.budget = 1000, .epsilon = 0.05}, NamedRule{"mixed"}).result;
  REQUIRE(result.stop == Stop::undecided);
  CHECK(result.evaluations < 400);
  CHECK_THAT(result.check.value().obstacle, mentions("keeps failing"));
}

TEST_CASE("a pure profile that only just meets the target gives way to a mixture") {
  // Every pure profile loses 0.1, and the thin slack of its check would take thousands of calls.
  const FormulaGame pennies{ProfileSpace::repeated(ActionSet::named({"heads", "tails"}), 2),
                            [](const Profile& x) -> VectorXd {
                              return x.index(0) == x.index(1) ? Vector2d{0.1, 0} : Vector2d{0, 0.1};
                            },
                            0.05};
  int reached = 0;
  for (Options options{.budget = 600, .epsilon = 0.11}; options.seed < 10; ++options.seed) {
    const Result result = trace(pennies, options, NamedRule{"mixed"}).result;
    reached += result.stop == Stop::target_reached ? 1 : 0;
  }
  CHECK(reached >= 8);
}

TEST_CASE("a run of losses does not hide a rare win", "[statistics]") {
  // Matching pennies, where the winner is paid one time in ten. Every pure profile loses 0.1.
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::named({"heads", "tails"}), 2);
  const FormulaGame chances{space,
                            [](const Profile& x) -> VectorXd {
                              return x.index(0) == x.index(1) ? Vector2d{0.1, 0} : Vector2d{0, 0.1};
                            },
                            0};
  const AnySimulator lottery = [&](const Query& query) -> Outcome {
    const double draw = Random{query.seed}.uniform();
    return VectorXd{(chances.utilities(query.profile).array() > draw).cast<double>()};
  };
  int stops = 0;
  int false_stops = 0;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Result result =
        trace(space, lottery, {.budget = 3000, .epsilon = 0.06, .seed = seed}, NamedRule{"mixed"})
            .result;
    stops += result.loss_bound ? 1 : 0;
    false_stops +=
        result.loss_bound && loss_by_definition(chances, result.strategies) > 0.06 ? 1 : 0;
  }
  CHECK(stops >= 45);
  CHECK(false_stops <= 1);

  Solver solver{space, {}, NamedRule{}};
  solver.audit(space.profile({0, 0}), 200);
  const AnySimulator never = [](const Query&) -> Outcome { return Vector2d{0, 0}; };
  CHECK(run(solver, never).check.value().assumption == Assumption::equal_repeats);
}

TEST_CASE("a mixed profile prints its probabilities") {
  const MixedProfile x{rps3().space(), {vector_of({0.5, 0.5, 0}), vector_of({0, 0, 1})}};
  CHECK(detail::text(x) == "([0.5, 0.5, 0], [0, 0, 1])");
}

TEST_CASE("a pure search says when it sees no pure equilibrium") {
  const Result believed = trace(rps3(), {.budget = 40}).result;
  CHECK(believed.model_sees_no_pure_equilibrium);
  CHECK_FALSE(believed.no_pure_equilibrium);
  CHECK_FALSE(trace(rps3(), {.budget = 2}).result.model_sees_no_pure_equilibrium);
  CHECK_FALSE(
      trace(games::saddle({.points = 5}), {.budget = 40}).result.model_sees_no_pure_equilibrium);
}

TEST_CASE("what cannot be mixed is refused") {
  const ProfileSpace& space = rps3().space();
  const VectorXd thirds = VectorXd::Constant(3, 1.0 / 3);
  CHECK_THROWS_WITH(MixedProfile(space, {thirds}), mentions("strategies is 1"));
  CHECK_THROWS_WITH(MixedProfile(space, {thirds, Vector2d{0.5, 0.5}}), mentions("2 probabilities"));
  CHECK_THROWS_WITH(MixedProfile(space, {thirds, 2 * thirds}), mentions("sum to 2"));
  CHECK_THROWS_WITH(MixedProfile(space, {thirds, vector_of({1, 0.5, -0.5})}), mentions("-0.5"));
  CHECK_THROWS_WITH(MixedProfile(space.with_roles({"a", "a"}), {thirds, vector_of({1, 0, 0})}),
                    mentions("share a role"));
  CHECK_THROWS_WITH(mixed_run(bench::suite_game("saddle-continuous").game, {}),
                    mentions("continuous"));
  CHECK_THROWS_AS(mixed_run(bench::suite_game("cournot6").game, {}), TooLarge);
}

}  // namespace testing
