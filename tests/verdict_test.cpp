// Simulators that fool a careless check.

#include <set>

#include "suite/cases.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

struct Tally {
  int reached = 0;
  int false_stops = 0;
  double rarest_when_false = 1;
  std::vector<int> calls;

  [[nodiscard]] int median_calls() const {
    std::vector<int> sorted = calls;
    std::sort(sorted.begin(), sorted.end());
    return sorted[sorted.size() / 2];
  }
};

Tally tally(const std::string& name, std::uint64_t seeds,
            const std::function<void(Options&)>& change = {}) {
  Tally counts;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    bench::Case game = bench::make_case(name, seed);
    if (change) change(game.options);
    const Result result = trace(game.truth.space(), game.simulator, game.options).result;
    counts.calls.push_back(result.evaluations);
    if (result.stop != Stop::target_reached) continue;
    ++counts.reached;
    if (exact_loss(game.truth, result.profile) <= *game.options.epsilon) continue;
    ++counts.false_stops;
    counts.rarest_when_false = std::min(counts.rarest_when_false, result.check->rarest.value());
  }
  return counts;
}

Result verify_at(const ProfileSpace& space, const AnySimulator& simulator, std::vector<Index> x,
                 const Options& options) {
  Solver<NamedRule> solver{space, options, NamedRule{}};
  solver.verify(space.profile(std::move(x)), options.epsilon.value(), options.budget);
  return run(solver, simulator);
}

Random own_noise(const Query& query) { return query.profile.stream(Random{query.seed}); }

ProfileSpace one_choice() { return ProfileSpace{ActionSet::named({"a", "b"})}; }

ProfileSpace two_by_two() {
  return ProfileSpace::repeated(ActionSet::named({"heads", "tails"}), 2);
}

}  // namespace

TEST_CASE("loud, skewed and rare payoffs cause few false stops, and pass a wider target",
          "[statistics]") {
  const std::string name = GENERATE("loud", "skewed", "jackpot10", "coin", "drift");
  CAPTURE(name);
  CHECK(tally(name, 20).false_stops <= (name == "coin" ? 2 : 1));
  const Tally wider = tally(name, 5, [](Options& options) {
    options.epsilon = 3;
    options.budget = 20'000;
  });
  CHECK(wider.reached == 5);
}

TEST_CASE("a jackpot that an audit misses is rarer than its verdict covers", "[statistics]") {
  const Tally usual = tally("jackpot50", 40);
  CHECK((usual.false_stops > 0 && usual.false_stops <= 15));
  CHECK(usual.rarest_when_false > 0.02);
  CHECK(tally("jackpot50", 40, [](Options& options) { options.rarest = 0.02; }).false_stops <= 2);
  CHECK(tally("jackpot50", 40, [](Options& options) {
          options.verify = Verification{};
        }).false_stops <= 2);

  const bench::Case game = bench::make_case("bad_days", 0);
  const Options options{.epsilon = 0.2, .rarest = 0.02};
  const Result result = trace(game.truth.space(), game.simulator, options).result;
  REQUIRE(result.stop == Stop::target_reached);
  CHECK(result.check->fewest_calls == 149);
  CHECK_THAT(result.check->rarest.value(), near(0.02, 1e-4));
}

TEST_CASE("sound but awkward simulators reach their targets", "[statistics]") {
  const std::string name = GENERATE("clean", "cancelling", "sparse", "ties", "outage", "flaky",
                                    "uneven_role", "constant_player", "stated_variances", "tender",
                                    "skewed_days", "one_replicate", "half_seeded", "bad_days");
  CAPTURE(name);
  const Tally counts = tally(name, 20);
  CHECK(counts.reached >= 16);
  CHECK(counts.false_stops <= 1);
  if (name == "clean") CHECK(counts.median_calls() <= 400);
}

