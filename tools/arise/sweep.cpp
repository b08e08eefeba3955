#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <arise/io/csv.hpp>
#include <arise/io/journaled.hpp>
#include <arise/study/sweep.hpp>

#include "common/wording.hpp"
#include "display.hpp"
#include "interrupts.hpp"
#include "presentation.hpp"
#include "setup.hpp"
#include "simulators.hpp"
#include "sweep_views.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace arise;
namespace fs = std::filesystem;

/// A parameter, with the journal of each of its values.
struct Folder {
  std::string parameter;
  std::map<double, fs::path> journals;
};

std::optional<double> number_in(const std::string& word) {
  const io::Json value =
      io::Json::parse(detail::json_spelling(detail::folded(word), '.').value_or(""), nullptr,
                      /*allow_exceptions=*/false);
  return value.is_number() ? std::optional{value.get<double>() + 0.0} : std::nullopt;
}

/// Its journals are named such as cap=60.jsonl.
Folder read_folder(const fs::path& path) {
  Folder folder;
  if (!fs::exists(path)) return folder;
  detail::require(fs::is_directory(path), "a sweep keeps its journals in a folder, and ",
                  path.string(), " is a file");
  for (const fs::directory_entry& entry : fs::directory_iterator{path}) {
    const std::string stem = entry.path().stem().string();
    const std::size_t split = stem.find('=');
    const std::optional<double> value = number_in(stem.substr(split + 1));
    if (entry.path().extension() != ".jsonl" || split == std::string::npos || !value) continue;
    detail::require(folder.parameter.empty() || folder.parameter == stem.substr(0, split),
                    path.string(), " has journals of more than one parameter");
    folder.parameter = stem.substr(0, split);
    detail::require(folder.journals.emplace(*value, entry.path()).second, path.string(),
                    " has two journals for ", stem);
  }
  return folder;
}

/// From such as cap=60,80,100.
std::pair<std::string, std::vector<double>> parse_values(const std::string& over) {
  const std::size_t split = over.find('=');
  const std::string name = over.substr(0, split);
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  detail::require(
      split != std::string::npos && !name.empty() && name.size() <= 100 &&
          std::all_of(name.begin(), name.end(), is_plain),
      "--over is ", io::excerpt(over),
      "; it needs a name of letters, digits, _, - or ., and its values, as in cap=60,80,100");
  std::vector<double> values;
  for (std::size_t from = split + 1; from <= over.size();) {
    const std::string word = over.substr(from, over.find(',', from) - from);
    const std::optional<double> value = number_in(word);
    detail::require(value.has_value(), "--over: ", io::excerpt(word),
                    " is not a number; write one such as 80 or 0.5");
    values.push_back(*value);
    from += word.size() + 1;
  }
  return {name, values};
}

/// What a sweep's journals have kept, less what belongs to one value alone.
io::Json kept_settings(const Folder& folder) {
  for (const auto& [value, path] : folder.journals) {
    if (fs::is_empty(path)) continue;
    io::Json settings = io::Journal{path, io::Journal::Access::read}.history().settings();
    for (const char* key : {"budget", "answer", "parameters", "equilibria", "rank_by"})
      settings.erase(key);
    if (!settings.empty()) return settings;
  }
  return io::Json::object();
}

struct StoredSweep {
  io::GameDescription game;
  Options options;
  std::vector<SweepPoint> points;
};

StoredSweep read_sweep(const std::string& path) {
  std::optional<io::GameDescription> game;
  std::deque<AnySolver> solvers;
  for (const auto& [value, file] : read_folder(path).journals) {
    const io::Journal journal{file, io::Journal::Access::read};
    const io::History& history = journal.history();
    if (history.settings().empty()) continue;
    if (!game) game = history.game();
    AnySolver& solver =
        solvers.emplace_back(read_search(history.settings()).solver(history.game().space));
    const Options& first = solvers[0].options();
    detail::require(io::to_json(history.game()) == io::to_json(*game) &&
                        solver.options().target() && solver.options().target() == first.target() &&
                        solver.options().minimise == first.minimise &&
                        solver.options().parameters.size() == 1,
                    file.string(),
                    " has another game, target or direction than its sweep; run the sweep again");
    solver.restore(history.past());
  }
  detail::require(game.has_value(), path, " holds no sweep");
  return {*game, solvers[0].options(), sweep_points(solvers)};
}

}  // namespace

