#include <set>

#include "support/testing.hpp"

namespace testing {
namespace {

FormulaGame battle_of_the_sexes(double noise) {
  return games::payoff_table(ProfileSpace::repeated(ActionSet::named({"opera", "match"}), 2),
                             matrix_of({{3, 2}, {0, 0}, {0, 0}, {2, 4}}), noise);
}

}  // namespace

TEST_CASE("exact payoffs give all three equilibria of the battle of the sexes, by welfare") {
  const Result result =
      trace(battle_of_the_sexes(0), {.noise = 0, .equilibria = 5}, NamedRule{"mixed"}).result;
  REQUIRE(result.equilibria.size() == 3);
  CHECK(result.evaluations == 4);
  CHECK(result.stop == Stop::target_reached);
  CHECK_THAT(result.equilibria[0].welfare.lower, near(6));
  CHECK_THAT(result.equilibria[1].welfare.upper, near(5));
  CHECK_THAT(result.equilibria[2].welfare.lower, near(6.0 / 5 + 4.0 / 3));
  CHECK_THAT(result.equilibria[2].strategies[0][0], near(2.0 / 3));
}

TEST_CASE("every pure equilibrium of a noisy table is found, and no more", "[statistics]") {
  Random random(GENERATE(range(0, 6)));
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::named({"a", "b", "c", "d"}), 2);
  const MatrixXd table = (4 * uniform_matrix(16, 2, random)).array().round();
  const FormulaGame game = games::payoff_table(space, table, 0.1);
  const Result result = trace(game, {.budget = 6000, .epsilon = 0.3, .equilibria = 16}).result;
  std::set<Profile> found;
  for (const CheckedEquilibrium& each : result.equilibria) found.insert(each.profile);
  std::set<Profile> expected;
  for (Index k = 0; k < 16; ++k) {
    if (exact_losses(game)[k] == 0) expected.insert(Grid{space}.profile(k));
  }
  CHECK(found == expected);
  CHECK(found.size() == result.equilibria.size());
  CHECK(result.no_other_pure_equilibrium);
}

TEST_CASE("near-copies of one equilibrium are one, and a search never claims that it is alone") {
  const Result result = trace(games::saddle({.points = 21, .noise = 0.002}),
                              {.budget = 600, .epsilon = 0.03, .equilibria = 3})
                            .result;
  CHECK(result.equilibria.size() == 1);
  CHECK_FALSE(result.no_other_pure_equilibrium);
  CHECK_THAT(result.thoroughness, mentions("there may be others"));
}

TEST_CASE("mixtures are told apart by a rise in loss that is far below the target") {
  // Between hunting stag always and four times in five, the regret rises only to 0.01.
  const auto hunters = ProfileSpace::of_roles({{"hunter", ActionSet::named({"stag", "hare"}), 2}});
  const FormulaGame hunt =
      games::payoff_table(hunters, matrix_of({{1, 1}, {0, 0.8}, {0.8, 0}, {0.8, 0.8}}), 0.003);
  std::multiset<long> tenths;
  for (const CheckedEquilibrium& each :
       solve_mixed(hunt, {.budget = 2000, .regret = 0.05, .equilibria = 5}).equilibria)
    tenths.insert(std::lround(10 * each.strategies[0][0]));
  CHECK(tenths == std::multiset<long>{0, 8, 10});
}

TEST_CASE("intervals for welfare and measures cover the truth at least as often as they state",
          "[statistics]") {
  const FormulaGame game = battle_of_the_sexes(0.2);
  const AnySimulator simulator = [&](const Query& query) {
    Outcome outcome = simulator_of(game)(query);
    outcome.measures["first"] = outcome.utilities[0];
    return outcome;
  };
  Sample covered;
  for (Options options{.budget = 1000, .epsilon = 0.5, .delta = 0.2, .equilibria = 2};
       options.seed < 60; ++options.seed) {
    for (const CheckedEquilibrium& each :
         trace(game.space(), simulator, options).result.equilibria) {
      covered.add(each.welfare.contains(game.utilities(each.profile).sum()) ? 1 : 0);
      covered.add(each.measures.at("first").contains(game.utilities(each.profile)[0]) ? 1 : 0);
    }
  }
  CHECK(covered.count == 240);
  CHECK(covered.mean >= 0.8);
}

}  // namespace testing
