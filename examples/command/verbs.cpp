#include "command/verbs.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>

#include <fmt/core.h>

#include <arise/games/payoff_table.hpp>
#include <arise/io/journaled.hpp>

#include "command/display.hpp"
#include "command/report.hpp"
#include "command/setup.hpp"
#include "command/simulators.hpp"
#include "support/engine.hpp"

namespace command {
namespace {

using namespace arise;
using examples::Engine;

/// Jobs of a queue may well ask or tell at the same moment.
constexpr std::chrono::seconds lock_patience{5};

std::atomic<bool> interrupt_received = false;

/// Simulators are out of the terminal's reach, so every signal must end the run in good order.
void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = [](int /*signal*/) { interrupt_received = true; };
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

/// A report must not replace the run's other files, nor turn out to be unwritable after the run.
void check_report_path(const Request& request) {
  if (request.report.empty()) return;
  const std::filesystem::path path =
      std::filesystem::weakly_canonical(std::filesystem::absolute(request.report));
  std::vector<std::string> others = request.simulator;
  others.insert(others.end(), {request.game, request.journal});
  for (const std::string& other : others) {
    detail::require(other.empty() ||
                        path != std::filesystem::weakly_canonical(std::filesystem::absolute(other)),
                    "--report would overwrite ", other);
  }
  detail::require(
      !std::filesystem::is_directory(path) && access(path.parent_path().c_str(), W_OK) == 0,
      "--report: cannot write ", request.report);
}

Observer observer_for(Report& report, const Request& request) {
  return [&report, wanted = !request.report.empty()](const Progress& progress) {
    if (wanted) report.observe(progress);
    return Next::proceed;
  };
}

void present(const Request& request, const LoadedGame& game, const Engine& engine,
             const Result& result, const Report& report, const std::vector<Query>& pending) {
  const ProfileSpace& space = game.description.space;
  if (request.json) {
    io::Json out = io::to_json(space, result);
    out["pending"] = io::Json::array();
    for (const Query& query : pending) out["pending"].push_back(io::to_json(space, query));
    fmt::print("{}\n", io::one_line(out));
  } else {
    print_summary(game.description, result, engine.options());
    if (!pending.empty()) fmt::print("\npending queries:\n");
    for (const Query& query : pending) fmt::print("{}\n", io::one_line(io::to_json(space, query)));
  }
  if (!request.report.empty()) examples::write_file(request.report, report.page(engine, result));
}

/// Turns the run to an audit or a verification.
void start_check(const Request& request, const MixedProfile& x, Engine& engine,
                 const io::Json& settings) {
  const ProfileSpace& space = engine.space();
  double deviations = 0;
  for (Index i = 0; i < space.players(); ++i)
    deviations += space.actions(i).is_finite() ? space.actions(i).count() : 300;
  for (Index i = 0; i < space.players(); ++i)
    deviations *= static_cast<double>(x.support(i).size());
  const bool proof = request.verb == "verify";
  const int calls = request.calls.value_or(
      static_cast<int>(std::min((proof ? 100 : 10) * (deviations + 20), 1e9)));
  if (!proof) {
    engine.audit(x, calls);
    return;
  }
  io::Json with_proof = settings;
  with_proof.update(request.settings);
  with_proof["verify"] = true;
  const Options options = io::read_options(with_proof);
  if (!options.epsilon) throw InvalidInput{"verify needs --epsilon"};
  engine.verify(x, *options.epsilon, calls, *options.verify);
}

std::function<Outcome(const Query&)> table_simulator(const LoadedGame& game,
                                                     const Options& options) {
  if (!game.table) throw InvalidInput{"there is no simulator; put its command after \"--\""};
  return [table = games::payoff_table(game.description.space, *game.table,
                                      options.noise.value_or(0))](const Query& query) -> Outcome {
    if (interrupt_received) throw Cancelled{};
    Random random{query.seed};
    return table.simulate(query.profile, random);
  };
}

void require_no_simulator(const Request& request) {
  detail::require(request.simulator.empty(), request.verb,
                  " runs no simulator; remove what follows \"--\"");
}

io::History existing_history(const Request& request, const LoadedGame& game) {
  require_no_simulator(request);
  io::History history = io::read_history(request.journal);
  io::at_place("journal " + request.journal,
               [&] { history.require_game(game.description, game.fingerprint); });
  return history;
}

/// Every journal's ids start at 0, so an answer that repeats its query must repeat the right one.
void require_same_query(const io::History& history, Index id, const io::Json& answer) {
  for (const Query& query : history.pending()) {
    const io::Json asked = io::to_json(history.game().space, query);
    for (const char* key : {"seed", "indices"}) {
      detail::require(query.id != id || !answer.contains(key) || answer[key] == asked[key],
                      "its \"", key, "\" differs from that of query ", id);
    }
  }
}

}  // namespace

int simulate(const Request& request) {
  const LoadedGame game = load_game(request);
  const ProfileSpace& space = game.description.space;
  check_report_path(request);
  const bool checking = request.verb != "solve";
  std::optional<MixedProfile> candidate = parse_candidate(space, request);
  Display display{space};

  const bool journaled = !request.journal.empty();
  const bool resumed = journaled && std::filesystem::exists(request.journal);
  std::optional<io::Journal> journal;
  if (resumed) journal.emplace(request.journal, game.description, game.fingerprint);
  const Search search =
      settle_search(request, game, resumed ? journal->history().settings() : io::Json::object());
  // A check's options are its own, and leave the search's as they were.
  const io::Json kept_settings =
      checking && resumed ? settings_with_answer(game, journal->history()) : search.settings();
  if (!candidate) candidate = kept_answer(space, kept_settings);
  detail::require(!checking || candidate, request.verb,
                  " needs --profile, --strategies or a --journal that holds an answer");
  Engine engine{space, search.options, NamedRule{search.rule}};
  std::optional<Simulators> processes;
  std::function<Outcome(const Query&)> simulator;
  if (request.simulator.empty()) {
    simulator = table_simulator(game, search.options);
  } else {
    processes.emplace(
        space, Simulators::Settings{request.simulator, request.timeout, request.show_errors,
                                    interrupt_received,
                                    [&](const std::string& message) { display.note(message); },
                                    request.start_timeout});
    simulator = std::ref(*processes);
  }
  if (journaled && !resumed) journal.emplace(request.journal, game.description, game.fingerprint);

  Report report{game.description};
  const Observer for_report = observer_for(report, request);
  std::optional<io::Journaled<Engine>> kept;
  if (journal) kept.emplace(engine, *journal, kept_settings, for_report);
  if (checking && candidate) start_check(request, *candidate, engine, search.settings());
  engine.observe([&](const Progress& progress) {
    display.update(progress, engine.options().budget);
    return for_report(progress);
  });

  catch_interrupts();
  const Result result = kept ? run(*kept, simulator) : run(engine, simulator);
  processes.reset();
  display.clear_line();

  present(request, game, engine, result, report, {});
  if (result.stop == Stop::interrupted) return exit_code::interrupted;
  if (result.stop != Stop::simulator_failed) return exit_code::done;
  display.note(fmt::format("the simulator keeps failing: {}{}", result.last_error,
                           result.evaluations >= engine.options().budget
                               ? ". The budget is spent too; raise it to go on"
                               : ""));
  return exit_code::failed_run;
}

int ask(const Request& request) {
  require_no_simulator(request);
  const LoadedGame game = load_game(request);
  if (!std::filesystem::exists(request.journal)) {  // a refused first ask leaves no file
    const Search first = settle_search(request, game, io::Json::object());
    const Engine trial{game.description.space, first.options, NamedRule{first.rule}};
  }
  io::Journal journal{request.journal, game.description, game.fingerprint, lock_patience};
  const Search search = settle_search(request, game, journal.history().settings());
  Engine engine{game.description.space, search.options, NamedRule{search.rule}};
  io::Journaled kept{engine, journal, search.settings(), {}};
  for (int k = 0; k < request.count; ++k) {
    const std::optional<Query> query = kept.ask();
    if (!query) {
      const Stop stop = engine.stop();
      fmt::print(stderr, "arise: no more queries: {}\n",
                 stop == Stop::running ? "tell the pending ones first" : name(stop));
      break;
    }
    fmt::print("{}\n", io::one_line(io::to_json(engine.space(), *query)));
  }
  return exit_code::done;
}

int tell(const Request& request) {
  require_no_simulator(request);
  // The journal is opened for each answer: at the end of a pipeline, it may not exist before the
  // first.
  const auto record = [&](const io::Json& answer) {
    detail::require(std::filesystem::exists(request.journal), "there is no journal ",
                    request.journal);
    const LoadedGame game = load_game(request);
    const io::Reply reply = io::read_reply(answer, game.description.space.players());
    io::Journal journal{request.journal, game.description, game.fingerprint, lock_patience};
    const Index id = io::to_integer(io::member(answer, "id"));
    require_same_query(journal.history(), id, answer);
    journal.tell(id, reply);
  };
  if (request.id) {
    detail::require(request.error || !request.utilities.empty(),
                    "--id needs --utilities or --error");
    detail::require(std::all_of(request.variances.begin(), request.variances.end(),
                                [](double v) { return v >= 0; }),
                    "--variances must not be negative");
    record(request.error ? io::Json{{"id", *request.id}, {"error", *request.error}}
                         : io::Json{{"id", *request.id},
                                    {"utilities", request.utilities},
                                    {"variances", request.variances}});
    return exit_code::done;
  }
  // A bad line must not cost the good ones after it.
  int code = exit_code::done;
  std::string line;
  for (int number = 1; std::getline(std::cin, line); ++number) {
    try {
      detail::require(line.size() <= io::max_line_bytes, "it is over the limit of ",
                      io::max_line_bytes, " bytes");
      if (line.find_first_not_of(" \t\r") != std::string::npos)
        record(io::parse_json(io::without_bare_constants(line)));
    } catch (const InvalidInput& error) {
      fmt::print(stderr, "arise: line {} is not recorded: {}. It was: {}\n", number,
                 printable(error.what()), printable(line.substr(0, 2000)));
      code = exit_code::bad_input;
    }
  }
  return code;
}

int status(const Request& request) {
  const LoadedGame game = load_game(request);
  check_report_path(request);
  const io::History history = existing_history(request, game);
  const Search search = settle_search(request, game, history.settings());
  Engine engine{game.description.space, search.options, NamedRule{search.rule}};
  Report report{game.description};
  io::replay(history, engine, observer_for(report, request));
  present(request, game, engine, engine.result(), report, history.pending());
  return exit_code::done;
}

}  // namespace command