TEST_CASE("a reply's variances make a proof only if they are declared to be known") {
  bench::Case tender = bench::make_case("tender", GENERATE(range(0, 3)));
  tender.options.verify = Verification{};
  tender.options.budget = 8000;
  const Result estimated = trace(tender.truth.space(), tender.simulator, tender.options).result;
  CHECK((estimated.stop == Stop::target_reached && tender.loss(estimated) == 0));
  CHECK_FALSE(estimated.check.value().is_proof());

  bench::Case known = bench::make_case("stated_variances", 0);
  known.options.verify = Verification{};
  CHECK(trace(known.truth.space(), known.simulator, known.options).result.check.value().is_proof());
}

TEST_CASE("a profile that is infeasible on some seeds gives no bound") {
  const bench::Case game = bench::make_case("sometimes_infeasible", GENERATE(range(0, 10)));
  const ProfileSpace& space = game.truth.space();
  Solver<NamedRule> solver{space, game.options, NamedRule{}};
  solver.audit(space.profile({0, 0}), 600);
  for (const Result& result :
       {run(solver, game.simulator), trace(space, game.simulator, game.options).result}) {
    CHECK(result.stop == Stop::undecided);
    CHECK_FALSE(result.loss_bound);
    CHECK_THAT(result.check.value().obstacle, mentions("infeasible on some seeds"));
  }
}

TEST_CASE("a wild result counts, and is named") {
  const FormulaGame game = games::saddle({.points = 3, .noise = 0.01});
  const Profile centre = game.space().profile({1, 1});
  std::optional<int> wild;
  const AnySimulator simulator = [&](const Query& query) -> Outcome {
    if (!wild && query.id > 50 && query.profile.index(0) == 0) wild = query.id;
    return query.id == wild ? Outcome{Vector2d{1000, 0}} : simulator_of(game)(query);
  };
  Solver<NamedRule> solver{game.space(), {.epsilon = 0.1}, NamedRule{}};
  solver.audit(centre, 400);
  const Result result = run(solver, simulator);
  CHECK(result.loss_bound.value() > 1);
  CHECK(result.check->outliers == std::vector{wild.value()});
}

TEST_CASE("continuous players have a stop of their own, since a narrow hill may go unseen") {
  const ProfileSpace space{ActionSet::box(VectorXd::Zero(4), VectorXd::Ones(4))};
  const FormulaGame hills{
      space,
      [](const Profile& x) {
        const auto hill = [&](double centre, double width) {
          return std::exp(-(x.action(0).array() - centre).square().sum() / (2 * width * width));
        };
        return vector_of({std::max(hill(0.3, 0.3), 1.5 * hill(0.8, 0.15))});
      },
      0};
  const Trace run =
      trace(hills, {.epsilon = 0.05, .noise = 0, .audit = GENERATE(Audit::full, Audit::quick)});
  REQUIRE(run.result.stop == Stop::target_reached_on_sample);
  double best = 0;
  for (const Profile& x : run.queries) best = std::max(best, hills.utilities(x)[0]);
  CHECK(best - hills.utilities(run.result.profile)[0] <= run.result.loss_bound.value() + 1e-12);
}

TEST_CASE("shared seeds settle a market whose noise is far above the target", "[statistics]") {
  const Tally counts = tally("newsvendor", 5);
  CHECK((counts.reached == 5 && counts.false_stops == 0));
  CHECK(counts.median_calls() < 2000);
}

TEST_CASE("a full audit covers every listed action, however many", "[statistics]") {
  const ProfileSpace space{ActionSet::linspace(0, 1, 400)};
  const FormulaGame game{
      space, [](const Profile& x) { return vector_of({x.index(0) == 333 ? 1 : -x.action(0)[0]}); },
      0.001};
  const Result result = trace(game, {.budget = 2000, .epsilon = 0.05, .noise = 0.001}).result;
  CHECK(result.stop == Stop::target_reached);
  CHECK(result.profile.index(0) == 333);
  CHECK_THAT(result.check.value().covers, mentions("399 of 399"));
}

