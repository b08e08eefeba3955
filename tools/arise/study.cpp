#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <arise/io/calls_table.hpp>
#include <arise/io/journal.hpp>
#include <arise/io/payoff_forms.hpp>
#include <arise/io/result_tables.hpp>

#include "display.hpp"
#include "presentation.hpp"
#include "setup.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace arise;

/// The solver as the journal left it.
AnySolver restored(const io::History& history, const std::vector<io::Json>& verdicts) {
  AnySolver solver = solver_for_answer(history, verdicts);
  solver.restore(history.past());
  note_what_counts(history, solver);
  return solver;
}

int export_calls(const Request& request) {
  io::History history = open_journal(request, io::Journal::Access::salvage).history();
  fmt::print("{}", io::write_calls(history.game(), history.sound_calls()));
  for (const std::string& damage : history.damage)
    fmt::print(stderr, "arise: journal {}: {}\n", printable(request.journal), printable(damage));
  detail::require(history.damage.empty(),
                  "the journal is damaged. The table has every call whose lines are sound; import "
                  "it to a new journal");
  return exit_code::done;
}

void print_imports(const io::History& history) {
  int number = 0;
  for (const io::History::Import& each : history.imports()) {
    int counted = 0;
    for (int id = each.first; id < each.end; ++id)
      counted += history.entry(id).is_withdrawn ? 0 : 1;
    ++number;
    fmt::print("{}import {}: ids {} to {}, {} not withdrawn{}{}\n", number == 1 ? "\n" : "", number,
               each.first, each.end - 1, counted, each.name.empty() ? "" : ", from ",
               printable(each.name));
  }
}

/// A table of calls, or if it lacks their columns, of payoffs.
io::CallsTable read_table(const std::string& path, const io::GameDescription& game) {
  const std::string text = io::read_file(path);
  io::require_utf8(text);
  try {
    static_cast<void>(detail::CallsHeader{text, game});
  } catch (const InvalidInput&) {
    if (const std::optional<io::PayoffRows> rows = io::read_payoffs(text))
      return {io::to_calls(*rows, game), rows->ignored_columns};
  }
  return io::read_calls(text, game);
}

/// Says which verdicts have gained or lost their standing.
void note_standings(const std::vector<io::Json>& before, const std::vector<io::Json>& after) {
  for (std::size_t k = 0; k < before.size(); ++k) {
    if (before[k]["standing"] == after[k]["standing"]) continue;
    if (after[k]["reason"].is_null()) {
      fmt::print("verdict {} stands again\n", k + 1);
    } else {
      fmt::print("verdict {} no longer stands, as {}; solve or check again for a new one\n", k + 1,
                 printable(io::to_text(after[k]["reason"])));
    }
  }
}

}  // namespace

int status(const Request& request) {
  check_report_path(request);
  if (std::filesystem::is_directory(request.journal)) return sweep_status(request);
  detail::require(request.figures.empty(),
                  "--figures is for a sweep; arise analyse draws those of one journal");
  const io::Journal journal = open_journal(request, io::Journal::Access::read);
  const io::History& history = journal.history();
  const std::vector<io::Json> verdicts = history.verdicts();
  const AnySolver solver = restored(history, verdicts);
  present(request, history.game(), solver, read_search(history.settings()).rule, solver.result(),
          solver.pending(), verdicts);
  if (!request.json) print_imports(history);
  return exit_code::done;
}

int export_table(const Request& request) {
  if (request.table == "sweep") return export_sweep(request);
  if (request.table == "game" || request.table == "payoffs") return export_estimate(request);
  if (request.table == "calls") return export_calls(request);
  const io::Journal journal = open_journal(request, io::Journal::Access::read);
  const io::History& history = journal.history();
  const AnySolver solver = restored(history, history.verdicts());
  const Result result = solver.result();
  if (request.table == "equilibria") {
    detail::require(!result.equilibria.empty(),
                    "the journal lists no checked equilibrium; solve with --equilibria, a target "
                    "and enough budget");
    fmt::print("{}",
               io::write_equilibria(history.game(), result.equilibria, solver.options().minimise));
    return exit_code::done;
  }
  detail::require(!result.profile.empty(), "the journal has no result yet, and so no gains");
  fmt::print("{}", io::write_gains(history.game(), solver.gains(result.answer(solver.space()))));
  return exit_code::done;
}

int import_table(const Request& request) {
  const LoadedGame game = load_game(request);
  detail::require(game.rows || !request.table.empty(), "import needs a table after the game file");
  const std::string path = request.table.empty() ? request.game : request.table;
  const io::CallsTable table =
      io::at_place(path, [&] { return read_table(path, game.description); });
  const bool is_new = !std::filesystem::exists(request.journal);
  io::Journal journal{request.journal, game.description, game.fingerprint,
                      io::Journal::Access::edit};
  const bool is_changed = journal.history().has_new_actions();
  io::ImportOptions options{.append = request.appends,
                            .replace = !request.replaced.empty(),
                            .replaced = {request.replaced.begin(), request.replaced.end()},
                            .minimise = request.minimises,
                            .name = std::filesystem::path{path}.filename().string()};
  options.replaced.erase(0);
  const std::vector<io::Json> verdicts = journal.history().verdicts();
  io::Imported counts;
  try {
    counts = io::at_place(path, [&] { return journal.import_calls(table.rows, options); });
  } catch (const InvalidInput&) {
    if (is_new && journal.history().next_id() == 0) std::filesystem::remove(request.journal);
    throw;
  }
  const int next = journal.history().next_id();
  if (counts.added > 0 && is_changed)
    fmt::print("the journal's game is now that of {}\n", printable(request.game));
  fmt::print("imported {} calls{}\n", counts.added,
             counts.added > 0
                 ? fmt::format(", with ids {} to {}, as import {}", next - counts.added, next - 1,
                               journal.history().imports().size())
                 : "");
  for (const auto& [count, words] :
       {std::pair{counts.outside, "of them lie outside this game, and do not count"},
        {counts.repeats,
         "of them repeat a profile on a seed, and do not count; leave out the seeds if the calls "
         "were independent"},
        {static_cast<int>(counts.replaced.size()), "earlier calls are replaced, and so withdrawn"},
        {counts.told, "rows are the results of pending queries, which are now told"},
        {counts.already_there, "rows were in the journal already, by their seeds or ids"},
        {counts.withdrawn_before,
         "rows are calls that were withdrawn, and stay so; see withdraw --undo"},
        {counts.without_result, "rows were pending or withdrawn, and are left out"}}) {
    if (count > 0) fmt::print("{} {}\n", count, words);
  }
  if (!table.ignored_columns.empty())
    fmt::print("{}\n", printable(fmt::format("ignored columns: {}",
                                             fmt::join(table.ignored_columns, ", "))));
  note_standings(verdicts, journal.history().verdicts());
  return exit_code::done;
}

int withdraw(const Request& request) {
  // A game file only confirms that this is the right journal.
  static_cast<void>(open_journal(request, io::Journal::Access::read));
  io::Journal journal{request.journal, io::Journal::Access::edit};
  const std::vector<io::Json> before = journal.history().verdicts();
  const std::set<int> ids(request.ids.begin(), request.ids.end());
  request.undoes ? journal.undo_withdrawal(ids) : journal.withdraw(ids);
  fmt::print("{} {} {}\n", request.undoes ? "restored" : "withdrew",
             ids.size() == 1 ? "call" : "calls", fmt::join(ids, ", "));
  note_standings(before, journal.history().verdicts());
  return exit_code::done;
}

}  // namespace command
