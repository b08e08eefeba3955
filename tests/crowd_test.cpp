#include <set>

#include <arise/io/game_file.hpp>

#include "suite/cases.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

ProfileSpace in_or_out(Index players) {
  return ProfileSpace::of_roles({{"firm", ActionSet::named({"out", "in"}), players}});
}

/// `paid(own action, how many are in)`
FormulaGame two_action_crowd(Index players, const std::function<double(double, double)>& paid,
                             double noise = 0) {
  return {in_or_out(players),
          [=](const Profile& x) -> VectorXd {
            VectorXd own(players);
            for (Index i = 0; i < players; ++i) own[i] = static_cast<double>(x.index(i));
            const double total = own.sum();
            return own.unaryExpr([&](double action) { return paid(action, total); });
          },
          noise};
}

FormulaGame market_entry(Index players, double capacity, double noise = 0) {
  return two_action_crowd(
      players, [=](double own, double all) { return own * (1 - all / capacity); }, noise);
}

/// Each utility is a random function of the player's role and action, and of the counts.
FormulaGame random_symmetric_game(const ProfileSpace& space, Random random) {
  return {space,
          [space, random](const Profile& x) -> VectorXd {
            const Random situation = random.stream(detail::Crowd{space}.counts(x));
            VectorXd paid(x.players());
            for (Index i = 0; i < x.players(); ++i)
              paid[i] = situation.stream(space.first_of_role(i)).stream(x.index(i)).uniform();
            return paid;
          },
          0};
}

/// By every seat's every action, with no use of the roles.
double loss_seat_by_seat(const FormulaGame& game, const Strategies& strategies) {
  const ProfileSpace plain = game.space().with_roles(std::vector<std::string>(strategies.size()));
  const Grid grid{plain};
  Strategies expected = strategies;
  for (VectorXd& each : expected) each.setZero();
  for (Index k = 0; k < grid.size(); ++k) {
    const Profile x = grid.profile(k);
    const VectorXd paid = game.utilities(x);
    for (Index i = 0; i < x.players(); ++i) {
      double chance = 1;
      for (Index j = 0; j < x.players(); ++j) chance *= j == i ? 1 : strategies[j][x.index(j)];
      expected[i][x.index(i)] += chance * paid[i];
    }
  }
  double loss = 0;
  for (std::size_t i = 0; i < expected.size(); ++i)
    loss += expected[i].maxCoeff() - expected[i].dot(strategies[i]);
  return loss;
}

}  // namespace

TEST_CASE("a crowd's equilibrium matches the closed forms") {
  const Index n = GENERATE(12, 60, 300);
  const auto others = static_cast<double>(n - 1);
  const auto volunteering = [](double own, double all) { return (all > 0 ? 1 : 0) - 0.2 * own; };
  CHECK_THAT(mixed_equilibrium(two_action_crowd(n, volunteering)).strategies[0][1],
             near(1 - std::pow(0.2, 1 / others), 1e-7));
  CHECK_THAT(mixed_equilibrium(market_entry(n, 6.5)).strategies.back()[1],
             near(5.5 / others, 1e-7));
}

TEST_CASE("random symmetric games are solved, by a loss worked out seat by seat", "[statistics]") {
  const Random random(GENERATE(range(0, 12)));
  const ActionSet three = ActionSet::named({"a", "b", "c"});
  for (const ProfileSpace& space :
       {ProfileSpace::of_roles({{"r", three, 7}}),
        ProfileSpace::of_roles(
            {{"r", three, 4}, {"s", ActionSet{0.0, 1.0}, 3}, {"t", three, 1}})}) {
    const FormulaGame game = random_symmetric_game(space, random);
    CHECK(loss_seat_by_seat(game, mixed_equilibrium(game).strategies) < 1e-7);
  }
}

TEST_CASE("quadrature has the mean and covariance of the counts") {
  const ActionSet three = ActionSet::named({"a", "b", "c"});
  const detail::Crowd crowd{
      ProfileSpace::of_roles({{"r", three, 6}, {"s", three, 1}, {"t", three, 3}})};
  const VectorXd p = vector_of({0.2, 0.5, 0.3, 0.1, 0, 0.9, 0.6, 0.4, 0});
  const auto moments = [](const detail::Situations& all) {
    return std::pair{
        detail::multiply(all.counts, all.weights),
        detail::multiply_transposed(all.counts * all.weights.asDiagonal(), all.counts)};
  };
  const auto exact = moments(crowd.situations(0, p));
  CHECK(gap(exact.first, vector_of({1, 2.5, 1.5, 0.1, 0, 0.9, 1.8, 1.2, 0})) < 1e-12);
  CHECK(gap(moments(crowd.quadrature(0, p)).first, exact.first) < 1e-12);
  CHECK(gap(moments(crowd.quadrature(0, p)).second, exact.second) < 1e-12);
}

TEST_CASE("an exact simulator is asked each count once") {
  const Index n = GENERATE(7, 16);
  const Trace run = trace(market_entry(n, 3.8), {.epsilon = 1e-6, .noise = 0}, NamedRule{"mixed"});
  CHECK(std::ssize(run.queries) <= n + 1);
  CHECK(run.result.stop == Stop::target_reached);
  CHECK_THAT(run.result.strategies.at(0)[1], near(2.8 / static_cast<double>(n - 1), 1e-6));
}