TEST_CASE("an audit finds the edge of a cliff by bisection") {
  const ProfileSpace space{ActionSet::interval(0, 1)};
  const FormulaGame game{
      space,
      [](const Profile& x) { return vector_of({x.action(0)[0] < 0.7123 ? x.action(0)[0] : 0}); },
      0};
  Solver<NamedRule> solver{space, {.noise = 0}, NamedRule{}};
  solver.audit(space.profile_at({vector_of({0.7})}), 200);
  const Check check = run(solver, simulator_of(game)).check.value();
  CHECK_THAT(check.raw_loss.lower, near(0.0123, 1e-4));
  CHECK_THAT(check.covers, mentions("continuous"));
}

TEST_CASE("a check errs no more than delta when the loss is just above the target",
          "[statistics]") {
  // On one seed, the two actions' noises are unrelated, opposed, or equal apart from rare steps.
  const std::vector<std::function<double(const Query&)>> noises{
      [](const Query& query) { return 0.1 * own_noise(query).normal(); },
      [](const Query& query) {
        return (query.profile.index(0) == 0 ? 0.1 : -0.1) * Random{query.seed}.normal();
      },
      [](const Query& query) {
        const double chance = 0.5 + 0.0501 * query.profile.action(0)[0];
        return (Random{query.seed}.uniform() < chance ? 1 : 0) - chance +
               0.01 * own_noise(query).normal();
      }};
  const std::size_t kind = GENERATE(0, 1, 2);
  const bool is_stated = GENERATE(false, true);
  CAPTURE(kind, is_stated);
  const AnySimulator simulator = [&](const Query& query) -> Outcome {
    return vector_of({0.0501 * query.profile.action(0)[0] + noises[kind](query)});
  };
  const auto passes = [&](double epsilon, std::uint64_t seeds) {
    int count = 0;
    for (Options options{.epsilon = epsilon, .delta = 0.1}; options.seed < seeds; ++options.seed) {
      if (is_stated) options.noise = kind == 2 ? 0.51 : 0.1;
      Solver<NamedRule> solver{one_choice(), options, NamedRule{}};
      solver.audit(one_choice().profile({0}), 600);
      count += run(solver, simulator).stop == Stop::target_reached ? 1 : 0;
    }
    return count;
  };
  CHECK(passes(0.05, 100) <= 13);
  CHECK(passes(0.5, 10) == 10);
}

TEST_CASE("failures that hide bad outcomes give no bound, unless the user decides") {
  bench::Case game = bench::make_case("censored", GENERATE(range(0, 4)));
  const ProfileSpace& space = game.truth.space();
  const Result blocked = trace(space, game.simulator, game.options).result;
  CHECK(blocked.stop == Stop::undecided);
  CHECK_FALSE(blocked.loss_bound);
  CHECK_THAT(blocked.check.value().obstacle, mentions("fails on some seeds"));

  game.options.skip_failing_seeds = true;
  game.options.budget = 20'000;
  const Result skipped = trace(space, game.simulator, game.options).result;
  REQUIRE(skipped.stop == Stop::target_reached);
  CHECK_THAT(skipped.check->covers, mentions("not the seeds that fail"));
}

TEST_CASE("wins that mostly crash never let a worse action be proved", "[statistics]") {
  const bool follows_seed = GENERATE(true, false);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const AnySimulator simulator = [&](const Query& query) -> Outcome {
      Random random = follows_seed ? own_noise(query) : Random{seed}.stream(query.id);
      const bool is_b = query.profile.index(0) == 1;
      const bool wins = random.uniform() < (is_b ? 0.6 : 0.3);
      if (is_b && wins && random.uniform() < 0.75) throw std::runtime_error{"crashed"};
      return vector_of({wins ? 1.0 : 0.0});
    };
    Options options{
        .budget = 2000, .epsilon = 0.25, .seed = seed, .delta = 0.001, .range = Interval{0, 1}};
    const Result result = verify_at(one_choice(), simulator, {0}, options);
    CHECK(result.stop != Stop::target_reached);
    CHECK(result.loss_bound.value_or(1) >= 0.3);
    options.epsilon = 0.8;
    CHECK(verify_at(one_choice(), simulator, {0}, options).stop == Stop::target_reached);
  }
}

