#include <bit>
#include <set>

#include <Eigen/LU>

#include <arise/io/nfg.hpp>
#include <arise/io/payoff_forms.hpp>
#include <arise/io/study_tables.hpp>
#include <arise/study/analysis.hpp>

#include "support/testing.hpp"

namespace testing {
namespace {

/// `paid` has the row's payoffs, and `rival` the column's; without that, the two share a role.
EstimatedGame known_duel(const MatrixXd& paid, std::optional<MatrixXd> rival = std::nullopt) {
  ProfileSpace space{ActionSet::linspace(0, 1, paid.rows()),
                     ActionSet::linspace(0, 1, paid.cols())};
  if (!rival) space = space.with_roles({"player", "player"});
  MatrixXd table(paid.size(), 2);
  for (Index k = 0; k < paid.size(); ++k) {
    const auto [a, b] = std::pair{k / paid.cols(), k % paid.cols()};
    table.row(k) << paid(a, b), rival ? (*rival)(a, b) : paid(b, a);
  }
  return {space, table};
}

/// The mixture of `columns` that makes `rows` equally good and no other row better, if there is
/// one.
std::optional<VectorXd> equalising(const MatrixXd& paid, unsigned rows, unsigned columns) {
  const Index size = paid.cols();
  MatrixXd system = MatrixXd::Zero(size + 1, size + 1);
  Index equation = 0;
  for (Index a = 0; a < paid.rows(); ++a) {
    if ((rows >> a) % 2 == 1) system.row(equation++) << paid.row(a), -1;
  }
  for (Index b = 0; b < size; ++b) {
    if ((columns >> b) % 2 == 0) system(equation++, b) = 1;
  }
  system.row(size).head(size).setOnes();
  const VectorXd solved = system.partialPivLu().solve(VectorXd::Unit(size + 1, size));
  VectorXd q = solved.head(size);
  if (q.minCoeff() < -1e-10 || detail::multiply(paid, q).maxCoeff() > solved[size] + 1e-10)
    return std::nullopt;
  return q;
}

bool is_listed(const Analysis& analysis, const VectorXd& p, const VectorXd& q) {
  return std::any_of(analysis.equilibria.begin(), analysis.equilibria.end(),
                     [&](const EstimatedEquilibrium& each) {
                       return gap(each.strategies[0], p) < 1e-7 &&
                              gap(each.strategies[1], q) < 1e-7;
                     });
}

MatrixXd hands_with_stakes(double win, double loss) {
  return matrix_of({{0, -loss, win}, {win, 0, -loss}, {-loss, win, 0}});
}

}  // namespace

TEST_CASE("the equilibria of two players are those that every pair of supports gives") {
  Random random(GENERATE(range(0, 40)));
  const bool is_shared = random.below(2) == 0;
  const Index rows = 2 + random.below(5);
  const MatrixXd paid = uniform_matrix(rows, is_shared ? rows : 2 + random.below(5), random);
  const MatrixXd rival = is_shared ? paid.transpose() : uniform_matrix(rows, paid.cols(), random);
  const Analysis analysis = analyse(is_shared ? known_duel(paid) : known_duel(paid, rival));
  std::size_t expected = 0;
  for (unsigned own = 1; own < 1U << rows; ++own) {
    for (unsigned other = 1; other < 1U << paid.cols(); ++other) {
      if (std::popcount(own) != std::popcount(other) || (is_shared && own != other)) continue;
      const std::optional<VectorXd> q = equalising(paid, own, other);
      const std::optional<VectorXd> p = equalising(rival.transpose(), other, own);
      if (!p || !q) continue;
      ++expected;
      CHECK(is_listed(analysis, *p, *q));
    }
  }
  CHECK(analysis.is_complete());
  CHECK(analysis.equilibria.size() == expected);
}

TEST_CASE("a game full of ties has every pure equilibrium on its list, and no false one") {
  Random random(GENERATE(range(0, 40)));
  const MatrixXd paid = (2 * uniform_matrix(4, 5, random)).array().round();
  const MatrixXd rival = (2 * uniform_matrix(4, 5, random)).array().round();
  const EstimatedGame game = known_duel(paid, rival);
  const Analysis analysis = analyse(game);
  CHECK(analysis.is_complete());
  for (Index k = 0; k < paid.size(); ++k) {
    const auto [a, b] = std::pair{k % 4, k / 4};
    CHECK(is_listed(analysis, VectorXd::Unit(4, a), VectorXd::Unit(5, b)) ==
          (paid(k) == paid.col(b).maxCoeff() && rival(k) == rival.row(a).maxCoeff()));
  }
  for (const EstimatedEquilibrium& each : analysis.equilibria) {
    for (const Gain& gain : game.gains({game.space(), each.strategies})) CHECK(gain.gain < 1e-9);
  }
}

TEST_CASE("stability and basins agree with their closed forms") {
  // Hawk and dove, for a prize of 2 and a cost of 6.
  const Analysis shared = analyse(known_duel(matrix_of({{-2, 2}, {0, 1}})));
  REQUIRE(shared.equilibria.size() == 1);
  CHECK_THAT(shared.equilibria[0].strategies[0][0], near(1.0 / 3));
  CHECK(shared.equilibria[0].stability == Stability::stable);
  CHECK(shared.equilibria[0].basin == 1);
  const Analysis apart =
      analyse(known_duel(matrix_of({{-2, 2}, {0, 1}}), matrix_of({{-2, 0}, {2, 1}})));
  REQUIRE(apart.equilibria.size() == 3);
  CHECK(apart.equilibria[1].stability == Stability::stable);
  CHECK(apart.equilibria[2].stability == Stability::unstable);

  CHECK(analyse(known_duel(hands_with_stakes(2, 1))).equilibria.at(0).stability ==
        Stability::stable);
  CHECK(analyse(known_duel(hands_with_stakes(2, 1))).equilibria.at(0).basin > 0.97);
  CHECK(analyse(known_duel(hands_with_stakes(1, 1))).equilibria.at(0).stability ==
        Stability::neutral);
  // Orbits that start near the centre stay near it, and never arrive.
  for (std::uint64_t seed = 0; seed < 8; ++seed)
    CHECK(analyse(known_duel(hands_with_stakes(1, 1)), 0.05, seed).equilibria.at(0).basin == 0);
  CHECK(analyse(known_duel(hands_with_stakes(1, 2))).equilibria.at(0).stability ==
        Stability::unstable);

  // Stag is best once three quarters hunt it.
  const Analysis hunt = analyse(known_duel(matrix_of({{4, 0}, {3, 3}})));
  CHECK(hunt.equilibria.at(0).strategies[0][1] == 1);
  CHECK_THAT(hunt.equilibria.at(0).basin, near(0.75, 0.06));
  CHECK_THAT(hunt.equilibria.at(1).basin, near(0.25, 0.06));
}

TEST_CASE("three players get the equilibria that starts find, and are told so") {
  const io::PayoffRows rows =
      io::read_payoffs("a count,b count,a utility,b utility\n3,0,2,\n2,1,0,0\n1,2,0,0\n0,3,,1\n")
          .value();
  const Analysis analysis = analyse(EstimatedGame{io::to_table(rows)});
  CHECK_FALSE(analysis.is_complete());
  REQUIRE(analysis.equilibria.size() == 3);
  // 2p² = (1 - p)²
  CHECK_THAT(analysis.equilibria[2].strategies[0][0], near(std::numbers::sqrt2 - 1, 1e-6));
}

TEST_CASE("intervals for probabilities cover at about their stated rate", "[statistics]") {
  const MatrixXd chance = 0.5 + matrix_of({{0, -0.2, 0.1}, {0.2, 0, -0.3}, {-0.1, 0.3, 0}}).array();
  const Eigen::Vector3d truth{0.5, 1.0 / 6, 1.0 / 3};
  Random random{0};
  Sample covered;
  for (int trial = 0; trial < 100; ++trial) {
    std::string table = "a,b,wins,losses\n";
    for (const auto& [a, b] : {std::pair{0, 1}, {0, 2}, {1, 2}}) {
      const Index wins = (uniform_matrix(400, 1, random).array() < chance(a, b)).count();
      table += detail::text(a, ',', b, ',', wins, ',', 400 - wins, '\n');
    }
    const Analysis analysis =
        analyse(EstimatedGame{io::to_table(io::read_payoffs(table).value())}, 0.2, trial);
    for (Index a = 0; a < 3; ++a)
      covered.add(analysis.equilibria.at(0).intervals[0][a].contains(truth[a]) ? 1 : 0);
  }
  CHECK_THAT(covered.mean, near(0.8, 0.09));
}

TEST_CASE("an equilibrium that is followed to other payoffs is an equilibrium there") {
  Random random{0};
  int arrived = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const MatrixXd own = uniform_matrix(6, 6, random);
    const EstimatedGame game =
        trial % 2 == 0 ? known_duel(own) : known_duel(own, uniform_matrix(6, 6, random));
    const detail::KnownGame& means = game.means();
    for (const VectorXd& p : means.equilibria(1e9, random).equilibria) {
      const VectorXd shift = 0.05 * random.normals(p.size());
      const std::optional<VectorXd> q = detail::Continuation{means, p}.after(shift);
      if (!q) continue;
      ++arrived;
      CHECK(means.crowd().gains(*q, means.utilities()(*q) + shift).maxCoeff() < 1e-5);
    }
  }
  CHECK(arrived > 80);
}

