#include <arise/io/nfg.hpp>
#include <arise/io/reply.hpp>

#include "support/testing.hpp"

namespace testing {
namespace {

/// A .nfg text for `game`, written without the reader's help.
std::string nfg_text(const FormulaGame& game, bool outcomes) {
  const ProfileSpace& space = game.space();
  std::ostringstream head;
  std::ostringstream body;
  std::ostringstream numbers;
  body.precision(17);
  head << R"(NFG 1 R "a \"title\"" {)";
  for (Index i = 0; i < space.players(); ++i) head << " \"P" << i << '"';
  head << "} {";
  for (Index i = 0; i < space.players(); ++i) head << ' ' << space.actions(i).size();
  std::vector<Index> indices(space.players());
  for (int k = 1; k <= space.size(); ++k) {
    body << (outcomes ? "{ \"\"" : "");
    for (const double value : game.utilities(space.profile(indices)))
      body << ' ' << value << (outcomes ? "," : "");
    body << (outcomes ? "}\r\n" : "\n");
    numbers << ' ' << k;
    for (Index i = 0; i < space.players() && ++indices[i] == space.actions(i).size(); ++i)
      indices[i] = 0;
  }
  return head.str() + "}\n" + (outcomes ? "\"\" {" + body.str() + "}" + numbers.str() : body.str());
}

ProfileSpace space_in(const std::string& text) { return io::read_game(io::parse_json(text)).space; }

}  // namespace

TEST_CASE("random games survive a round trip through their files") {
  Random random(GENERATE(range(0, 20)));
  const FormulaGame game = random_game(random_space(random), random, 0.1);
  for (const bool outcomes : {false, true})
    CHECK(gap(io::read_nfg(nfg_text(game, outcomes)).utilities, detail::exact_utilities(game)) ==
          0);
  const ProfileSpace read = io::read_game(io::to_json(io::GameDescription{game.space()})).space;
  for (Index i = 0; i < read.players(); ++i) CHECK(read.actions(i) == game.space().actions(i));
}

TEST_CASE("a .nfg file has labels, fractions and a null outcome, and its faults have a place") {
  const io::TableGame game = io::read_nfg(
      "\xEF\xBB\xBFNFG 1 D \"\" {\"Zo\u00eb\" \"B\"} {{\"up\" \"a \\\"b\\\"\"} {\"only\"}} {{\"\" "
      "-3/4, +1e1}} 0 1");
  CHECK(game.description.names[0] == "Zo\u00eb");
  CHECK(game.description.space.actions(0).name(1) == "a \"b\"");
  CHECK(gap(game.utilities, matrix_of({{0, 0}, {-0.75, 10}})) == 0);
  const std::string head = "NFG 1 R \"\" {\"A\" \"B\"} {2 1}\n";
  CHECK_THROWS_WITH(io::read_nfg(head + "1 2 3"),
                    mentions("line 2: expected player 2's payoff at profile 2 of 2"));
  CHECK_THROWS_WITH(io::read_nfg(head + "1 2 3 4\n5"),
                    mentions("line 3: expected the end of the file"));
  CHECK_THROWS_WITH(io::read_nfg(head + "1 2 3 1/0"), mentions("1/0"));
  CHECK_THROWS_WITH(io::read_nfg(head + "{{\"\" 1 2}} 1 2"), mentions("outcome number"));
  CHECK_THROWS_AS(io::read_nfg("NFG 1 R \"\" {\"A\" \"B\"} {99999 99999}"), TooLarge);
}

TEST_CASE("a game file has ranges, rows and names, and its faults have a place") {
  const ProfileSpace space = space_in(
      "\xEF\xBB\xBF"
      R"({"players": [{"actions": {"min": [0, 2], "max": [1, 3], "count": 2.0}},
      {"actions": [[0, 0], [1, 0.5]]}, {"actions": ["hold", "cut"]}, {"actions": [1, 2, 4]}]} // a note)");
  CHECK(io::to_json(space, space.profile({1, 1, 1, 2}))["actions"].dump() ==
        R"([[0.0,3.0],[1.0,0.5],"cut",[4.0]])");
  CHECK_THROWS_WITH(space_in(R"({"players": [{"actoins": []}]})"),
                    mentions("player 0: unknown key \"actoins\""));
  CHECK_THROWS_WITH(space_in(R"({"players": [{"actions": [[1], [1, 2]]}]})"),
                    mentions("action 1: it has 2"));
  CHECK_THROWS_WITH(space_in(R"({"players": [{"actions": ["a", 1]}]})"),
                    mentions("action 1: expected text"));
  CHECK_THROWS_WITH(space_in(R"({"players": [], "players": []})"), mentions("twice"));
  CHECK_THROWS_AS(space_in(R"({"players": [{"actions": {"min": 0, "max": 1, "count": 1e12}}]})"),
                  TooLarge);
  CHECK_THROWS_AS(space_in(std::string(100'000, '[')), TooLarge);
}

TEST_CASE("a reply may hold Python's bare constants") {
  const auto reply = [](const std::string& line) {
    return io::read_reply(io::parse_json(io::without_bare_constants(line)), 2);
  };
  CHECK(reply(R"({"a\"": NaN, "b": [-Infinity], "utilities": [1, 2], "error": null})")
            .outcome.value()
            .utilities[1] == 2);
  CHECK_THAT(reply(R"({"utilities": [1, NaN]})").error, mentions("player 1's utility"));
  CHECK(reply(R"({"error": "got NaN"})").error == "got NaN");
  CHECK_THROWS_WITH(reply(R"({"utilities": [1]})"), mentions("1 utilities"));
}

}  // namespace testing