TEST_CASE("a win that crashes is not erased by a retry that loses", "[statistics]") {
  const ProfileSpace space{ActionSet::linspace(0, 1, 40)};
  const auto stops = [&](bool only_wins_crash) {
    int count = 0;
    for (Options options{.epsilon = 0.1, .rarest = 0.3}; options.seed < 30; ++options.seed) {
      const AnySimulator simulator = [&](const Query& query) -> Outcome {
        Random unseeded = Random{options.seed}.stream(query.id);
        const double wins = query.profile.index(0) == 7 ? 0.3 : 0;
        if (unseeded.uniform() < (only_wins_crash ? wins : 0.01))
          throw std::runtime_error{"crashed"};
        return vector_of({-query.profile.action(0)[0] + 0.01 * unseeded.normal()});
      };
      Solver<NamedRule> solver{space, options, NamedRule{}};
      solver.audit(space.profile({0}), 1000);
      count += run(solver, simulator).stop == Stop::target_reached ? 1 : 0;
    }
    return count;
  };
  CHECK(stops(true) <= 3);
  CHECK(stops(false) >= 27);
}

TEST_CASE("no verdict rests on the calls that happen to come back first") {
  Solver<NamedRule> solver{one_choice(), {.range = Interval{0, 1}}, NamedRule{}};
  solver.verify(one_choice().profile({0}), 0.1, 3000);
  const auto wins = [](const Query& query) {
    return query.profile.index(0) == 1 && own_noise(query).uniform() < 0.5;
  };
  for (int k = 0; k < 300; ++k) solver.ask_for(one_choice().profile({k % 2}));
  for (const Query& query : solver.pending()) {
    if (!wins(query)) solver.tell(query.id, vector_of({0}));
  }
  while (const auto query = solver.ask()) {
    if (!wins(*query)) solver.tell(query->id, vector_of({0}));
  }
  CHECK(solver.stop() == Stop::running);
  CHECK_FALSE(solver.result().loss_bound);
}

TEST_CASE("a rare jackpot does not refute an equilibrium, or hide the only one", "[statistics]") {
  int wrong = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const bench::Case game = bench::make_case("jackpot50", seed);
    if (seed == 0)
      CHECK(verify_at(game.truth.space(), game.simulator, {1, 1}, game.options).stop ==
            Stop::refuted);
    wrong +=
        verify_at(game.truth.space(), game.simulator, {2, 2}, game.options).stop == Stop::refuted
            ? 1
            : 0;
    const AnySimulator pennies = [](const Query& query) -> Outcome {
      Random random = own_noise(query);
      const double match = query.profile.index(0) == query.profile.index(1) ? 1 : 0;
      const bool pays =
          query.profile.indices() == std::vector<Index>{0, 0} && random.uniform() < 0.1;
      return Vector2d{match, 1 - match + (pays ? 20 : 0)} + 0.01 * random.normals(2);
    };
    const Result result =
        trace(two_by_two(), pennies, {.budget = 600, .epsilon = 0.1, .seed = seed}).result;
    wrong += result.stop == Stop::exhausted || result.no_pure_equilibrium ? 1 : 0;
  }
  CHECK(wrong <= 2);
}

TEST_CASE("an exact majority vote with one role has an equilibrium") {
  const ProfileSpace space =
      ProfileSpace::repeated(ActionSet::named({"no", "yes"}), 3).with_roles({"v", "v", "v"});
  const FormulaGame vote{space,
                         [](const Profile& x) -> VectorXd {
                           const Index majority = x.index(0) + x.index(1) + x.index(2) >= 2 ? 1 : 0;
                           VectorXd paid(3);
                           for (Index i = 0; i < 3; ++i) paid[i] = x.index(i) == majority ? 1 : 0;
                           return paid;
                         },
                         0};
  const Result result = trace(vote, {.noise = 0}).result;
  CHECK(result.loss_bound == 0.0);
  CHECK_FALSE(result.no_pure_equilibrium);
}

