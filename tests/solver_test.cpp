#ifdef _OPENMP
#include <omp.h>
#endif

#include "support/testing.hpp"

namespace testing {
namespace {

NamedRule both_main_rules() { return NamedRule{GENERATE("deviation", "arise")}; }

double solved_loss(const FormulaGame& game, const NamedRule& rule, int budget) {
  const Result result = trace(game, {.budget = budget}, rule).result;
  REQUIRE(result.model_loss.lower <= result.model_loss.upper);
  REQUIRE(std::isfinite(result.model_loss.upper));
  return exact_loss(game, result.profile);
}

}  // namespace

TEST_CASE("the public names work as documented") {
  const ActionSet prices = ActionSet::linspace(0.0, 1.0, 11);
  const ActionSet sites{matrix_of({{0, 0}, {0, 1}, {1, 1}})};
  const ProfileSpace space{std::vector{prices, sites}};
  const auto simulate = [&](const Profile& x) -> VectorXd {
    return Vector2d{-std::pow(x.action(0)[0] - 0.3 * x.action(1).sum(), 2),
                    x.action(1)[1] - x.action(1)[0]};
  };
  Options options;
  options.budget = 600;
  options.initial = 10;
  options.epsilon = 0.005;
  options.seed = 1;
  const Result result = solve(space, simulate, options);
  CHECK(result.profile.indices() == std::vector<Index>{3, 1});
  CHECK(result.stop == Stop::target_reached);
  CHECK(result.evaluations < 400);
  CHECK(result.loss_bound.value_or(1) <= 0.005);

  options.epsilon.reset();
  options.budget = 100;
  const Result paper = solve(space, simulate, options, AriseRule{});
  CHECK(paper.profile.index(1) == 1);
  CHECK(paper.stop == Stop::budget_spent);
  CHECK(paper.evaluations == 100);
  CHECK_FALSE(paper.loss_bound);
}

TEST_CASE("Arise has the paper's options alone, and says where the others are") {
  const FormulaGame game = games::saddle({.points = 3});
  const std::string way_out = "solve(game, options, AriseRule{})";
  for (const Options& options :
       {Options{.epsilon = 1}, Options{.jobs = 2}, Options{.best_bound = true}})
    CHECK_THROWS_WITH((Arise{game, options}), mentions(way_out));
  bool fails = true;
  Arise search{FormulaGame{game.space(),
                           [&](const Profile&) -> VectorXd {
                             if (fails) throw std::runtime_error{"no licence"};
                             return Vector2d{1, 2};
                           },
                           0}};
  CHECK_THROWS_WITH(search.step(), mentions("no licence") && mentions(way_out));
  fails = false;
  CHECK(search.step());
  CHECK(search.result().evaluations == 1);
}

TEST_CASE("Arise and solve with AriseRule ask the same queries") {
  const auto compare = [](const FormulaGame& game, Options options, const auto& kernel,
                          const AriseRule& rule) {
    std::vector<std::pair<Profile, Seed>> asked;
    options.observer = [&](const Progress& progress) {
      asked.emplace_back(progress.query.profile, progress.query.seed);
      return Next::proceed;
    };
    const Result own = Arise{game, options, kernel, rule}.run();
    const auto by_itself = std::exchange(asked, {});
    const Result solved = solve(game, options, rule, kernel);
    REQUIRE(std::ssize(asked) == options.budget);
    CHECK(by_itself == asked);
    CHECK(own.profile == solved.profile);
    CHECK(own.region.value().size == solved.region.value().size);
    CHECK(own.unsimulated_deviations == solved.unsimulated_deviations);
    CHECK_THAT(own.players[1].utility, near(solved.players[1].utility));
  };
  const FormulaGame saddle = games::saddle({.points = 15});
  const FormulaGame sites = games::hotelling({.players = 3, .side = 3});
  compare(saddle, {.budget = 40, .seed = 3}, DefaultKernel{}, {});
  compare(sites, {.budget = 30, .noise = 0.025, .minimise = true}, DefaultKernel{},
          AriseRule{{.beta = 2, .nested = true}});
  compare(games::saddle({.points = 15, .noise = 0}), {.budget = 30, .noise = 0}, DefaultKernel{},
          {});
  compare(saddle, {.budget = 30, .initial = 4}, Matern52{0.5, 0.5}, AriseRule{{.global = true}});
}

TEST_CASE("a copy of a solver goes its own way") {
  const FormulaGame game = games::saddle({.points = 5});
  Solver first{game.space(), {.budget = 15}};
  const Query query = first.ask().value();
  Solver second = first;
  first.fail(query.id, "lost");
  CHECK(second.pending().size() == 1);
  CHECK(run(second, simulator_of(game)).failures == 0);
  CHECK(first.result().evaluations == 1);
}

TEST_CASE("a user's rule and kernel need no base class") {
  struct Diagonal {
    static Profile next(const SearchState& state, Random& /*random*/) {
      return state.posterior.space().profile({state.round % 5, state.round % 5});
    }
  };
  const auto kernel = [](const VectorXd& x, const VectorXd& y) {
    return std::pow(1 + x.dot(y), 2);
  };
  const FormulaGame game = games::saddle({.points = 5, .noise = 0.001});
  CHECK(solve(game, {.budget = 20}, Diagonal{}, kernel).profile.indices() ==
        std::vector<Index>{2, 2});
}

TEST_CASE("an observer sees every call and can stop the run, and looking changes nothing") {
  const NamedRule rule = both_main_rules();
  const FormulaGame game = games::saddle({.points = 15});
  std::vector<Profile> seen;
  const auto observer = [&](const Progress& progress) {
    seen.push_back(progress.query.profile);
    CHECK(progress.result().evaluations == progress.evaluations);
    return progress.evaluations < 25 ? Next::proceed : Next::stop;
  };
  CHECK(trace(game, {.observer = observer}, rule).result.stop == Stop::interrupted);
  CHECK(seen == trace(game, {.budget = 25}, rule).queries);
}

TEST_CASE("costs are minimised") {
  const FormulaGame game = games::saddle({.points = 9});
  const Trace costs =
      trace(game.space(), altered(game, [](const VectorXd& u) -> VectorXd { return -u; }),
            {.budget = 20, .minimise = true});
  const Trace utilities = trace(game, {.budget = 20});
  CHECK(costs.queries == utilities.queries);
  CHECK(costs.result.players.at(0).utility == -utilities.result.players.at(0).utility);
}

TEST_CASE("flat payoffs, a fixed coordinate and a single call give an answer") {
  const NamedRule rule = both_main_rules();
  const ProfileSpace space{ActionSet{matrix_of({{0, 4}, {1, 4}, {2, 4}})},
                           ActionSet::linspace(0, 1, 4)};
  const FormulaGame seven{
      space, [](const Profile& x) -> VectorXd { return Vector2d{x.action(0)[0], 7}; }, 0};
  const FormulaGame zero{space, [](const Profile&) -> VectorXd { return Vector2d::Zero(); }, 0};
  CHECK(solved_loss(seven, rule, 30) == 0);
  CHECK_THAT(trace(zero, {.budget = 30}, rule).result.players.at(0).utility, near(0));

  const Result single = trace(seven, {.budget = 1}, rule).result;
  CHECK_NOTHROW(space.require_member(single.profile));
  CHECK(single.evaluations == 1);
  CHECK(single.stop == Stop::budget_spent);
  CHECK(single.model_loss.upper == infinity);
  CHECK_THAT(single.players.at(1).utility, near(7));
}

TEST_CASE("tiny games and budgets above the number of profiles give the least loss") {
  const NamedRule rule = both_main_rules();
  const std::vector<Index> counts =
      GENERATE(std::vector<Index>{1, 1}, std::vector<Index>{1, 4}, std::vector<Index>{6},
               std::vector<Index>{3, 3}, std::vector<Index>{2, 2, 2});
  std::vector<ActionSet> sets;
  sets.reserve(counts.size());
  for (const Index count : counts) sets.push_back(ActionSet::linspace(0, 1, count));
  Random random(GENERATE(range(0, 3)));
  const FormulaGame game = random_game(ProfileSpace{sets}, random, 0);
  CHECK_THAT(solved_loss(game, rule, 60), near(exact_losses(game).minCoeff()));
}

TEST_CASE("an action listed twice does no harm") {
  const double third = 1.0 / 3;
  const ActionSet mixtures{
      matrix_of({{1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {third, third, third}})};

  const FormulaGame game{{mixtures, mixtures},
                         [&](const Profile& x) -> VectorXd {
                           const MatrixXd wins = matrix_of({{0, -1, 1}, {1, 0, -1}, {-1, 1, 0}});
                           return x.action(0).dot(detail::multiply(wins, x.action(1))) *
                                  Vector2d{1, -1};
                         },
                         0.025};
  CHECK(solved_loss(game, both_main_rules(), 60) < 1e-12);
}

TEST_CASE("scaling payoffs and target by a power of two leaves the queries alone") {
  const NamedRule rule = both_main_rules();
  const FormulaGame game = games::saddle({.points = 9, .noise = 0.01});
  const double factor = GENERATE(0x1p40, 0x1p-40);
  const Trace plain = trace(game, {.budget = 60, .epsilon = 0.04}, rule);
  const Trace scaled =
      trace(game.space(), altered(game, [&](const VectorXd& u) -> VectorXd { return factor * u; }),
            {.budget = 60, .epsilon = 0.04 * factor}, rule);
  CHECK(scaled.queries == plain.queries);
  CHECK(scaled.result.stop == plain.result.stop);
}

TEST_CASE("huge offsets, huge actions and very unequal players are solved as well") {
  const NamedRule rule = both_main_rules();
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::linspace(2e6, 8e6, 7), 2);
  const FormulaGame game = games::saddle({.points = 7, .noise = 0.002});
  const auto simulator = [&](const Vector2d& scale, double offset) -> AnySimulator {
    return [&game, scale, offset](Query query) -> Outcome {
      query.profile = game.space().profile(query.profile.indices());
      return VectorXd{simulator_of(game)(query).utilities.cwiseProduct(scale).array() + offset};
    };
  };
  CHECK(trace(space, simulator({1, 1}, 1e9), {.budget = 40}, rule).result.profile.indices() ==
        std::vector<Index>{3, 3});

  Solver<NamedRule> solver{space, {.budget = 40}, rule};
  CHECK(run(solver, simulator({1e12, 1}, 0)).profile.index(0) == 3);
  const Posterior posterior = solver.posterior();
  CHECK_THAT(posterior.mean(0, space.profile({3, 2})), near(1e12 / 36, 1e10));
  CHECK_THAT(posterior.mean(1, space.profile({3, 2})), near(-1.0 / 36, 0.01));
}

TEST_CASE(
    "with no equilibrium on the grid, the answer has the least loss and no lower target is "
    "reached") {
  const FormulaGame game = games::rock_paper_scissors({.resolution = 4, .noise = 0.01});
  const Result result = trace(game, {.budget = 100, .epsilon = 0.45}, both_main_rules()).result;
  CHECK_THAT(exact_loss(game, result.profile), near(0.5));
  CHECK(result.stop == Stop::budget_spent);
  CHECK_FALSE(result.loss_bound);
  if (result.region) CHECK(result.region->no_equilibrium);
}

TEST_CASE("misuse names the value and the rule, and leaves the solver usable") {
  const FormulaGame game = games::saddle({.points = 5});
  const auto make = [&](const Options& options) {
    return Solver<NamedRule>{game.space(), options, NamedRule{}};
  };
  CHECK_THROWS_WITH(make({.budget = 0}), mentions("budget is 0; it must be at least 1"));
  CHECK_THROWS_WITH(make({.initial = -2}), mentions("initial is -2"));
  CHECK_THROWS_WITH(make({.epsilon = -0.5}), mentions("epsilon is -0.5"));
  CHECK_THROWS_WITH(make({.verify = Verification{}}), mentions("needs a target"));
  CHECK_THROWS_WITH(NamedRule{"best"}, mentions("no rule 'best'"));

  Solver<NamedRule> solver = make({.budget = 15});
  const Query query = solver.ask().value();
  CHECK_THROWS_WITH(solver.tell(query.id, VectorXd::Zero(3)), mentions("3 utilities"));
  CHECK_THROWS_WITH(solver.tell(7, Vector2d::Zero()), mentions("no query 7"));
  solver.tell(query.id, simulator_of(game)(query));
  CHECK_THROWS_WITH(solver.tell(query.id, Vector2d::Zero()), mentions("told already"));
  CHECK(run(solver, simulator_of(game)).model_loss.upper ==
        trace(game, {.budget = 15}).result.model_loss.upper);
}

TEST_CASE("a rule that enumerates refuses a huge game before any call") {
  const ProfileSpace space =
      ProfileSpace::repeated(ActionSet::linspace(0, 1, 1000), GENERATE(3, 9));
  int calls = 0;
  const AnySimulator simulator = [&](const Query&) -> Outcome { return VectorXd::Zero(++calls); };
  CHECK_THROWS_WITH(trace(space, simulator, {}, NamedRule{"arise"}),
                    mentions(detail::text(space.size(), " profiles")) && mentions("at most") &&
                        mentions("coarser"));
  CHECK(calls == 0);
}

TEST_CASE("ten thousand calls on nine profiles keep nine sites", "[statistics]") {
  Random random{1};
  const FormulaGame game =
      random_game(ProfileSpace::repeated(ActionSet::linspace(0, 1, 3), 2), random, 0.5);
  Solver<NamedRule> solver{game.space(), {.budget = 10'000}, both_main_rules()};
  const Result result = run(solver, simulator_of(game));
  CHECK(solver.posterior().process(0).data().size() <= 9);
  CHECK(exact_loss(game, result.profile) <= exact_losses(game).minCoeff() + 0.05);
}

#ifdef _OPENMP
TEST_CASE("one thread and two ask the same queries") {
  const NamedRule rule = both_main_rules();
  const FormulaGame game = games::saddle({.points = 45});
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const Trace one = trace(game, {.budget = 30}, rule);
  omp_set_num_threads(2);
  const Trace two = trace(game, {.budget = 30}, rule);
  omp_set_num_threads(threads);
  CHECK(one.queries == two.queries);
  CHECK(one.result.model_loss.upper == two.result.model_loss.upper);
}
#endif

}  // namespace testing
