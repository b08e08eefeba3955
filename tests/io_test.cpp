#include <filesystem>

#include <arise/io/journaled.hpp>
#include <arise/io/nfg.hpp>

#include "support/testing.hpp"

namespace testing {
namespace {

struct ScratchFile {
  ScratchFile() { std::filesystem::remove(path); }
  ~ScratchFile() { std::filesystem::remove(path); }
  void write(const std::string& bytes) const { std::ofstream{path, std::ios::binary} << bytes; }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / detail::text("arise-test-", getpid(), ".jsonl");
};

Trace journaled_run(const std::filesystem::path& path, const FormulaGame& game,
                    const Options& options, const NamedRule& rule = NamedRule{}) {
  Solver<NamedRule> solver{game.space(), options, rule};
  io::Journal journal{path, {game.space()}};
  io::Journaled resumed{solver, journal};
  Trace out;
  out.result = run(resumed, AnySimulator{[&](const Query& query) {
                     out.queries.push_back(query.profile);
                     return simulator_of(game)(query);
                   }});
  return out;
}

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

TEST_CASE("20 calls, a resume and 20 more are exactly the run of 40") {
  const NamedRule rule{GENERATE("deviation", "arise")};
  const FormulaGame game = games::saddle({.points = 21});
  const ScratchFile file;
  Trace parts = journaled_run(file.path, game, {.budget = 20, .epsilon = 0.03}, rule);
  const Trace rest = journaled_run(file.path, game, {.budget = 40, .epsilon = 0.03}, rule);
  parts.queries.insert(parts.queries.end(), rest.queries.begin(), rest.queries.end());
  const Trace whole = trace(game, {.budget = 40, .epsilon = 0.03}, rule);
  CHECK(parts.queries == whole.queries);
  CHECK(io::to_json(game.space(), rest.result) == io::to_json(game.space(), whole.result));
  CHECK(journaled_run(file.path, game, {.budget = 300, .epsilon = 0.1}, rule).result.stop ==
        Stop::target_reached);
}

TEST_CASE("a journal cut at any byte resumes with every whole result") {
  const FormulaGame game = games::saddle({.points = 5});
  const ScratchFile file;
  journaled_run(file.path, game, {.budget = 3});
  const std::string whole = io::read_file(file.path);
  for (std::size_t size = 0; size <= whole.size(); size += 13) {
    file.write(whole.substr(0, size));
    std::size_t kept = 0;
    for (std::size_t at = whole.find("{\"tell\""); whole.find('\n', at) <= size;
         at = whole.find("{\"tell\"", at + 1))
      ++kept;
    REQUIRE(journaled_run(file.path, game, {.budget = 3}).queries.size() == 3 - kept);
    REQUIRE(io::read_file(file.path) == whole);
  }
}

TEST_CASE(
    "a journal refuses another game, another writer, damage and other files, and is unharmed") {
  const FormulaGame game = games::saddle({.points = 5});
  const ScratchFile file;
  journaled_run(file.path, game, {.budget = 3});
  const std::string whole = io::read_file(file.path);
  const auto refused = [&](const std::string& content, const ProfileSpace& space,
                           const std::string& cause) {
    file.write(content);
    CHECK_THROWS_WITH(io::Journal(file.path, {space}), mentions(cause));
    CHECK(io::read_file(file.path) == content);
  };
  refused(whole + "{\"ask", games::saddle({.points = 6}).space(),
          "another game; the two differ at /players/0/actions/count");
  refused(whole + "garbage\n", game.space(), "line 9");
  refused(whole + "{\"tell\":1,\"error\":\"\"}\n", game.space(), "told already");
  refused("my notes", game.space(), "line 1");
  refused(R"({"players":[]})", game.space(), "not an arise journal");
  refused(R"({"format":"arise-journal","version":99})", game.space(), "version 99");
  file.write(whole);
  const io::Journal first{file.path, {game.space()}};
  refused(whole, game.space(), "locked");
}

TEST_CASE("the version 1 journal opens whole") {
  const io::History history = io::read_history(ARISE_TESTS_DIR "/fixtures/journal-v1.jsonl");
  CHECK(history.game().names == std::vector<std::string>{"north", "s\u00fcd", "west"});
  const Options options = io::read_options(history.settings());
  CHECK(options.minimise);
  CHECK(options.budget == 60);
  Solver<NamedRule> solver{history.game().space, options, NamedRule{}};
  io::replay(history, solver);
  CHECK(solver.result().evaluations == 3);
  CHECK(solver.result().last_error == "did not converge");
  REQUIRE(solver.pending().size() == 1);
  CHECK(solver.pending()[0].id == 1);
  const Outcome last = history.entries().back().reply.value().outcome.value();
  CHECK(gap(last.utilities, vector_of({0.31, 0.12, -0.4})) == 0);
  CHECK(gap(last.variances, vector_of({0.01, 0.02, 0.03})) == 0);
}

TEST_CASE("random games and runs survive a round trip through their files") {
  Random random(GENERATE(range(0, 20)));
  const FormulaGame game = random_game(random_space(random), random, 0.1);
  for (const bool outcomes : {false, true})
    CHECK(gap(io::read_nfg(nfg_text(game, outcomes)).utilities, detail::exact_utilities(game)) ==
          0);

  const ScratchFile file;
  io::Journal journal{file.path, {game.space()}};
  for (int id = 0; id < 6; ++id) journal.ask({id, game.space().random_profile(random), 5});
  std::vector<io::Reply> told;
  for (const Index id : random.permutation(5)) {
    told.push_back(id == 2 ? io::Reply{.error = "line\n\"two\""}
                           : io::Reply{Outcome{random.normals(game.space().players()) * 1e-30}});
    journal.tell(id, told.back());
  }
  const io::History read = io::read_history(file.path);
  REQUIRE(read.entries().size() == 11);
  for (std::size_t k = 0; k < 11; ++k)
    CHECK(read.entries()[k].query.profile == journal.history().entries()[k].query.profile);
  for (std::size_t k = 0; k < 5; ++k)
    CHECK(io::to_json(read.entries()[6 + k].reply.value()) == io::to_json(told[k]));
  for (Index i = 0; i < game.space().players(); ++i)
    CHECK(gap(read.game().space.actions(i).rows(), game.space().actions(i).rows()) == 0);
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
