#include <arise/io/journaled.hpp>

#include "suite/suite.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

double mean_loss(const std::string& name, int budget, int seeds) {
  const bench::SuiteGame& each = bench::suite_game(name);
  Sample loss;
  for (Options options{.budget = budget, .initial = each.initial}; loss.count < seeds;
       ++options.seed) {
    loss.add(exact_loss(each.game, trace(each.game, options).result.profile));
  }
  return loss.mean;
}

/// Cournot firms of one role. The first one's cost is lower by `advantage`.
FormulaGame firms(int players, double advantage, double noise) {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::linspace(0, 0.5, 11), players);
  return {space.with_roles(std::vector<std::string>(players, "firm")),
          [advantage](const Profile& x) -> VectorXd {
            VectorXd quantity(x.players());
            for (Index i = 0; i < x.players(); ++i) quantity[i] = x.action(i)[0];
            VectorXd profit = quantity * (1 - quantity.sum());
            profit[0] += advantage * quantity[0];
            return profit;
          },
          noise};
}

}  // namespace

TEST_CASE("continuous sets project onto themselves and refuse what needs a list") {
  const ActionSet simplex = ActionSet::simplex(3);
  CHECK(gap(simplex.nearest(vector_of({1, 0.6, -1})), vector_of({0.7, 0.3, 0})) < 1e-12);
  const MatrixXd samples = spread(simplex, 200);
  CHECK(gap(samples.rowwise().sum(), VectorXd::Ones(200)) < 1e-12);
  CHECK(gap(samples.colwise().mean(), MatrixXd::Constant(1, 3, 1.0 / 3)) < 0.02);

  const ProfileSpace space{ActionSet::interval(0, 2), ActionSet{1.0, 2.0, 5.0}};
  const Profile x = space.profile_at({vector_of({0.3}), vector_of({5})});
  CHECK(x.indices() == std::vector<Index>{Profile::no_index, 2});
  CHECK(x != space.move_towards(x, 0, vector_of({0.4})));
  CHECK(io::read_profile(space, io::parse_json(io::to_json(space, x).dump())) == x);
  CHECK_THROWS_WITH(space.profile_at({vector_of({2.5}), vector_of({5})}), mentions("is 2.5"));
  CHECK_THROWS_WITH(space.profile({0, 0}), mentions("continuous"));
  CHECK_THROWS_WITH(Solver<NamedRule>(space, {}, NamedRule{"arise"}), mentions("default rule"));
  CHECK_THROWS_WITH(Solver<NamedRule>(space, {.epsilon = 1, .verify = Verification{}}, NamedRule{}),
                    mentions("continuous"));
  CHECK_THROWS_WITH(space.with_roles({"a", "a"}), mentions("same actions"));
}

TEST_CASE("the exact loss of a continuous game matches its closed form") {
  const FormulaGame& game = bench::suite_game("saddle-plane").game;
  Random random(GENERATE(range(0, 5)));
  const Profile x = game.space().random_profile(random);
  const double expected = (x.action(0) - Vector2d{0.3137, 0.7291}).squaredNorm() +
                          (x.action(1) - Vector2d{0.7291, 0.3137}).squaredNorm();
  CHECK_THAT(exact_loss(game, x) / expected, near(1, 2e-3));
}

TEST_CASE("a simplex, a box and named actions mix, and the bound covers every deviation") {
  const ProfileSpace space{ActionSet::simplex(3), ActionSet::interval(-1, 1),
                           ActionSet::named({"low", "high"})};
  const auto mixture = [](const Profile& x) -> VectorXd {
    return vector_of({0.2, 0.3, 0.5}) + 0.1 * x.action(1)[0] * vector_of({1, -1, 0});
  };
  const FormulaGame game{
      space,
      [](const Profile& x) -> VectorXd {
        const double shift = 0.1 * x.action(1)[0];
        return vector_of({-(x.action(0) - vector_of({0.2 + shift, 0.3 - shift, 0.5})).squaredNorm(),
                          -std::pow(x.action(1)[0] - 0.37 * x.action(2)[0], 2), x.action(2)[0]});
      },
      0};
  const Result result =
      trace(game, {.budget = 300, .epsilon = 0.01, .noise = 0, .audit = Audit::quick}).result;
  REQUIRE(result.stop == Stop::target_reached_on_sample);
  const Profile& x = result.profile;
  CHECK(x.index(2) == 1);
  CHECK((x.action(0) - mixture(x)).squaredNorm() + std::pow(x.action(1)[0] - 0.37, 2) <=
        result.loss_bound.value());
}

