#include <deque>
#include <set>

#include <arise/study/sweep.hpp>

#include "suite/cases.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

const ProfileSpace entry_space = ProfileSpace::repeated(ActionSet::named({"out", "in"}), 2);

/// Entering pays 1 less the fee, and the weather moves everyone's profit by far more.
Outcome entry_with_fee(const Query& query) {
  const double fee = query.parameters.at("fee");
  Random random{query.seed};
  const double weather = random.normal();
  Outcome paid =
      VectorXd{(1 - fee) * Vector2d(query.profile.index(0), query.profile.index(1)).array() +
               weather + 0.01 * query.profile.stream(random).normals(2).array()};
  paid.measures["fees"] =
      fee * static_cast<double>(query.profile.index(0) + query.profile.index(1));
  return paid;
}

}  // namespace

TEST_CASE("a sweep keeps an answer while it holds, and its changes are narrower than its values") {
  const std::vector<SweepPoint> points =
      sweep(entry_space, entry_with_fee, "fee", {0.2, 0.5, 1.5}, {.budget = 3000, .epsilon = 0.1});
  int calls = 0;
  for (const SweepPoint& point : points) {
    CHECK(point.result.stop == Stop::target_reached);
    CHECK(point.result.outcomes.samples >= 100);
    calls += point.result.evaluations;
  }
  CHECK(calls <= 3000);
  CHECK_FALSE(points[0].change);
  CHECK_FALSE(points[1].has_new_answer);
  CHECK(points[2].has_new_answer);
  CHECK(points[1].result.outcomes.welfare.contains(1));
  CHECK(points[1].change->welfare.contains(-0.6));
  CHECK(points[2].change->welfare.contains(-1));
  CHECK(points[1].change->measures.at("fees").width() < 1e-9);
  CHECK_THAT(points[1].change->measures.at("fees").lower, near(0.6));
  CHECK(points[2].change->welfare.width() < points[2].result.outcomes.welfare.width() / 10);
}

TEST_CASE("no value of a sweep starves the others") {
  // The first value's target is out of reach.
  const auto simulate = [](const Query& query) -> VectorXd {
    return query.parameters.at("noise") * query.profile.stream(Random{query.seed}).normals(2);
  };
  const std::vector<SweepPoint> points =
      sweep(entry_space, simulate, "noise", {10, 0.001, 0.002}, {.budget = 2000, .epsilon = 0.1});
  CHECK(points[0].result.stop == Stop::budget_spent);
  CHECK(points[1].result.stop == Stop::target_reached);
  CHECK(points[2].result.stop == Stop::target_reached);
  CHECK(points[0].result.evaluations + points[1].result.evaluations +
            points[2].result.evaluations ==
        2000);
}

TEST_CASE("a sweep refuses bad values before any call") {
  const auto simulate = [](const Query&) -> VectorXd { throw Cancelled{}; };
  const auto over = [&](const std::vector<double>& values, const Options& options) {
    return sweep(entry_space, simulate, "fee", values, options);
  };
  CHECK_THROWS_WITH(over({1, 2, 1}, {.epsilon = 1}), mentions("repeated"));
  CHECK_THROWS_WITH(over({1, infinity}, {.epsilon = 1}), mentions("finite"));
  CHECK_THROWS_WITH(over({1, 2}, {}), mentions("epsilon"));
  CHECK_THROWS_WITH(over({1, 2}, {.budget = 150, .epsilon = 1}), mentions("measure"));
}

TEST_CASE("a proposal that holds is the answer, although the search would find another") {
  const FormulaGame game =
      games::payoff_table(entry_space, matrix_of({{1, 1}, {0, 0}, {0, 0}, {2, 2}}), 0.01);
  for (const Index action : {0, 1}) {
    Solver solver{entry_space, {.epsilon = 0.1}};
    solver.propose(entry_space.profile({action, action}));
    CHECK(run(solver, simulator_of(game)).profile == entry_space.profile({action, action}));
  }
}

TEST_CASE("the outcomes of a small mixture and of a crowd's hold their expectations") {
  for (const Index players : {3, 30}) {
    const auto space = ProfileSpace::of_roles({{"driver", ActionSet::named({"a", "b"}), players}});
    const FormulaGame game{space,
                           [&](const Profile& x) {
                             const VectorXd counts = detail::Crowd{space}.counts(x);
                             VectorXd paid(players);
                             for (Index i = 0; i < players; ++i)
                               paid[i] =
                                   -(counts[x.index(i)] - 1) / static_cast<double>(players - 1);
                             return paid;
                           },
                           0.05};
    const MixedProfile x{space, Strategies(players, Vector2d{0.7, 0.3})};
    const double each = -(0.7 * 0.7 + 0.3 * 0.3);
    Solver solver{space, {}, MixedRule{}};
    solver.audit(x, 1000);
    const Outcomes checked = run(solver, simulator_of(game)).outcomes;
    const Outcomes measured = measure(solver, simulator_of(game), x, 400);
    CHECK(measured.samples == checked.samples + 400);
    for (const Outcomes& found : {checked, measured}) {
      CHECK(found.utilities[0].contains(each));
      CHECK(found.welfare.contains(static_cast<double>(players) * each));
      CHECK(found.utilities[0].width() < 0.5);
    }
  }
}

