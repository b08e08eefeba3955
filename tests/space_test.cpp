#include "support/testing.hpp"

namespace testing {

TEST_CASE("action sets list what they promise") {
  CHECK(gap(ActionSet::linspace(-1, 1, 3).rows(), vector_of({-1, 0, 1})) == 0);
  CHECK(gap(ActionSet::linspace(2, 5, 1).rows(), vector_of({2})) == 0);
  CHECK(gap(ActionSet::grid({ActionSet::linspace(0, 1, 2), ActionSet::linspace(5, 7, 3)}).rows(),
            matrix_of({{0, 5}, {0, 6}, {0, 7}, {1, 5}, {1, 6}, {1, 7}})) == 0);
  CHECK(gap(ActionSet::simplex_lattice(2, 2).rows(), matrix_of({{0, 1}, {0.5, 0.5}, {1, 0}})) == 0);
  CHECK(ActionSet::simplex_lattice(4, 7).size() == 120);
  CHECK(gap(ActionSet::plans({1, 2}, {2, 5}, 3).rows(),
            matrix_of({{0, 0}, {0, 1}, {1, 0}, {1, 1}, {2, 0}})) == 0);
  CHECK(ActionSet::plans({0.1}, {9}, 0.3).size() == 4);
  CHECK(gap(ActionSet({10, 20}).rows(), vector_of({10, 20})) == 0);
  CHECK(ActionSet::named({"hold", "cut"}).name(1) == "cut");
}

TEST_CASE("bad action sets are refused with the value and the rule") {
  CHECK_THROWS_WITH(ActionSet{MatrixXd(0, 1)}, mentions("at least one action"));
  CHECK_THROWS_WITH(ActionSet::named({}), mentions("empty"));
  CHECK_THROWS_WITH(ActionSet::linspace(0, 1, 0), mentions("count is 0"));
  CHECK_THROWS_WITH(ActionSet{vector_of({0, infinity})}, mentions("action 1 is inf"));
  CHECK_THROWS_WITH(ActionSet::plans({1, -2}, {1, 1}, 3), mentions("cost -2"));
  CHECK_THROWS_AS(ActionSet::linspace(0, 1, 1'000'000'000'000), TooLarge);
  CHECK_THROWS_AS(ActionSet::simplex_lattice(40, 40), TooLarge);
  CHECK_THROWS_WITH(ProfileSpace{std::vector<ActionSet>{}}, mentions("0 players"));
}

TEST_CASE("a profile knows its actions and refuses what is not there") {
  const ProfileSpace space{ActionSet::linspace(0, 1, 3), ActionSet{matrix_of({{1, 2}, {3, 4}})}};
  const Profile x = space.profile({1, 1});
  CHECK(detail::text(x) == "(0.5, [3, 4])");
  CHECK(space.deviate(x, 0, 2) == space.profile({2, 1}));
  CHECK_THROWS_WITH(x.index(2), mentions("no player 2"));
  CHECK_THROWS_WITH(space.profile({3, 0}), mentions("no action 3"));
  CHECK_THROWS_WITH(space.profile({0}), mentions("each of the 2 players"));
  CHECK_THROWS_WITH(ProfileSpace::repeated(ActionSet::linspace(0, 9, 3), 2).require_member(x),
                    mentions("another game"));
}

TEST_CASE("a grid numbers each profile once, and a line varies one player") {
  Random random(GENERATE(range(0, 10)));
  const ProfileSpace space = random_space(random);
  const Grid grid{space};
  REQUIRE(static_cast<double>(grid.size()) == space.size());
  for (Index k = 0; k < grid.size(); ++k) REQUIRE(grid.position(grid.profile(k)) == k);

  const Profile x = space.random_profile(random);
  const Index player = random.below(space.players());
  const Grid line = Grid::line(space, x, player);
  for (Index a = 0; a < line.size(); ++a) CHECK(line.profile(a) == space.deviate(x, player, a));
}

TEST_CASE("the initial design gives each player's range an even cover") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet::linspace(0, 1, 100), 3);
  const std::vector<Profile> design = initial_design(space, 10, Random{3});
  for (Index i = 0; i < 3; ++i) {
    std::vector<int> tenths(10);
    for (const Profile& x : design) ++tenths.at(x.index(i) / 10);
    CHECK(tenths == std::vector<int>(10, 1));
  }
}

}  // namespace testing