TEST_CASE("an equilibrium vanishes only by meeting another") {
  // If stag pays d less, the mixture has (3 + d) / 4 of it, and meets pure stag at d = 1.
  const EstimatedGame hunt = known_duel(matrix_of({{4, 0}, {3, 3}}));
  const detail::Continuation mixed{hunt.means(), Vector2d{0.75, 0.25}};
  CHECK_THAT(mixed.after(Vector2d{-0.6, 0}).value()[0], near(0.9, 1e-5));
  CHECK_FALSE(mixed.after(Vector2d{-1.1, 0}));
  CHECK_FALSE(detail::Continuation{hunt.means(), Vector2d{1, 0}}.after(Vector2d{-1.1, 0}));

  // A tournament has one equilibrium, whatever its payoffs.
  Random random{0};
  std::string table = "a,b,wins,losses\n";
  for (int pair = 0; pair < 20 * 20; ++pair) {
    const Index wins = 20 + random.below(61);
    if (pair / 20 < pair % 20)
      table += detail::text(pair / 20, ',', pair % 20, ',', wins, ',', 100 - wins, '\n');
  }
  const Analysis analysis = analyse(EstimatedGame{io::to_table(io::read_payoffs(table).value())});
  CHECK(analysis.equilibria.at(0).survival == 1.0);
}