TEST_CASE("uneven noise is no contradiction of a role", "[statistics]") {
  const ProfileSpace space =
      ProfileSpace::repeated(ActionSet::linspace(0, 1, 11), 2).with_roles({"f", "f"});
  const AnySimulator simulator = [](const Query& query) -> Outcome {
    const Eigen::Array2d own{query.profile.action(0)[0], query.profile.action(1)[0]};
    return own * (1 - own - own.reverse() / 2) +
           (0.001 + 0.1 * (own - 0.4).abs()) * own_noise(query).normals(2).array();
  };
  int contradictions = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed)
    contradictions +=
        trace(space, simulator, {.budget = 300, .epsilon = 0.02, .seed = seed}).result.contradiction
            ? 1
            : 0;
  CHECK(contradictions <= 1);
}

TEST_CASE("skewed noise is no contradiction of a constant sum", "[statistics]") {
  const AnySimulator simulator = [](const Query& query) -> Outcome {
    const auto first = static_cast<double>(query.profile.index(0) - query.profile.index(1));
    const double skew = (own_noise(query).uniform() < 0.15 ? 1 : 0) - 0.15;
    return Vector2d{first + (query.profile.index(0) == 0 ? skew : 0), -first};
  };
  int contradictions = 0;
  for (Options options{.budget = 1000, .epsilon = 0.1}; options.seed < 40; ++options.seed)
    contradictions +=
        trace(two_by_two().with_constant_sum(), simulator, options).result.contradiction ? 1 : 0;
  CHECK(contradictions <= 2);
}

TEST_CASE("a profitable action that mostly crashes is seldom taken for infeasible",
          "[statistics]") {
  const AnySimulator simulator = [](const Query& query) -> Outcome {
    Random random = own_noise(query);
    if (query.profile.index(0) == 1 && random.uniform() < 0.85) throw std::runtime_error{"crashed"};
    return vector_of({query.profile.action(0)[0] + 0.01 * random.normal()});
  };
  int explained = 0;
  for (Options options{.budget = 600, .epsilon = 0.2}; options.seed < 40; ++options.seed) {
    const Result result = trace(one_choice(), simulator, options).result;
    explained += result.stop == Stop::undecided && !result.loss_bound ? 1 : 0;
  }
  CHECK(explained >= 38);
}

TEST_CASE("a simulator that ignores its seed is said to be treated as exact") {
  const FormulaGame game = games::saddle({.points = 5, .noise = 0.01});
  const AnySimulator frozen = [&](const Query& query) {
    return simulator_of(game)({0, query.profile, 0});
  };
  const Options options{.budget = 300, .epsilon = 0.05};
  const Result result = trace(game.space(), frozen, options).result;
  CHECK(result.treated_as_exact);
  CHECK(result.check.value().assumption == Assumption::equal_repeats);
  CHECK_FALSE(trace(game, options).result.treated_as_exact);
}

TEST_CASE("no profile counts twice on one seed") {
  const FormulaGame game = games::saddle({.points = 3});
  Options options{.budget = 30};
  const Trace first = trace(game, options);
  for (std::size_t k = 0; k < first.queries.size(); ++k)
    options.warm_start.push_back(
        {first.queries[k], simulator_of(game)({0, first.queries[k], first.seeds[k]})});
  const std::set<Seed> used(first.seeds.begin(), first.seeds.end());
  for (const Seed seed : trace(game, options).seeds) CHECK_FALSE(used.contains(seed));

  Solver<NamedRule> solver{game.space(), {}, NamedRule{}};
  for (int k = 0; k < 2; ++k) solver.tell(solver.ask_for(first.queries[0], 5).id, Vector2d{1, 2});
  CHECK(solver.posterior().process(0).data().site(0).sample.count == 1);
}