TEST_CASE("an answer that fails on some seeds gets no outcomes") {
  const auto simulate = [](const Query& query) -> VectorXd {
    if (Random{query.seed}.uniform() < 0.1) throw std::runtime_error{"a bad day"};
    return Vector2d{1, 1};
  };
  Solver solver{entry_space};
  const Measured found = measure(solver, simulate, entry_space.profile({0, 0}), 200);
  CHECK(found.stop == Stop::simulator_failed);
  CHECK(found.welfare == Interval{});
}

TEST_CASE("the span is that of the profiles within the target") {
  // Gains of 0.1 lead from a welfare of 10 to one of 0.
  const FormulaGame game =
      games::payoff_table(entry_space, matrix_of({{5, 5}, {-0.1, 5.1}, {5.1, -0.1}, {0, 0}}));
  for (const auto& [target, top] : {std::pair{0.05, 0.0}, {0.15, 5.0}, {0.25, 10.0}}) {
    Solver solver{entry_space, {.epsilon = target, .noise = 0}};
    for (Index k = 0; k < 4; ++k) {
      const Query query = solver.ask_for(Grid{entry_space}.profile(k));
      solver.tell(query.id, game.utilities(query.profile));
    }
    const Interval span = welfare_span(solver, entry_space.profile({1, 1})).value();
    CHECK_THAT(span.lower, near(0, 1e-3));
    CHECK_THAT(span.upper, near(top, 1e-3));
  }
}

TEST_CASE("the span of a mixed answer reaches the other equilibria") {
  // Matching pays 3 each on one action and 1 on the other, and their mixture pays 3/4.
  const FormulaGame game =
      games::payoff_table(entry_space, matrix_of({{3, 3}, {0, 0}, {0, 0}, {1, 1}}));
  Solver solver{entry_space, {.epsilon = 0.01, .noise = 0}, MixedRule{}};
  for (Index k = 0; k < 4; ++k) {
    const Query query = solver.ask_for(Grid{entry_space}.profile(k));
    solver.tell(query.id, game.utilities(query.profile));
  }
  const Interval span =
      welfare_span(solver, {entry_space, {Vector2d{1, 0}, Vector2d{1, 0}}}).value();
  CHECK_THAT(span.lower, near(1.5, 0.05));
  CHECK_THAT(span.upper, near(6, 0.01));
}

TEST_CASE("the interval for welfare holds with a bad day in twenty", "[statistics]") {
  Sample missed;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const bench::Case game = bench::make_case("bad_days", seed);
    const Profile x = game.truth.space().profile({0, 0});
    Solver solver{game.truth.space(), {.initial = 200, .seed = seed}};
    const Interval welfare = measure(solver, game.simulator, x, 100).welfare;
    REQUIRE(welfare.width() < 6);
    missed.add(welfare.contains(game.truth.utilities(x).sum()) ? 0 : 1);
  }
  CHECK(missed.mean <= 0.05);
}

TEST_CASE("the errors of a short search allow for its few seeds", "[statistics]") {
  Sample far;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const bench::Case game = bench::make_case("scarcity", seed);
    Solver solver{game.truth.space(), {.budget = 40, .seed = seed}};
    const Result result = run(solver, game.simulator);
    const VectorXd truth = game.truth.utilities(result.profile);
    for (Index i = 0; i < truth.size(); ++i)
      far.add(std::abs(result.players[i].utility - truth[i]) > 2 * result.players[i].standard_error
                  ? 1
                  : 0);
  }
  CHECK(far.mean <= 0.2);
}

TEST_CASE("thousands of listed numbers are searched as if continuous, and the answer is listed") {
  const auto space = ProfileSpace::repeated(ActionSet::logspace(0.01, 1, 50'000), 2);
  for (const double value : {-1.0, 0.01, 0.0337, 0.5, 7.0}) {
    const ArrayXd apart =
        (space.actions(0).rows().array().log() - std::log(std::clamp(value, 0.01, 1.0))).abs();
    CHECK(space.actions(0).nearest_index(VectorXd::Constant(1, value)) ==
          std::min_element(apart.begin(), apart.end()) - apart.begin());
  }
  const FormulaGame game{space,
                         [](const Profile& x) -> VectorXd {
                           const double a = x.action(0)[0];
                           const double b = x.action(1)[0];
                           return Vector2d{a * (1 - a - b), b * (1 - a - b)};
                         },
                         0};
  const Result result = solve(game, {.budget = 40, .noise = 0});
  CHECK(exact_loss(game, result.profile) < 1e-4);
}

}  // namespace testing
