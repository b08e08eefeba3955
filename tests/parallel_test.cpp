#include <atomic>
#include <barrier>
#include <set>

#include "suite/suite.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

AnySimulator failing_where(const FormulaGame& game, std::function<bool(const Query&)> fails) {
  return [game, fails = std::move(fails)](const Query& query) -> Outcome {
    if (!fails(query)) return simulator_of(game)(query);
    if (query.id % 2 == 0) throw std::runtime_error{"did not converge"};
    return Vector2d{0, query.id % 4 == 1 ? std::nan("") : infinity};
  };
}

std::vector<Query> ask_many(Solver<NamedRule>& solver, int count) {
  std::vector<Query> queries;
  queries.reserve(count);
  for (int k = 0; k < count; ++k) queries.push_back(solver.ask().value());
  return queries;
}

}  // namespace

TEST_CASE("eight asks differ, for every rule, and can be told in reverse") {
  const std::string_view name = GENERATE(from_range(NamedRule::names));
  INFO(name);
  const FormulaGame game = games::saddle({.points = 13, .noise = 0.001});
  Solver<NamedRule> solver{game.space(), {.budget = 40}, NamedRule{name}};
  for (int batch = 0; batch < 5; ++batch) {
    std::vector<Query> queries = ask_many(solver, 8);
    std::reverse(queries.begin(), queries.end());
    std::set<Profile> profiles;

    for (const Query& query : queries) {
      profiles.insert(query.profile);

      solver.tell(query.id, simulator_of(game)(query));
    }
    CHECK(profiles.size() == 8);
  }
  CHECK(exact_loss(game, solver.result().profile) == 0);
}

TEST_CASE("a rule sees the variances that the pending calls will leave") {
  struct Watching {
    std::vector<double>* variances;
    Profile next(const SearchState& state, Random& /*random*/) const {
      const Profile corner = state.posterior.space().profile({0, 0});
      variances->push_back(state.posterior.variance(0, corner));
      return corner;
    }
  };
  const FormulaGame game = games::saddle({.points = 9});
  std::vector<double> variances;
  const Evaluation earlier{game.space().profile({8, 8}), Vector2d{0, 0}};
  Solver solver{
      game.space(), {.initial = 1, .noise = 0.01, .warm_start = {earlier}}, Watching{&variances}};
  solver.ask();
  solver.ask();
  CHECK(variances.at(1) < 0.01 * 0.01);
  CHECK(variances.at(0) > 0.01 * 0.01);
}

TEST_CASE("an audit's calls go out together") {
  const FormulaGame game = games::saddle({.points = 9, .noise = 0.001});
  Solver<NamedRule> solver{game.space(), {}, NamedRule{}};
  solver.audit(game.space().profile({4, 4}), 300);
  std::vector<std::size_t> batches;
  while (solver.stop() == Stop::running) {
    std::vector<Query> queries;
    while (const auto query = solver.ask()) queries.push_back(*query);
    REQUIRE_FALSE(queries.empty());
    for (const Query& query : queries) solver.tell(query.id, simulator_of(game)(query));
    batches.push_back(queries.size());
  }
  CHECK(solver.stop() == Stop::audited);
  CHECK(batches.size() <= 5);
}

TEST_CASE("solve keeps exactly its jobs running") {
  const FormulaGame game = games::saddle({.points = 9, .noise = 0.001});
  std::barrier together{4};
  std::atomic<int> running = 0;
  std::atomic<bool> crowded = false;
  const AnySimulator simulator = [&](const Query& query) {
    if (++running > 4) crowded = true;
    together.arrive_and_wait();
    --running;
    return simulator_of(game)(query);
  };
  const Result result = solve(game.space(), simulator, {.budget = 32, .jobs = 4}, NamedRule{});
  CHECK_FALSE(crowded);
  CHECK(result.evaluations == 32);
  CHECK(exact_loss(game, result.profile) == 0);
}

TEST_CASE("earlier results stand in for the initial calls") {
  const FormulaGame game = games::saddle({.points = 9, .noise = 0.001});
  Options options{.budget = 2};
  Random random{1};
  for (const Profile& x : initial_design(game.space(), 30, random))
    options.warm_start.push_back({x, game.simulate(x, random)});
  const Result result = trace(game, options).result;
  CHECK(result.evaluations == 2);
  CHECK(exact_loss(game, result.profile) == 0);
}