TEST_CASE("an audit of a box finds a gain in its corner") {
  const Index d = GENERATE(2, 4, 7);
  const ProfileSpace space{ActionSet::box(VectorXd::Zero(d), VectorXd::Ones(d))};
  const auto utility = [](const VectorXd& a) {
    return 10 * std::max(a.mean() - 0.85, 0.0) - 0.1 * (a.array() - 0.3).square().sum();
  };
  const FormulaGame game{space, [&](const Profile& x) { return vector_of({utility(x.action(0))}); },
                         0};
  Solver<NamedRule> solver{space, {.noise = 0, .audit = Audit::quick}, NamedRule{}};
  solver.audit(space.profile_at({VectorXd::Constant(d, 0.3)}), 200);
  CHECK(run(solver, simulator_of(game)).loss_bound.value() >= utility(VectorXd::Ones(d)) - 1e-9);
}

TEST_CASE("an audit tries one deviation of every twin") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::named({"out", "in"}), 6)
                                 .with_roles(std::vector<std::string>(6, "firm"));
  const FormulaGame game{space,
                         [](const Profile& x) -> VectorXd {
                           VectorXd profit(6);
                           for (Index i = 0; i < 6; ++i)
                             profit[i] = x.action(i)[0] * (i == 5 ? 1 : -1);
                           return profit;
                         },
                         0};
  Solver<NamedRule> solver{space, {.noise = 0}, NamedRule{}};
  solver.audit(space.profile(std::vector<Index>(6, 0)), 50);
  const Result result = run(solver, simulator_of(game));
  CHECK(result.stop == Stop::undecided);
  CHECK(result.contradiction);
}

TEST_CASE("a descent finds the least loss where best responses cycle") {
  const FormulaGame pursuit{ProfileSpace::repeated(ActionSet::linspace(-1, 1, 41), 2),
                            [](const Profile& x) -> VectorXd {
                              return (x.action(0)[0] - 0.2) * (x.action(1)[0] + 0.4) *
                                     Vector2d{1, -1};
                            },
                            0};
  Random random(GENERATE(range(0, 3)));
  Posterior posterior{pursuit.space()};
  for (const Profile& x : initial_design(pursuit.space(), 30, random))
    posterior.add(x, pursuit.utilities(x));
  posterior.fit();
  detail::Descent descent{posterior};
  descent.run(pursuit.space().random_profile(random), 500, random);
  const ArrayXd predicted = detail::predicted_losses(posterior);
  for (const auto& [x, visit] : descent.visits())
    REQUIRE_THAT(visit.loss, near(predicted[posterior.grid().position(x)], 1e-6));
  CHECK(descent.visits().contains(pursuit.space().profile({24, 12})));
}