int sweep(const Request& request) {
  const LoadedGame game = load_game(request);
  const ProfileSpace& space = game.description.space;
  check_report_path(request);
  detail::require(!request.simulator.empty(),
                  "there is no simulator; put its command after \"--\"");
  const auto [parameter, values] = parse_values(request.over);
  Folder folder = read_folder(request.journal);
  detail::require(folder.parameter.empty() || folder.parameter == parameter, request.journal,
                  " holds a sweep over ", folder.parameter, "; give this one a folder of its own");
  Search search = settle_search(request, game, kept_settings(folder));
  io::at_place("--over", [&, &given = values] { require_sweepable(given, search.options); });
  if (!std::is_sorted(values.begin(), values.end()))
    fmt::print(stderr, "arise: a sweep takes its values in increasing order\n");
  for (const auto& [value, path] : folder.journals) {
    if (std::count(values.begin(), values.end(), value) == 0)
      fmt::print(stderr, "arise: the sweep also has {}; move that file to leave it out\n",
                 printable(path.string()));
  }
  for (const double value : values)
    folder.journals.try_emplace(
        value, fs::path{request.journal} / (parameter + '=' + io::csv_number(value) + ".jsonl"));
  detail::require<TooLarge>(folder.journals.size() <= max_sweep_values,
                            "the sweep would have over the limit of ", max_sweep_values, " values");
  const int budget = sweep_budget(space, search.options, folder.journals.size());
  if (search.options.budget == Options::automatic)
    fmt::print(
        stderr,
        "arise: the budget is {} calls for the whole sweep, by default; --budget sets another\n",
        tools::whole(budget));
  static_cast<void>(search.solver(space));  // a refused game leaves no folder

  Display display{game.description};
  std::optional<Simulators> processes{std::in_place, space, simulator_settings(request, display)};
  fs::create_directories(request.journal);
  std::deque<io::Journal> journals;
  for (const auto& [value, path] : folder.journals)
    journals.emplace_back(path, game.description, game.fingerprint)
        .set_simulator(request.simulator, request.same_payoffs);
  std::deque<AnySolver> solvers;
  std::deque<io::Journaled<AnySolver>> studies;
  int calls = 0;
  for (const auto& [value, path] : folder.journals) {
    io::Journal& journal = journals[solvers.size()];
    search.options.parameters = {{parameter, value}};
    // Until its turn comes, a value keeps the share that it had.
    search.options.budget = std::max(1, io::read_options(journal.history().settings()).budget);
    AnySolver& solver = solvers.emplace_back(search.solver(space));
    studies.emplace_back(solver, journal, search.settings());
    calls += static_cast<int>(solver.calls().size());
    solver.observe([&, stage = path.stem().string()](const Progress& progress) {
      display.count(progress, ++calls, budget, stage);
      return Next::proceed;
    });
  }

  std::optional<Interrupts> interrupts{
      std::in_place, [&] {
        display.note("stopped in the middle of a step; every finished call is in the journals");
        processes->stop_idle();
      }};
  const bool is_whole = run_sweep(studies, *processes, budget);
  interrupts.reset();
  const std::optional<std::string> obstacle = processes->obstacle();
  processes.reset();
  display.clear_line();
  const std::vector<SweepPoint> points = sweep_points(solvers);
  present_sweep(request, game.description, points, search.options);
  if (obstacle) throw std::runtime_error{*obstacle};
  if (!is_whole) return exit_code::interrupted;
  for (const SweepPoint& point : points) {
    if (point.result.stop == Stop::simulator_failed)
      throw std::runtime_error{fmt::format("the simulator keeps failing at {} = {}: {}", parameter,
                                           point.parameters.at(parameter),
                                           point.result.last_error)};
  }
  return exit_code::done;
}

int sweep_status(const Request& request) {
  const StoredSweep stored = read_sweep(request.journal);
  present_sweep(request, stored.game, stored.points, stored.options);
  return exit_code::done;
}

int export_sweep(const Request& request) {
  const StoredSweep stored = read_sweep(request.journal);
  fmt::print("{}", sweep_csv(stored.game, stored.points, stored.options));
  return exit_code::done;
}

}  // namespace command
