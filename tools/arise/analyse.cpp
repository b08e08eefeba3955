#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <arise/io/study_tables.hpp>
#include <arise/study/analysis.hpp>

#include "analysis_views.hpp"
#include "common/wording.hpp"
#include "display.hpp"
#include "game_figures.hpp"
#include "outcomes.hpp"
#include "presentation.hpp"
#include "setup.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace arise;

struct Estimate {
  io::GameDescription game;
  Options options;
  EstimatedGame estimate;
};

Estimate estimate_from(const io::History& history) {
  require_mixable(history.game().space);
  AnySolver solver = read_search(history.settings()).solver(history.game().space);
  solver.restore(history.past());
  note_what_counts(history, solver);
  return {history.game(), solver.options(), EstimatedGame::of(solver)};
}

bool is_journal(const std::string& path) {
  std::string start(64, '\0');
  std::ifstream{path, std::ios::binary}.read(start.data(), std::ssize(start));
  return start.find("\"arise-journal\"") != std::string::npos;
}

Estimate read_estimate(const Request& request) {
  detail::require(request.game.empty() != request.journal.empty(),
                  "analyse needs either a file or --journal");
  if (request.game.empty() ||
      (std::filesystem::is_regular_file(request.game) && is_journal(request.game))) {
    const std::string path = request.game.empty() ? request.journal : request.game;
    detail::require(std::filesystem::exists(path), "there is no journal ", path);
    detail::require(!request.minimises,
                    "a journal knows whether its values are costs; leave out --minimise");
    return estimate_from(io::Journal{path, io::Journal::Access::read}.history());
  }
  const LoadedGame game = load_game(request);
  return io::at_place(request.game, [&]() -> Estimate {
    const bool minimise = request.minimises || (game.rows && game.rows->has_costs);
    if (game.table)
      return {game.description,
              {.minimise = minimise},
              {game.description.space, *game.table, minimise}};
    detail::require(game.rows.has_value(),
                    "it has no payoffs; give a journal, a .nfg file or a table");
    for (const std::string& heading : game.rows->ignored_columns)
      fmt::print(stderr, "arise: ignored the column {}\n", printable(io::excerpt(heading)));
    return {game.description,
            {.minimise = minimise},
            EstimatedGame{io::to_table(*game.rows), minimise}};
  });
}

/// Role by role, the greatest gain first. The actions of an equilibrium tie, and go by their use.
std::vector<Gain> ranked(std::vector<Gain> gains) {
  double scale = 1e-300;
  for (const Gain& gain : gains) scale = std::max(scale, std::abs(gain.gain));
  const auto key = [&](const Gain& each) {
    return std::tuple{each.player, -std::round(1e7 * each.gain / std::max(scale, 1e-6)),
                      -each.probability};
  };
  detail::sort_stably(gains, [&](const Gain& a, const Gain& b) { return key(a) < key(b); });
  return gains;
}

/// The three strategies that the user named, from the first role that has them all.
Triangle named_triangle(const ProfileSpace& space, const std::vector<std::string>& names) {
  detail::require(names.size() == 3, "--simplex needs three strategies, as in rock,paper,scissors");
  std::string missing;
  for (Index i = 0; i < space.players(); ++i) {
    std::vector<Index> actions;
    for (const std::string& name : names) {
      Index a = 0;
      while (a < space.actions(i).size() && tools::describe(space.actions(i), a) != name) ++a;
      detail::require(std::count(actions.begin(), actions.end(), a) == 0, "--simplex names ",
                      io::excerpt(name), " twice");
      if (a < space.actions(i).size()) actions.push_back(a);
      if (a == space.actions(i).size() && i == 0) missing = name;
    }
    if (actions.size() < 3) continue;
    detail::require(
        detail::members_of_role(space, i).size() > 1,
        "--simplex shows how a population changes, and needs several players of one role");
    return {i, {actions[0], actions[1], actions[2]}};
  }
  throw InvalidInput{"--simplex: there is no strategy " + io::excerpt(missing)};
}

/// The three that the equilibria play most, weighed by their basins, in the first role of several
/// players.
std::optional<Triangle> usual_triangle(const ProfileSpace& space, const Analysed& found) {
  for (Index i = 0; i < space.players() && !found.ranking.empty(); ++i) {
    if (space.actions(i).size() < 3 || detail::members_of_role(space, i).size() < 2) continue;
    Eigen::ArrayXd use = Eigen::ArrayXd::Zero(space.actions(i).size());
    for (const EstimatedEquilibrium& each : found.analysis.equilibria)
      use += (each.basin + 1e-3) * each.strategies[i].array();
    double tie_break = 1e-9;
    for (const Gain& gain : found.ranking) {
      tie_break *= 0.99;
      if (gain.player == i) use[gain.profile.index(i)] += tie_break;
    }
    std::vector<Index> best = least(-use, 3);
    std::sort(best.begin(), best.end());
    return Triangle{i, {best[0], best[1], best[2]}};
  }
  return std::nullopt;
}

std::vector<Figure> figures_of(const Analysed& found, std::optional<Triangle> triangle) {
  constexpr double most_cells = 10'000;
  const ProfileSpace& space = found.game.space;
  std::vector<Figure> figures;
  if (!triangle) triangle = usual_triangle(space, found);
  if (triangle) figures.push_back(simplex_figure(found.estimate, found.analysis, *triangle));
  if (space.players() != 2 || space.size() > most_cells) return figures;
  const PayoffTable table = found.estimate.table();
  for (Index i = 0; i < (space.has_shared_roles() ? 1 : 2); ++i)
    figures.push_back(heat_map(found.game, table, i, utility_word(found.options)));
  return figures;
}

}  // namespace

int analyse(const Request& request) {
  check_report_path(request);
  auto [game, options, estimate] = read_estimate(request);
  options.delta = request.settings.value("delta", Options{}.delta);
  const std::optional<MixedProfile> mixture = parse_candidate(game.space, request);
  const bool draws = !request.report.empty() || !request.figures.empty();
  detail::require(draws || request.simplex.empty(), "--simplex needs --report or --figures");
  std::optional<Triangle> triangle;
  if (!request.simplex.empty()) triangle = named_triangle(game.space, request.simplex);

  Analysed found{game, estimate, options, arise::analyse(estimate, options.delta)};
  if (!found.analysis.equilibria.empty())
    found.ranking = ranked(estimate.gains({game.space, found.analysis.equilibria[0].strategies}));
  if (mixture) found.at_mixture = ranked(estimate.gains(*mixture));
  if (draws) found.figures = figures_of(found, triangle);
  if (!request.figures.empty() && found.figures.empty())
    fmt::print(stderr,
               "arise: there is no figure: a simplex needs a role of several players and three "
               "strategies, and a heat map two players and at most 10,000 profiles\n");
  present_analysis(request, found);
  return exit_code::done;
}

int export_estimate(const Request& request) {
  const io::Journal journal = open_journal(request, io::Journal::Access::read);
  const ProfileSpace& space = journal.history().game().space;
  const bool is_nfg = request.table == "game";
  PayoffTable::require_tabulable(space);
  if (is_nfg) io::require_writable_as_nfg(space);
  const auto [game, options, estimate] = estimate_from(journal.history());
  fmt::print(
      "{}", (is_nfg ? io::write_nfg : io::write_payoffs)(game, estimate.table(), options.minimise));
  return exit_code::done;
}

}  // namespace command