TEST_CASE("a drawn sample has the true gain as its mean, whatever the model", "[statistics]") {
  const FormulaGame game =
      two_action_crowd(20, [](double own, double all) { return own * std::sin(all) + all / 10; });
  const MixedProfile x{game.space(), Strategies(20, Vector2d{0.7, 0.3})};
  Posterior wrong{game.space()};
  Random random{1};
  for (int k = 0; k < 20; ++k)
    wrong.add(detail::random_counts(game.space(), random), random.normals(20));
  double gain = 0;
  for (const Term& each : detail::situations(game.space(), x, 0, true))
    gain += 0.7 * each.weight *
            (game.utilities(game.space().deviate(each.profile, 0, 1))[0] -
             game.utilities(each.profile)[0]);
  // With no guess, each sample moves one player. With one, it pools all who drew the action.
  for (const detail::ControlVariate& guess :
       {detail::ControlVariate{},
        detail::MixedForm{}.guess(wrong, x, {game.space(), detail::SampleLog{20}, {}})}) {
    const detail::Drawn drawn{game.space(), x, {{0, 1}}, guess, random};
    Sample samples;
    for (int round = 0; round < 20'000; ++round) {
      const detail::Contrast contrast = drawn(0, round);
      double value = contrast.constant;
      for (const detail::Contrast::Part& part : contrast.parts) {
        const VectorXd paid = game.utilities(part.profile);
        for (const auto& [player, weight] : part.weights) value += weight * paid[player];
      }
      samples.add(value);
    }
    CHECK_THAT(samples.mean, near(gain, 4 * std::sqrt(samples.scatter) / samples.count));
  }
}

TEST_CASE("a crowd's played gains average zero, and their errors cover the truth", "[statistics]") {
  const FormulaGame game = market_entry(30, (1 + 29 * 0.3) / 0.9, 0.5);
  const MixedProfile x{game.space(), Strategies(30, Vector2d{0.7, 0.3})};
  Sample covered;
  for (Options options{.regret = 0.15}; options.seed < 20; ++options.seed) {
    Solver<NamedRule> solver{game.space(), options, NamedRule{}};
    solver.audit(x, 2000);
    REQUIRE(run(solver, simulator_of(game)).stop == Stop::target_reached);
    const std::vector<Gain> gains = solver.gains(x);
    CHECK_THAT(0.7 * gains.at(0).gain + 0.3 * gains.at(1).gain, near(0));
    covered.add(std::abs(gains[1].gain - 0.07) <= 2 * gains[1].standard_error ? 1 : 0);
  }
  CHECK(covered.mean >= 0.85);
}

TEST_CASE("a crowd's check errs no more than delta when the regret is just above the target",
          "[statistics]") {
  // Entering pays 0.1 more than staying out, where three in ten enter.
  const FormulaGame game = market_entry(30, (1 + 29 * 0.3) / 0.9, 0.2);
  const MixedProfile x{game.space(), Strategies(30, Vector2d{0.7, 0.3})};
  REQUIRE_THAT(exact_loss(game, x), near(30 * 0.07));
  const auto passes = [&](double regret, std::uint64_t seeds) {
    int count = 0;
    for (Options options{.delta = 0.1, .regret = regret}; options.seed < seeds; ++options.seed) {
      Solver<NamedRule> solver{game.space(), options, NamedRule{}};
      solver.audit(x, 400);
      count += run(solver, simulator_of(game)).stop == Stop::target_reached ? 1 : 0;
    }
    return count;
  };
  CHECK(passes(0.0699, 20) <= 3);
  CHECK(passes(0.12, 3) == 3);
}

TEST_CASE("a noisy crowd of a hundred reaches a target on its regret", "[statistics]") {
  const FormulaGame game = market_entry(100, 40, 0.3);
  const Result result = trace(game, {.budget = 2000, .regret = 0.03}, NamedRule{"mixed"}).result;
  REQUIRE(result.stop == Stop::target_reached);
  CHECK(exact_loss(game, result.answer(game.space())) / 100 <= result.regret_bound.value());
  CHECK(result.regret_bound <= 0.03);
  CHECK_THAT(result.loss_bound.value(), near(100 * *result.regret_bound));
}

TEST_CASE("a pure search prefers an answer in which a role acts alike") {
  // Every profile is an equilibrium.
  const FormulaGame game =
      two_action_crowd(4, [](double own, double all) { return all - own; }, GENERATE(0.0, 0.001));
  const Result result = trace(game, {.budget = 400, .epsilon = 0.1, .noise = game.noise()}).result;
  CHECK(detail::is_symmetric(game.space(), result.profile));
}

TEST_CASE("a count in a game file makes that many players of one role") {
  const io::GameDescription game = io::read_game(io::parse_json(
      R"({"players": [{"name": "buyer", "count": 50, "actions": [1, 2]}, {"actions": ["a"]}]})"));
  CHECK(game.space.players() == 51);
  CHECK(game.space.first_of_role(49) == 0);
  CHECK(game.names[49] == "buyer 50");
  CHECK(game.space.distinct_size() == 51);
  CHECK_THROWS_AS(io::read_game(io::parse_json(R"({"players": [{"count": 1e9, "actions": [1]}]})")),
                  TooLarge);
}

TEST_CASE("a crowd's coordination game has both its stable equilibria found", "[statistics]") {
  const FormulaGame game =
      two_action_crowd(40, [](double own, double all) { return own * (all / 40 - 0.4); }, 0.05);
  const Result result =
      trace(game, {.budget = 2000, .regret = 0.02, .equilibria = 2}, NamedRule{"mixed"}).result;
  REQUIRE(result.equilibria.size() == 2);
  CHECK(result.equilibria[0].strategies[0][1] > 0.95);
  CHECK(result.equilibria[1].strategies[0][1] < 0.05);
}

}  // namespace testing