TEST_CASE("each form of table reads the same however it was saved") {
  const auto paid = [](const std::string& text) {
    const io::PayoffRows rows = io::read_payoffs(text).value();
    const PayoffTable table = io::to_table(rows);
    return Vector2d{table.mean(rows.game.space.profile({0, 1}), 0),
                    table.mean(rows.game.space.profile({1, 1}), 0)};
  };
  for (const char* text :
       {",rock,paper\nrock,0.5,0.2\npaper,0.8,0.5\n",
        "\uFEFFWin rates;;\r\n;;\r\nvs;Rock;Paper\r\npaper ;0,8;\r\nrock;-;0,2\r\n",
        ",rock,paper,remarks\nrock,0.5,0.2,slow\npaper,0.8,0.5,\n",
        "a,b,wins,losses,ties\nrock,paper,1,7,2\n",
        "Winner,A,B\nDraw,r,p\ntie,p,r\nP,r,p\np,p,r\np,r,p\nr,r,r\n",
        "winner,loser\nrock,paper\npaper,rock\npaper,rock\npaper,rock\npaper,rock\n",
        "a,b,score 1,score 2,wins,losses\nrock,paper,0,0,2,8\n",
        "vs,deck,wins,losses\nrock,rock,1,1\nrock,paper,8,2\n",
        "Date\tOpponent\tPlayer\tWon\tLost\n1\tpaper\trock\t1\t5\n2\trock\tpaper\t3\t1\n",
        "r count,p count,r utility,p utility\n2,0,0.5,\n1,1,0.1,0.9\n1,1,0.3,0.7\n,2,,0.5\n"})
    CHECK(gap(paid(text), Vector2d{0.2, 0.5}) < 1e-12);
  CHECK_THROWS_WITH(paid(",a,b\na,1,\nb,0,1\n"),
                    mentions("line 2, column \"b\": the empty cell is needed"));
  CHECK_THROWS_WITH(paid(",a,b\na,1,0\nc,0,1\n"), mentions("heads a row but no column"));
  CHECK_THROWS_WITH(paid("a,b,wins,losses\nx,y,1,2\ny,z,1,2\n"),
                    mentions("no result for 1 × \"x\", 1 × \"z\""));
  CHECK_THROWS_WITH(paid("day,x,y,wins,losses\n1,x,y,1,2\n"),
                    mentions("not clear which two columns"));
  CHECK_THROWS_WITH(paid(",a,b,c\na,1,0,1\nb,0,1,1\n"), mentions("heads a column but no row"));
  CHECK_THROWS_WITH(paid(",a,b\na,0,0.3\nb,0.7,0\n"), mentions("look like win rates"));
  CHECK_THROWS_WITH(paid(",a,b\na,,102\nb,100,\n"), mentions("do not all sum to 0, 1 or 100"));
  CHECK_THROWS_WITH(paid(",a,b\na,,0.3\nb,,\n"), mentions("every cell off the diagonal"));
  CHECK_THROWS_WITH(paid("home,away,wins,losses\nx,y,1,2\n"), mentions("whose the wins are"));
  CHECK_THROWS_WITH(paid("a,b,wins,losses\nx,y,3,2\ny,x,2,3\nx,z,4,1\nz,x,1,4\ny,z,5,0\nz,y,1,5\n"),
                    mentions("would count twice"));
  CHECK_THROWS_WITH(paid("a,b,wins,games\nb,c,1,2\n"), mentions("lost or tied"));
  CHECK_THROWS_WITH(paid("a,b,winner\nx,y,x\nx,y,z\n"),
                    mentions("line 3, column \"winner\": \"z\" is neither side"));
  CHECK_THROWS_WITH(paid("a,b,wins,losses\nx,y,0.6,0.4\n"), mentions("is not a count"));
  CHECK_THROWS_WITH(paid("a count,b count,a utility,b utility\n2,0,1,\n1,2,1,1\n"),
                    mentions("add up to 3"));
}

