#include <filesystem>

#include <fmt/format.h>

#include <arise/io/calls_table.hpp>
#include <arise/io/journal.hpp>
#include <arise/io/result_tables.hpp>

#include "display.hpp"
#include "presentation.hpp"
#include "setup.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace arise;

/// The last verdict, if the user asked for that check of the study's answer, and it still stands.
std::optional<io::Json> check_of_answer(const io::History& history) {
  const std::vector<io::Json> verdicts = history.verdicts();
  if (verdicts.empty() || !history.settings().contains("answer")) return std::nullopt;
  const io::Json& last = verdicts.back();
  const ProfileSpace& space = history.game().space;
  const bool is_wanted = last["standing"] == "stands" &&
                         io::member(io::member(last, "check"), "requested") == true &&
                         read_answer(space, last) == kept_answer(space, history.settings());
  return is_wanted ? std::optional<io::Json>{std::in_place, last} : std::nullopt;
}

/// The solver as the journal left it.
examples::Engine restored(const io::History& history) {
  const ProfileSpace& space = history.game().space;
  const std::optional<io::Json> verdict = check_of_answer(history);
  io::Json settings = history.settings();
  if (verdict) settings.update(io::member(*verdict, "terms"));
  examples::Engine engine = read_search(settings).engine(space);
  if (verdict)
    start_check(engine, read_answer(space, *verdict),
                io::member((*verdict)["check"], "kind") == "verification", 0);
  engine.restore(history.past());
  note_what_counts(history, engine);
  return engine;
}

}  // namespace

int status(const Request& request) {
  check_report_path(request);
  const io::Journal journal = open_journal(request, io::Journal::Access::read);
  const io::History& history = journal.history();
  const examples::Engine engine = restored(history);
  present(request, history.game(), engine, read_search(history.settings()).rule, engine.result(),
          engine.pending(), history.verdicts());
  return exit_code::done;
}

int export_table(const Request& request) {
  const io::Journal journal = open_journal(request, io::Journal::Access::read);
  const io::History& history = journal.history();
  if (request.table == "calls") {
    fmt::print("{}", io::write_calls(history.game(), history.calls()));
    return exit_code::done;
  }
  const examples::Engine engine = restored(history);
  const Result result = engine.result();
  if (request.table == "equilibria") {
    detail::require(!result.equilibria.empty(),
                    "the journal lists no checked equilibrium; solve with --equilibria, a target "
                    "and enough budget");
    fmt::print("{}", io::write_equilibria(history.game(), result.equilibria));
    return exit_code::done;
  }
  detail::require(!result.profile.empty(), "the journal has no result yet, and so no gains");
  fmt::print("{}", io::write_gains(history.game(), engine.gains(result.answer(engine.space()))));
  return exit_code::done;
}

int import_table(const Request& request) {
  const LoadedGame game = load_game(request);
  const io::CallsTable table = io::at_place(request.table, [&] {
    const std::string text = io::read_file(request.table);
    io::require_utf8(text);
    return io::read_calls(text, game.description);
  });
  const bool is_new = !std::filesystem::exists(request.journal);
  io::Journal journal{request.journal, game.description, game.fingerprint,
                      io::Journal::Access::edit};
  const bool is_changed = journal.history().has_new_actions();
  io::Imported counts;
  try {
    counts = io::at_place(request.table, [&] { return journal.import_calls(table.rows); });
  } catch (const InvalidInput&) {
    if (is_new && journal.history().next_id() == 0) std::filesystem::remove(request.journal);
    throw;
  }
  const int next = journal.history().next_id();
  if (counts.added > 0 && is_changed)
    fmt::print("the journal's game is now that of {}\n", printable(request.game));
  fmt::print(
      "imported {} calls{}\n", counts.added,
      counts.added > 0 ? fmt::format(", with ids {} to {}", next - counts.added, next - 1) : "");
  for (const auto& [count, words] :
       {std::pair{counts.outside, "of them lie outside this game, and do not count"},
        {counts.repeats,
         "of them repeat a profile on a seed, and do not count; leave out the seeds if the calls "
         "were independent"},
        {counts.already_there, "rows were in the journal already"},
        {counts.without_result, "rows were pending or withdrawn, and are left out"}}) {
    if (count > 0) fmt::print("{} {}\n", count, words);
  }
  if (!table.ignored_columns.empty())
    fmt::print("{}\n", printable(fmt::format("ignored columns: {}",
                                             fmt::join(table.ignored_columns, ", "))));
  return exit_code::done;
}

int withdraw(const Request& request) {
  io::Journal journal = open_journal(request, io::Journal::Access::edit);
  const std::vector<io::Json> before = journal.history().verdicts();
  journal.withdraw(std::set<int>(request.ids.begin(), request.ids.end()));
  fmt::print("withdrew {} {}\n", request.ids.size() == 1 ? "call" : "calls",
             fmt::join(request.ids, ", "));
  if (before != journal.history().verdicts())
    fmt::print(
        "a verdict rested on that, and is withdrawn too; solve or check again for a new one\n");
  return exit_code::done;
}

}  // namespace command
