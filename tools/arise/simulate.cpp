#include <csignal>
#include <filesystem>

#include <fmt/format.h>

#include <arise/engine/costs.hpp>
#include <arise/games/payoff_table.hpp>
#include <arise/io/journaled.hpp>
#include <arise/study/measure.hpp>

#include "display.hpp"
#include "interrupts.hpp"
#include "presentation.hpp"
#include "setup.hpp"
#include "simulators.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace arise;

/// The default budget of a check: enough for every deviation to be sampled many times.
int usual_calls(const ProfileSpace& space, const MixedProfile& x, Options options, bool verifies) {
  constexpr double continuous_actions = 300;
  constexpr double overhead = 20;
  double deviations = 0;
  for (Index i = 0; i < space.players(); ++i)
    deviations += space.actions(i).is_finite() ? space.actions(i).count() : continuous_actions;
  // A crowd's check draws its situations, and each call samples many deviations.
  for (Index i = 0; i < space.players() && !detail::is_crowd(space); ++i)
    deviations *= static_cast<double>(x.support(i).size());
  constexpr double crowd = 500;
  if (detail::is_crowd(space)) deviations = crowd;

  if (verifies) options.verify = Verification{};
  return std::max(static_cast<int>(std::min((verifies ? 100 : 10) * (deviations + overhead), 1e9)),
                  detail::usual_budget(space, options, true));
}

std::function<Outcome(const Query&)> table_simulator(const LoadedGame& game,
                                                     const Options& options) {
  if (!game.table) throw InvalidInput{"there is no simulator; put its command after \"--\""};
  return [table = games::payoff_table(game.description.space, *game.table,
                                      options.noise.value_or(0))](const Query& query) -> Outcome {
    if (Interrupts::received) throw Cancelled{};
    Random random{query.seed};
    return table.simulate(query.profile, random);
  };
}

/// A known table needs no search: all its entries go in at once.
void load_table(const LoadedGame& game, AnySolver& solver, std::optional<io::Journal>& journal) {
  const Grid grid{solver.space()};
  Past whole{.next_id = static_cast<int>(grid.size())};
  std::vector<io::CallRow> rows;
  for (int k = 0; k < grid.size(); ++k) {
    const Outcome outcome{game.table->row(k).transpose()};
    if (journal) {
      rows.push_back({.seed = 0,
                      .actions = io::to_json(grid.space(), grid.profile(k))["actions"],
                      .reply = Reply::of(outcome)});
    } else {
      whole.ended.push_back({Reply::of(outcome), {k, grid.profile(k)}});
    }
  }
  journal ? static_cast<void>(journal->import_calls(rows, {.append = true}))
          : solver.restore(std::move(whole));
}

/// Opens the request's journal, if that exists already.
bool reopen(std::optional<io::Journal>& journal, const Request& request, const LoadedGame& game) {
  if (!std::filesystem::exists(request.journal)) return false;
  journal.emplace(request.journal, game.description, game.fingerprint);
  if (!request.simulator.empty()) journal->set_simulator(request.simulator, request.same_payoffs);
  return true;
}

int exit_code_of(const Result& result, const Options& options, Display& display) {
  if (result.stop == Stop::interrupted) return exit_code::interrupted;
  if (result.stop != Stop::simulator_failed) return exit_code::done;
  display.note(fmt::format(
      "the simulator keeps failing: {}{}", result.last_error,
      result.evaluations >= options.budget ? ". The budget is spent too; raise it to go on" : ""));
  return exit_code::failed_run;
}

}  // namespace

