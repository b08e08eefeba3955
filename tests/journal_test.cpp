#include <filesystem>

#include <arise/io/calls_table.hpp>
#include <arise/io/journaled.hpp>

#include "suite/cases.hpp"
#include "support/testing.hpp"

namespace testing {
namespace {

struct ScratchFile {
  ScratchFile() { std::filesystem::remove(path); }
  ~ScratchFile() { std::filesystem::remove(path); }
  void write(const std::string& bytes) const { std::ofstream{path, std::ios::binary} << bytes; }
  [[nodiscard]] io::History history() const {
    return io::Journal{path, io::Journal::Access::read}.history();
  }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / detail::text("arise-test-", getpid(), ".jsonl");
};

Trace journaled_run(const ScratchFile& file, const ProfileSpace& space,
                    const AnySimulator& simulator, const Options& options,
                    const NamedRule& rule = NamedRule{}) {
  Solver<NamedRule> solver{space, options, rule};
  io::Journal journal{file.path, {space}};
  io::Journaled resumed{solver, journal};
  Trace out;
  out.result = run(resumed, AnySimulator{[&](const Query& query) {
                     out.queries.push_back(query.profile);
                     out.seeds.push_back(query.seed);
                     return simulator(query);
                   }});
  return out;
}

Trace journaled_run(const ScratchFile& file, const FormulaGame& game, const Options& options) {
  return journaled_run(file, game.space(), simulator_of(game), options);
}

}  // namespace

TEST_CASE("a run that is resumed again and again is exactly the unbroken one", "[statistics]") {
  using Pair = std::pair<std::string, std::string>;
  const Pair run = GENERATE(Pair{"clean", "deviation"}, Pair{"clean", "arise"},
                            Pair{"flaky", "deviation"}, Pair{"saddle-continuous", "deviation"},
                            Pair{"uneven_role", "deviation"}, Pair{"newsvendor", "deviation"},
                            Pair{"rps3", "deviation"}, Pair{"volunteer", "mixed"});
  CAPTURE(run.first, run.second);
  bench::Case game = bench::make_case(run.first, 3);
  const ProfileSpace& space = game.truth.space();
  const NamedRule rule{run.second};
  const ScratchFile file;
  Trace parts;
  for (const int budget : {4, 11, 20, 21, 33, 50, 51, 77, 120, 160, 161, 260, 261, 430, 600}) {
    game.options.budget = budget;
    const Trace part = journaled_run(file, space, game.simulator, game.options, rule);
    parts.queries.insert(parts.queries.end(), part.queries.begin(), part.queries.end());
    parts.seeds.insert(parts.seeds.end(), part.seeds.begin(), part.seeds.end());
    parts.result = part.result;
  }
  const Trace whole = trace(space, game.simulator, game.options, rule);
  CHECK(parts.seeds == whole.seeds);
  CHECK(parts.queries == whole.queries);
  CHECK(io::to_json(space, parts.result) == io::to_json(space, whole.result));
}

TEST_CASE("a journal cut at any byte resumes with every whole result") {
  const FormulaGame game = games::saddle({.points = 5});
  const ScratchFile file;
  journaled_run(file, game, {.budget = 3});
  const std::string whole = io::read_file(file.path);
  for (std::size_t size = 0; size <= whole.size(); size += 13) {
    file.write(whole.substr(0, size));
    std::size_t kept = 0;
    for (std::size_t at = whole.find("{\"tell\""); whole.find('\n', at) <= size;
         at = whole.find("{\"tell\"", at + 1))
      ++kept;
    REQUIRE(journaled_run(file, game, {.budget = 3}).queries.size() == 3 - kept);
    REQUIRE(io::read_file(file.path).starts_with(whole.substr(0, whole.size() - 1)));
  }
}

TEST_CASE("a journal refuses other players, another run, damage and other files, and is unharmed") {
  const FormulaGame game = games::saddle({.points = 5});
  const ScratchFile file;
  journaled_run(file, game, {.budget = 3});
  const std::string whole = io::read_file(file.path);
  const auto refused = [&](const std::string& content, const ProfileSpace& space,
                           const std::string& cause) {
    file.write(content);
    CHECK_THROWS_WITH(io::Journal(file.path, {space}).history().past(), mentions(cause));
    CHECK(io::read_file(file.path) == content);
  };
  const std::string next_line =
      detail::text("line ", 1 + std::count(whole.begin(), whole.end(), '\n'));
  refused(whole + "{\"ask", ProfileSpace::repeated(ActionSet{1, 2}, 3),
          "another game, of 2 players");
  refused(whole, ProfileSpace::repeated(ActionSet::named({"a"}), 2), "another game, in which");
  refused(whole + "garbage\n", game.space(), next_line);
  refused(whole + "{\"ask\":3,garbage\n", game.space(), next_line);
  refused(whole + "{\"tell\":1,\"error\":\"\"}\n", game.space(), "told already");
  refused("my notes", game.space(), "line 1");
  refused(R"({"players":[]})", game.space(), "not an arise journal");
  refused(R"({"format":"arise-journal","version":99})", game.space(), "version 99");
  file.write(whole);
  const io::Journal first{file.path, {game.space()}};
  refused(whole, game.space(), "locked");
}

TEST_CASE("a journal at its size limit names each result that it cannot save") {
  const FormulaGame game = games::saddle({.points = 5});
  const ScratchFile file;
  io::Journal journal{file.path, {game.space()}};
  Solver<NamedRule> solver{game.space()};
  io::Journaled resumed{solver, journal};
  const AnySimulator fills_it = [&](const Query&) -> Outcome {
    journal.most_bytes = std::filesystem::file_size(file.path);
    return Vector2d{1.5, -1.5};
  };
  CHECK_THROWS_WITH(
      run(resumed, fills_it),
      mentions("over the limit") && mentions(R"(not saved: {"id":0,"utilities":[1.5,-1.5]})"));
  CHECK(file.history().past().pending.size() == 1);
}

TEST_CASE("a damaged state costs no result") {
  const FormulaGame game = games::saddle({.points = 5});
  const ScratchFile file;
  journaled_run(file, game, {.budget = 20});
  std::string text = io::read_file(file.path);
  text.insert(text.find("[0,", text.find("\"model ")) + 3, "9");
  file.write(text);
  const Trace rest = journaled_run(file, game, {.budget = 25});
  CHECK(rest.queries.size() == 5);
  CHECK(rest.result.profile == game.space().profile({2, 2}));
}

TEST_CASE("journals of version 1 open whole, and go on") {
  const std::string name =
      GENERATE("journal-v1", "version-1/continuous-audited", "version-1/failures-and-pending",
               "version-1/mixed-role", "version-1/reached");
  const std::string text = io::read_file(ARISE_TESTS_DIR "/fixtures/" + name + ".jsonl");
  const ScratchFile file;
  file.write(text);
  const io::History history = file.history();
  const ProfileSpace& space = history.game().space;
  const Past past = history.past();
  std::size_t asks = 0;
  std::size_t tells = 0;
  std::istringstream lines{text};
  for (std::string each; std::getline(lines, each);) {
    const io::Json line = io::Json::parse(each, nullptr, false);
    if (line.contains("ask")) {
      const Query query = history.call(static_cast<int>(asks++)).query.value();
      for (const char* key : {"seed", "indices", "actions"})
        CHECK(io::to_json(space, query)[key] == line[key]);
    }
    if (!line.contains("tell")) continue;
    const Call& call = past.ended.at(tells++);
    io::Json told{{"tell", call.query.id}};
    told.update(io::to_json(call));
    CHECK(told == line);
  }
  CHECK(past.ended.size() == tells);
  CHECK(past.pending.size() == asks - tells);

  Options options = io::read_options(history.settings());
  options.budget = static_cast<int>(asks) + 2;
  const AnySimulator zeros = [&](const Query&) -> Outcome {
    return VectorXd::Zero(space.players());
  };
  CHECK(journaled_run(file, space, zeros, options).queries.size() == past.pending.size() + 2);
  CHECK(io::read_file(file.path).starts_with(text.substr(0, text.rfind('\n'))));
  CHECK(file.history().version() == io::journal_version);
}

TEST_CASE("journals of version 2 open whole, and their answers are checked anew") {
  const std::string name = GENERATE("checked", "crowd", "equilibria", "grown", "mid-check");
  CAPTURE(name);
  const std::string text = io::read_file(ARISE_TESTS_DIR "/fixtures/version-2/" + name + ".jsonl");
  const ScratchFile file;
  file.write(text);
  const io::History history = file.history();
  const ProfileSpace& space = history.game().space;
  std::size_t verdicts = 0;
  std::istringstream lines{text};
  for (std::string each; std::getline(lines, each);) {
    const io::Json line = io::Json::parse(each);
    verdicts += line.contains("verdict") ? 1 : 0;
    if (line.contains("tell"))
      CHECK(io::to_json(history.call(line["tell"]).row.reply.value())["utilities"] ==
            line["utilities"]);
  }
  REQUIRE(history.verdicts().size() == verdicts);
  for (const io::Json& each : history.verdicts()) CHECK(each["standing"] == "earlier release");

  Options options = io::read_options(history.settings());
  const NamedRule rule{history.settings()["rule"].get<std::string>()};
  Solver<NamedRule> earlier{space, options, rule};
  earlier.restore(history.past());
  CHECK_FALSE(earlier.result().loss_bound);
  const Posterior model = earlier.posterior();
  const AnySimulator as_before = [&](const Query& query) -> Outcome {
    VectorXd paid = 1e-3 * query.profile.stream(Random{query.seed}).normals(space.players());
    for (Index i = 0; i < paid.size(); ++i) paid[i] += model.mean(i, query.profile);
    return paid;
  };
  options.budget = options.target() ? 3000 : options.budget + 5;
  const Trace resumed = journaled_run(file, space, as_before, options, rule);
  CHECK(resumed.result.stop == (options.target() ? Stop::target_reached : Stop::budget_spent));
  CHECK(resumed.queries.size() >= 5);
  CHECK(io::read_file(file.path).starts_with(text));
}

TEST_CASE("a journal of version 3 keeps its verdicts, even if its state is of no use") {
  const std::string text = io::read_file(ARISE_TESTS_DIR "/fixtures/version-3/refuted.jsonl");
  const ScratchFile file;
  file.write(text);
  const io::History history = file.history();
  std::vector<std::string> standings;
  for (const io::Json& each : history.verdicts()) standings.push_back(each["standing"]);
  CHECK(standings == std::vector<std::string>{"overruled", "stands", "stands"});
  CHECK(history.imports().size() == 2);

  Past past = history.past();
  past.state.clear();
  Solver<NamedRule> solver{history.game().space, io::read_options(history.settings())};
  solver.restore(past);
  CHECK(solver.stop() == Stop::target_reached);
  const io::Json result = io::to_json(solver.space(), solver.result());
  for (const char* key : {"actions", "loss_bound", "check"})
    CHECK(result[key] == history.verdicts().back()[key]);
}

TEST_CASE("calls follow their actions into a changed game, and come back with them") {
  const ScratchFile file;
  const FormulaGame coarse = games::saddle({.points = 3, .noise = 0});
  const FormulaGame fine = games::saddle({.points = 5, .noise = 0});
  const FormulaGame ends = games::saddle({.points = 2, .noise = 0});
  CHECK(journaled_run(file, coarse, {.noise = 0}).queries.size() == 9);
  const Trace narrowed = journaled_run(file, ends, {.noise = 0});
  CHECK(narrowed.queries.empty());
  CHECK(narrowed.result.evaluations == 4);
  CHECK(file.history().verdicts().at(0)["standing"] == "earlier game");
  const Trace refined = journaled_run(file, fine, {.noise = 0});
  CHECK(refined.queries.size() == 16);
  CHECK(refined.result.profile == fine.space().profile({2, 2}));
  for (const Call& call : file.history().past().ended)
    CHECK(gap(call.outcome.value().utilities, fine.utilities(call.query.profile)) == 0);
}

TEST_CASE("a verdict goes with a call that it rested on, and only with such a call") {
  const FormulaGame game = games::saddle({.points = 5, .noise = 0.002});
  const Options options{.budget = 800, .epsilon = 0.02};
  const ScratchFile file;
  const Trace first = journaled_run(file, game, options);
  REQUIRE(first.result.stop == Stop::target_reached);
  io::Journal{file.path}.withdraw(0);
  const Trace second = journaled_run(file, game, options);
  CHECK(second.queries.empty());
  CHECK(second.result.stop == Stop::target_reached);
  CHECK(file.history().verdicts().size() == 1);

  io::Journal{file.path}.withdraw(first.result.evaluations - 1);
  CHECK(file.history().verdicts().at(0)["standing"] == "withdrawn");
  CHECK_FALSE(journaled_run(file, game, {.budget = 1, .epsilon = 0.02}).result.loss_bound);
  const Trace third = journaled_run(file, game, options);
  CHECK(third.result.stop == Stop::target_reached);
  CHECK(third.queries.size() >= 100);
  for (const Seed seed : third.seeds)
    CHECK(std::count(first.seeds.begin(), first.seeds.end(), seed) == 0);
}

TEST_CASE("a check's samples and bounds outlast a change of target") {
  const FormulaGame game = games::saddle({.points = 11, .noise = 0.05});
  const ScratchFile file;
  const Result cut = journaled_run(file, game, {.budget = 600, .epsilon = 0.02}).result;
  REQUIRE(cut.stop == Stop::budget_spent);
  const Options loose{.budget = 9000, .epsilon = 2 * cut.loss_bound.value()};
  const Trace loosened = journaled_run(file, game, loose);
  CHECK(loosened.result.stop == Stop::target_reached);
  CHECK(loosened.queries.size() < 100);

  const Result tightened = journaled_run(file, game, {.budget = 720, .epsilon = 0.001}).result;
  CHECK(tightened.stop == Stop::budget_spent);
  CHECK(tightened.loss_bound.value() <= loosened.result.loss_bound);
  const Trace back = journaled_run(file, game, loose);
  CHECK(back.result.stop == Stop::target_reached);
  CHECK(back.queries.empty());
}

TEST_CASE("an imported result counts once, and settles no check") {
  const FormulaGame game = games::saddle({.points = 5, .noise = 0.002});
  const Options options{.budget = 800, .epsilon = 0.02};
  const ScratchFile file;
  const Trace first = journaled_run(file, game, options);
  const io::GameDescription description = file.history().game();
  std::vector<io::CallRow> rows =
      io::read_calls(io::write_calls(description, file.history().calls()), description).rows;
  CHECK(io::Journal{file.path}.import_calls(rows).added == 0);

  const bool has_seeds = GENERATE(true, false);
  for (io::CallRow& row : rows) {
    row.id.reset();
    if (!has_seeds) row.seed.reset();
  }
  file.write("");
  CHECK(io::Journal{file.path, description}.import_calls({rows.begin(), rows.end() - 5}).added ==
        first.result.evaluations - 5);
  if (!has_seeds)
    CHECK_THROWS_WITH(io::Journal{file.path}.import_calls(rows), mentions("import 1"));
  io::Journal{file.path}.import_calls(rows, {.replace = !has_seeds});
  CHECK(std::ssize(file.history().past().ended) == first.result.evaluations);
  const Trace second = journaled_run(file, game, options);
  CHECK(second.result.stop == Stop::target_reached);
  CHECK(second.queries.size() >= 100);
  for (const Seed seed : second.seeds)
    CHECK(std::count(first.seeds.begin(), first.seeds.end(), seed) == 0);
}

}  // namespace testing