TEST_CASE("a game of more profiles than a 64-bit number is searched", "[statistics]") {
  const FormulaGame game{ProfileSpace::repeated(ActionSet::linspace(0, 1, 100'001), 4),
                         [](const Profile& x) -> VectorXd {
                           return Eigen::Vector4d{x.action(0)[0], -x.action(1)[0], x.action(2)[0],
                                                  -x.action(3)[0]};
                         },
                         0};
  REQUIRE(game.space().size() > 0x1p64);
  CHECK(trace(game, {.budget = 10}).result.profile.indices() ==
        std::vector<Index>{100'000, 0, 100'000, 0});
}

TEST_CASE("a run along lines is restored exactly by asking for its profiles again") {
  const FormulaGame& game = bench::suite_game("saddle-continuous").game;
  const Trace whole = trace(game, {.budget = 20});
  Solver<NamedRule> solver{game.space(), {.budget = 20}, NamedRule{}};
  for (int k = 0; k < 15; ++k) {
    const Query query = solver.ask_for(whole.queries.at(k));
    solver.tell(query.id, simulator_of(game)(query));
    static_cast<void>(solver.result());
  }
  CHECK(run(solver, simulator_of(game)).profile == whole.result.profile);
}

TEST_CASE("players of one role share a model that ignores their order") {
  const ActionSet actions =
      GENERATE(ActionSet::named({"a", "b", "c"}), ActionSet::simplex_lattice(2, 3));
  const ProfileSpace space =
      ProfileSpace{actions, actions, ActionSet{0.0, 1.0}, actions}.with_roles({"r", "r", "", "r"});
  Random random{2};
  Posterior posterior{space};
  posterior.add(space.profile({1, 1, 0, 2}), Eigen::Vector4d{1, 3, 0, 5});
  CHECK(posterior.process(0).data().size() == 2);
  CHECK(posterior.process(3).data().site(0).sample.mean == 2);
  static_cast<void>(posterior.variances(3));
  static_cast<void>(posterior.means(3));
  for (int k = 0; k < 10; ++k) posterior.add(space.random_profile(random), random.normals(4));
  const Profile swapped = space.profile({2, 1, 1, 0});
  const Index position = posterior.grid().position(swapped);
  CHECK_THAT(posterior.means(3)[position], near(posterior.mean(0, space.profile({0, 1, 1, 2}))));
  CHECK_THAT(posterior.variances(3)[position],
             near(posterior.variance(1, space.profile({1, 0, 1, 2}))));
}

TEST_CASE("a constant-sum game has one model, with or without a role") {
  const FormulaGame plain = games::saddle({.points = 9, .noise = 0.003});
  const std::string role = GENERATE("", "player");
  const ProfileSpace space = plain.space().with_roles({role, role}).with_constant_sum();
  Solver<NamedRule> solver{space, {.budget = 300, .epsilon = 0.01}, NamedRule{}};
  const Result result = run(
      solver,
      AnySimulator{altered(plain, [](const VectorXd& u) -> VectorXd { return u.array() + 5; })});
  CHECK(result.stop == Stop::target_reached);
  CHECK(result.profile == space.profile({4, 4}));
  const Posterior posterior = solver.posterior();
  CHECK(&posterior.process(0) == &posterior.process(1));
  CHECK_THAT(posterior.mean(1, space.profile({0, 4})), near(5.25, 0.01));
  CHECK_THAT(posterior.means(1)[4], near(5.25, 0.01));
}

TEST_CASE("a false declaration is reported and yields no bound, and a true one passes") {
  const int players = GENERATE(2, 4);
  const double noise = GENERATE(0.0, 0.001);
  CAPTURE(players, noise);
  const Options options{.budget = 1000, .epsilon = 0.03};
  const Result honest = trace(firms(players, 0, noise), options).result;
  CHECK(honest.stop == Stop::target_reached);
  CHECK_FALSE(honest.contradiction);
  const Result wrong = trace(firms(players, 0.1, noise), options).result;
  CHECK_FALSE(wrong.loss_bound);
  CHECK_THAT(wrong.contradiction.value_or(""), mentions("role 'firm'"));

  const FormulaGame duopoly = firms(2, 0, noise);
  const Result sums =
      trace(duopoly.on(duopoly.space().with_roles({"", ""}).with_constant_sum()), options).result;
  CHECK_FALSE(sums.loss_bound);
  CHECK_THAT(sums.contradiction.value_or(""), mentions("not constant"));
}

TEST_CASE("huge, continuous and symmetric games keep their accuracy", "[statistics]") {
  CHECK(mean_loss("cournot6", 100, 1) < 0.003);
  CHECK(mean_loss("cournot20", 60, 1) < 0.02);
  CHECK(mean_loss("saddle-continuous", 40, 3) < 1e-5);
  CHECK(mean_loss("saddle-plane", 60, 12) < 0.01);  // about one run in ten loses 0.03
  CHECK(mean_loss("p1-continuous", 30, 3) < 0.01);
  CHECK(mean_loss("hotelling3-role", 50, 6) < 0.13);
  CHECK(mean_loss("budget3-role", 50, 3) < 0.005);
}

}  // namespace testing