int simulate(const Request& request) {
  const LoadedGame game = load_game(request);
  const ProfileSpace& space = game.description.space;
  check_report_path(request);
  const bool checking = request.verb != "solve";
  std::optional<MixedProfile> candidate = parse_candidate(space, request);
  Display display{game.description};

  const bool journaled = !request.journal.empty();
  std::optional<io::Journal> journal;
  const bool resumed = journaled && reopen(journal, request, game);
  const Search search =
      settle_search(request, game, resumed ? journal->history().settings() : io::Json::object());
  const io::Json kept_settings =
      checking && resumed ? settings_with_answer(request, journal->history()) : search.settings();
  if (!candidate) candidate = kept_answer(space, kept_settings);
  detail::require(!checking || candidate, request.verb,
                  " needs --profile, --strategies or a --journal that holds an answer");
  AnySolver solver = search.solver(space);
  if (const bool verifies = request.verb == "verify"; checking)
    start_check(solver, *candidate, verifies,
                request.calls.value_or(usual_calls(space, *candidate, search.options, verifies)));

  std::optional<Simulators> processes;
  std::function<Outcome(const Query&)> simulator;
  if (request.simulator.empty()) {
    simulator = table_simulator(game, search.options);
  } else {
    processes.emplace(space, simulator_settings(request, display));
    simulator = std::ref(*processes);
  }
  if (journaled && !resumed) journal.emplace(request.journal, game.description, game.fingerprint);
  if (journaled && !resumed && processes) journal->set_simulator(request.simulator, true);
  if (search.reads_whole_table) load_table(game, solver, journal);

  std::optional<io::Journaled<AnySolver>> kept;
  if (journal) kept.emplace(solver, *journal, kept_settings);
  if (resumed) note_kept_options(request, search);
  if (resumed) note_what_counts(journal->history(), solver);
  if (!checking) note_default_budget(search, solver);
  solver.observe([&](const Progress& progress) {
    display.update(progress, solver.options());
    return Next::proceed;
  });

  const Options options = solver.options();
  std::optional<Interrupts> interrupts{
      std::in_place, [&] {
        // The solver is deep in one long step. Every finished call is in the journal already.
        Result last = display.last_look();
        last.stop = Stop::interrupted;
        display.note("stopped in the middle of a step; the answer is the last that was worked out");
        print_result(request, game.description, last, options);
        if (processes) processes->stop_idle();
      }};
  const Result result = kept ? run(*kept, simulator) : run(solver, simulator);
  interrupts.reset();
  const std::optional<std::string> obstacle = processes ? processes->obstacle() : std::nullopt;
  processes.reset();
  display.clear_line();

  present(request, game.description, solver, search.rule, result, {},
          journal ? journal->history().verdicts() : std::vector<io::Json>{});
  if (obstacle) throw std::runtime_error{*obstacle};
  return exit_code_of(result, solver.options(), display);
}

int measure(const Request& request) {
  const LoadedGame game = load_game(request);
  const ProfileSpace& space = game.description.space;
  check_report_path(request);
  Display display{game.description};
  std::optional<io::Journal> journal;
  detail::require(!std::filesystem::is_directory(request.journal), request.journal,
                  " is a folder; to measure one value of a sweep, name its journal in there");
  detail::require(reopen(journal, request, game), "there is no journal ", request.journal);
  const io::History& history = journal->history();
  const io::Json settings = history.settings();
  AnySolver solver = solver_for_answer(history, history.verdicts(), request.jobs);
  io::Journaled kept{solver, *journal, settings};
  Result result = solver.result();
  detail::require(!result.profile.empty(), "the journal has no answer to measure yet");
  const MixedProfile x = result.answer(space);

  std::optional<Simulators> processes;
  if (!request.simulator.empty()) processes.emplace(space, simulator_settings(request, display));
  const std::function<Outcome(const Query&)> simulator =
      processes ? std::ref(*processes) : table_simulator(game, solver.options());
  const int calls = request.calls.value_or(detail::usual_samples);
  solver.observe([&](const Progress& progress) {
    display.count(progress, progress.evaluations - result.evaluations, calls, "measuring");
    return Next::proceed;
  });
  std::optional<Interrupts> interrupts{std::in_place, [&] {
                                         if (processes) processes->stop_idle();
                                       }};
  const Stop ending = arise::measure(kept, simulator, x, calls).stop;
  interrupts.reset();
  const std::optional<std::string> obstacle = processes ? processes->obstacle() : std::nullopt;
  processes.reset();
  display.clear_line();

  // With no check behind it, the answer may have moved with the new calls.
  result = solver.result();
  if (result.answer(space) != x) {
    solver.audit(x, 0);
    result = solver.result();
  }
  if (ending != Stop::running) result.stop = ending;
  present(request, game.description, solver, read_search(settings).rule, result, {},
          history.verdicts());
  if (obstacle) throw std::runtime_error{*obstacle};
  return exit_code_of(result, {.budget = std::numeric_limits<int>::max()}, display);
}

}  // namespace command
