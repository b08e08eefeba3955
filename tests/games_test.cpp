#include "suite/suite.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

Profile profile_at(const ProfileSpace& space, const nlohmann::json& actions) {
  std::vector<Index> indices;
  for (Index i = 0; i < space.players(); ++i) {
    Index found = 0;
    while (gap(space.actions(i).action(found), vector_of(actions.at(i))) > 1e-12) ++found;
    indices.push_back(found);
  }
  return space.profile(indices);
}

}  // namespace

TEST_CASE("every game matches its reference values") {
  const nlohmann::json games = reference("games");
  for (const bench::SuiteGame& each : bench::suite()) {
    if (each.name == "rough") continue;
    INFO(each.name);
    const nlohmann::json& expected = games.at(each.name);
    const ArrayXd loss = exact_losses(each.game);
    for (Index i = 0; i < each.game.space().players(); ++i) {
      CHECK(each.game.space().actions(i).size() == expected.at("action_counts").at(i).get<Index>());
    }
    CHECK_THAT(loss.minCoeff(), near(expected.at("least_loss")));
    CHECK_THAT(loss.mean(), near(expected.at("mean_loss")));
    CHECK((loss < loss.minCoeff() + 1e-9).count() == expected.at("minimisers").get<Index>());
    for (const nlohmann::json& sample : expected.at("samples")) {
      const Profile x = profile_at(each.game.space(), sample.at("actions"));
      CHECK(gap(each.game.utilities(x), vector_of(sample.at("utilities"))) < 1e-8);
      CHECK_THAT(exact_loss(each.game, x), near(sample.at("loss")));
    }
  }
}

TEST_CASE("the rough game is the reference table") {
  const nlohmann::json table = reference("games").at("rough").at("utilities");
  const MatrixXd utilities = detail::exact_utilities(bench::suite_game("rough").game);
  for (Index i = 0; i < 2; ++i) {
    CHECK(gap(utilities.col(i), matrix_of(table.at(i)).transpose().reshaped()) < 1e-8);
  }
}

TEST_CASE("any number of firms share the square, and advertisers the customers") {
  const int players = GENERATE(1, 2, 5, 40);
  Random random(players);
  const FormulaGame market = games::hotelling({.players = players, .side = 4});
  CHECK_THAT(market.utilities(market.space().random_profile(random)).sum(), near(1));

  const games::BudgetAllocationOptions instance{.players = players};
  const FormulaGame campaign = games::budget_allocation(instance);
  const Profile x = campaign.space().random_profile(random);
  ArrayXd missed = ArrayXd::Ones(12);
  for (Index i = 0; i < players; ++i) {
    for (Index s = 0; s < 4; ++s) {
      for (Index z = 0; z < 12; ++z)
        missed[z] *= std::pow(1 - instance.reach(s, z), x.action(i)[s]);
    }
  }
  CHECK_THAT(campaign.utilities(x).sum(), near(12 - missed.sum()));
}

TEST_CASE("a game's simulator adds noise of the stated size") {
  const FormulaGame game = games::saddle({.noise = 0.3});
  const Profile x = game.space().profile({0, 50});
  Random random{2};
  Sample seen;
  for (int k = 0; k < 10'000; ++k) seen.add(game.simulate(x, random)[0]);
  CHECK_THAT(seen.mean, near(-0.25, 0.012));
  CHECK_THAT(std::sqrt(seen.scatter / seen.count), near(0.3, 0.01));
}

TEST_CASE("a payoff table of the wrong shape is refused") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::named({"a", "b"}), 2);
  CHECK_THROWS_WITH(games::payoff_table(space, MatrixXd::Zero(3, 2)), mentions("3 x 2"));
}

}  // namespace testing