TEST_CASE("a formula game's noise does not cancel on a shared seed") {
  const FormulaGame game = games::saddle({.points = 3, .noise = 1});
  Sample difference;
  for (Seed seed = 0; seed < 2000; ++seed) {
    difference.add(simulator_of(game)({0, game.space().profile({0, 0}), seed}).utilities[0] -
                   simulator_of(game)({0, game.space().profile({2, 0}), seed}).utilities[0]);
  }
  CHECK_THAT(difference.scatter / difference.count, near(2, 0.2));
}

TEST_CASE("a check cut short has a bound, and a forecast that usually holds", "[statistics]") {
  const FormulaGame game = games::saddle({.points = 21});
  int held = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const int whole =
        trace(game, {.budget = 20'000, .epsilon = 0.015, .seed = seed}).result.evaluations;
    const Result cut =
        trace(game, {.budget = 2 * whole / 3, .epsilon = 0.015, .seed = seed}).result;
    REQUIRE(cut.stop == Stop::budget_spent);
    CHECK(cut.loss_bound.value() >= exact_loss(game, cut.profile));
    CHECK_THAT(cut.players.at(0).gain_bound.value() + cut.players.at(1).gain_bound.value(),
               near(*cut.loss_bound));
    held += cut.calls_to_target && cut.forecast.value().contains(whole - cut.evaluations) ? 1 : 0;
  }
  CHECK(held >= 7);
}

TEST_CASE("before a check has samples, the forecast is only its least cost") {
  const Result early =
      trace(games::saddle({.points = 21}), {.budget = 40, .epsilon = 0.001}).result;
  CHECK_FALSE(early.calls_to_target);
  CHECK(early.forecast.value().lower == 6 * 41);
  CHECK(early.forecast->upper == infinity);
}

TEST_CASE("a short run estimates the noise") {
  Sample noise;
  for (Options options{.budget = 40}; noise.count < 8; ++options.seed)
    noise.add(trace(games::saddle({.points = 21}), options).result.players.at(0).noise);
  CHECK_THAT(noise.mean, near(0.025, 0.007));
}

TEST_CASE("a target out of reach still gives a bound, and the best bound is no wider",
          "[statistics]") {
  Sample log_ratio;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const bench::Case game = bench::make_case("newsvendor", seed);
    const auto bound = [&](const Options& options) {
      const Result result = trace(game.truth.space(), game.simulator, options).result;
      CHECK((result.stop == Stop::budget_spent && result.evaluations == 900));
      CHECK(game.loss(result) <= result.loss_bound.value());
      return *result.loss_bound;
    };
    log_ratio.add(std::log(bound({.budget = 900, .seed = seed, .best_bound = true}) /
                           bound({.budget = 900, .epsilon = 0.5, .seed = seed})));
  }
  CHECK(log_ratio.mean < 0);
}

TEST_CASE("the default budget has room for a check only if there is a target") {
  const FormulaGame game = games::saddle({.points = 21, .noise = 0.001});
  CHECK(trace(game, {}).result.evaluations == 100);
  CHECK(trace(game, {.epsilon = 0.01}).result.stop == Stop::target_reached);
}

TEST_CASE("a check's calls reach the model in one batch, when it is next needed") {
  const FormulaGame game = games::saddle({.points = 21, .noise = 0.001});
  int products = 0;
  const auto kernel = [&](const VectorXd& x, const VectorXd& y) {
    ++products;
    return std::pow(1 + x.dot(y), 2);
  };
  Solver solver{game.space(), {.epsilon = 0.01}, NamedRule{}, kernel};
  std::vector<int> work;
  while (const auto query = solver.ask()) {
    solver.tell(query->id, simulator_of(game)(*query));
    work.push_back(products);
  }
  REQUIRE(solver.stop() == Stop::target_reached);
  CHECK(work.back() == work.at(work.size() - 200));
  CHECK(solver.result().unsimulated_deviations == 0);
  CHECK(products > work.back());
}

}  // namespace testing