TEST_CASE("a game that is written out reads back the same") {
  Random random{0};
  const EstimatedGame game = known_duel(uniform_matrix(3, 4, random), uniform_matrix(3, 4, random));
  const io::TableGame back =
      io::read_nfg(io::write_nfg({game.space(), {"a \"b\\", "c"}}, game.table()));
  CHECK(back.description.names[0] == "a \"b\\");
  for (Index k = 0; k < 12; ++k)
    CHECK(gap(back.utilities.row(k).transpose(), game.utilities(Grid{game.space()}.profile(k))) <
          1e-12);

  const std::string by_counts =
      "b: x count,b: y count,s: x count,b: x utility,b: y utility,s: x utility,b: x error,b: y "
      "error,s: x error,calls\n"
      "1,1,1,1,2,3,0.5,0.5,0.25,1\n2,0,1,4,,5,1,,1,1\n0,2,1,,6,7,,1,1,1\n";
  const io::PayoffRows rows = io::read_payoffs(by_counts).value();
  CHECK(io::write_payoffs(rows.game, io::to_table(rows)) == by_counts);
}

TEST_CASE("a known game refuses utilities of the wrong shape") {
  const ProfileSpace space = ProfileSpace::repeated(ActionSet{0, 1}, 2);
  CHECK_THROWS_WITH((EstimatedGame{space, MatrixXd::Zero(2, 2)}), mentions("each of 4 profiles"));
}

}  // namespace testing