TEST_CASE("a call that fails once is recorded and tried again") {
  const FormulaGame game = games::saddle({.points = 9, .noise = 0.001});
  const int bad = GENERATE(12, 13, 15);
  const Trace run =
      trace(game.space(), failing_where(game, [&](const Query& query) { return query.id == bad; }),
            {.budget = 30});
  CHECK(run.result.failures == 1);
  CHECK(run.result.evaluations == 30);
  CHECK_THAT(run.result.last_error,
             mentions(bad == 12 ? "did not converge" : "player 1's utility"));
  CHECK(run.queries.at(bad + 2) == run.queries.at(bad));
  CHECK(run.seeds.at(bad + 2) == run.seeds.at(bad));
  CHECK(exact_loss(game, run.result.profile) == 0);
}

TEST_CASE(
    "the search leaves a region that keeps failing, and the bound names what it could not "
    "simulate") {
  const FormulaGame game = games::saddle({.points = 21, .noise = 0.003});
  const AnySimulator simulator =
      failing_where(game, [](const Query& query) { return query.profile.index(0) > 16; });
  const std::string name = GENERATE("deviation", "arise", "uncertainty");
  INFO(name);
  const NamedRule rule{name};
  // The region never gets data, so a rule that ignored failures would stay in it.
  Sample is_in_region;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const std::vector<Profile> asked =
        trace(game.space(), simulator, {.budget = 120, .seed = seed}, rule).queries;
    for (std::size_t k = 80; k < asked.size(); ++k)
      is_in_region.add(asked[k].index(0) > 16 ? 1 : 0);
    for (const Profile& x : asked) {
      if (x.index(0) > 16) CHECK(std::count(asked.begin(), asked.end(), x) <= 4);
    }
  }
  CHECK(is_in_region.mean < 0.5);

  const Result result =
      trace(game.space(), simulator, {.budget = 600, .epsilon = 0.02}, rule).result;
  CHECK(result.stop == Stop::target_reached);
  CHECK(exact_loss(game, result.profile) <= 0.02);
  CHECK(result.failed_deviations.size() == 4);
}

TEST_CASE("a profile that only fails is never the answer") {
  const FormulaGame game = games::saddle({.points = 5, .noise = 0.001});
  const Profile centre = game.space().profile({2, 2});
  const AnySimulator simulator =
      failing_where(game, [&](const Query& query) { return query.profile == centre; });
  const Result result = trace(game.space(), simulator, {.budget = 60, .epsilon = 0.01},
                              NamedRule{GENERATE("deviation", "arise")})
                            .result;
  CHECK(result.stop == Stop::budget_spent);
  CHECK_THAT(exact_loss(game, result.profile), near(0.0625));
}

TEST_CASE("a simulator that breaks for good stops the run early, and a mended one lets it go on") {
  const FormulaGame game = games::saddle({.points = 9, .noise = 0.001});
  const int working = GENERATE(0, 20);
  Solver<NamedRule> solver{game.space(), {.budget = 70}, NamedRule{}};
  const Result broken =
      run(solver, failing_where(game, [&](const Query& query) { return query.id >= working; }));
  CHECK(broken.stop == Stop::simulator_failed);
  CHECK(broken.failures <= 20);
  CHECK_FALSE(broken.last_error.empty());
  CHECK(broken.profile.empty() == (working == 0));
  solver.resume();
  const Result mended = run(solver, simulator_of(game));
  CHECK(mended.stop == Stop::budget_spent);
  CHECK(exact_loss(game, mended.profile) == 0);
}

TEST_CASE("with a fifth of the calls failing, 130 reach the figures for 100", "[statistics]") {
  const auto mean_loss = [](const char* name) {
    const FormulaGame& game = bench::suite_game(name).game;
    const AnySimulator simulator = failing_where(game, [](const Query& query) {
      return Random{query.seed}.stream(query.id).uniform() < 0.2;
    });
    Sample loss;
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      loss.add(exact_loss(
          game, trace(game.space(), simulator, {.budget = 130, .seed = seed}).result.profile));
    }
    return loss.mean;
  };
  CHECK(mean_loss("saddle") <= 0.0015);
  CHECK(mean_loss("budget2") <= 0.005);
}

}  // namespace testing
