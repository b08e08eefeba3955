#include "analysis_views.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/format.h>

#include "common/child.hpp"
#include "common/wording.hpp"
#include "display.hpp"
#include "outcomes.hpp"
#include "page.hpp"
#include "summary.hpp"

namespace command {
namespace {

using namespace arise;

bool is_known(const Analysed& found) {
  return found.estimate.source() == EstimatedGame::Source::known;
}

std::string percent(double share) { return tools::number(100 * share) + '%'; }

std::string analysis_sentence(const Analysed& found) {
  const Analysis& analysis = found.analysis;
  const std::array games{
      "table, taken as exact,", "game estimated from the samples' means",
      "game estimated from the samples' means, with the model's where they are few,",
      "game that the model estimates"};
  const char* const game = games.at(static_cast<std::size_t>(found.estimate.source()));
  const std::size_t count = analysis.equilibria.size();
  const std::string listed = fmt::format(
      "{} {}{}", tools::whole(static_cast<Index>(count)), count == 1 ? "equilibrium" : "equilibria",
      found.game.space.has_shared_roles() ? " in which interchangeable players mix alike" : "");
  return (analysis.is_complete()
              ? fmt::format("The {} has {}, and the list is complete{}.", game, listed,
                            analysis.has_continuum ? ", apart from mixtures of some of these" : "")
              : fmt::format("The {} has at least {}: {} found these, and there may be more.", game,
                            listed, tools::counted(analysis.starts, "random start"))) +
         " This is an estimate, and no checked bound; arise audit checks one with a simulator.";
}

std::string role_label(const io::GameDescription& game, Index player) {
  return detail::members_of_role(game.space, player).size() > 1 ? game.space.role(player)
                                                                : game.names[player];
}

std::string listing_caption(const Analysed& found) {
  return fmt::format(
      "Stability is under the replicator dynamics, and the basin is the share of {} uniform starts "
      "that end there.{}",
      found.analysis.orbits,
      is_known(found)
          ? ""
          : fmt::format(" The errors were drawn anew many times: it survives in the share of draws "
                        "that move it and do not remove it, and those give the {} intervals.",
                        percent(1 - found.options.delta)));
}

/// The rows of one role's actions: those that it plays, or may.
Rows played_rows(const Analysed& found, const EstimatedEquilibrium& each, Index player) {
  const ProfileSpace& space = found.game.space;
  Rows rows;
  for (const Index a : least(-each.strategies[player].array(), each.strategies[player].size())) {
    const double p = each.strategies[player][a];
    const Interval range = each.intervals.empty() ? Interval{} : each.intervals[player][a];
    if (p == 0 && (each.intervals.empty() || range.upper == 0)) continue;
    rows.push_back({rows.empty() ? role_label(found.game, player) : "",
                    rows.empty() ? tools::number(each.utilities[player], 4) : "",
                    tools::describe(space.actions(player), a), percent(p)});
    if (!is_known(found))
      rows.back().push_back(each.intervals.empty()
                                ? "-"
                                : fmt::format("{}% to {}%", std::floor(100 * range.lower + 1e-9),
                                              std::ceil(100 * range.upper - 1e-9)));
  }
  return rows;
}

Rows listing_table(const Analysed& found, std::size_t most) {
  Rows rows{{"#", "stability", "basin", "player", utility_word(found.options), "strategy",
             "probability"}};
  if (!is_known(found)) {
    rows[0].insert(rows[0].begin() + 3, "survives");
    rows[0].emplace_back("interval");
  }
  const ProfileSpace& space = found.game.space;
  for (std::size_t k = 0; k < std::min(most, found.analysis.equilibria.size()); ++k) {
    const EstimatedEquilibrium& each = found.analysis.equilibria[k];
    std::vector<std::string> head{std::to_string(k + 1), std::string{name(each.stability)},
                                  percent(each.basin)};
    if (!is_known(found)) head.push_back(each.survival ? percent(*each.survival) : "-");
    for (Index i = 0; i < space.players(); ++i) {
      for (const std::vector<std::string>& cells :
           space.first_of_role(i) == i ? played_rows(found, each, i) : Rows{}) {
        rows.push_back(std::exchange(head, std::vector<std::string>(head.size())));
        rows.back().insert(rows.back().end(), cells.begin(), cells.end());
      }
    }
  }
  return rows;
}

Rows ranking_table(const Analysed& found, const std::vector<Gain>& gains, Index most) {
  Rows rows{{"player", "rank", "strategy", "probability", "gain"}};
  double scale = 0;
  for (const Gain& gain : gains) scale = std::max(scale, std::abs(gain.gain));
  Index rank = 0;
  Index player = -1;
  for (const Gain& gain : gains) {
    rank = std::exchange(player, gain.player) == gain.player ? rank + 1 : 1;
    if (rank > most) continue;
    const double shown = std::abs(gain.gain) < 1e-9 * std::max(scale, 1e-3) ? 0 : gain.gain;
    rows.push_back({rank == 1 ? role_label(found.game, gain.player) : "", std::to_string(rank),
                    tools::describe(found.game.space, gain.profile, gain.player),
                    percent(gain.probability), tools::estimate(shown, gain.standard_error)});
  }
  return rows;
}

io::Json ranking_json(const ProfileSpace& space, const std::vector<Gain>& gains) {
  io::Json list = io::Json::array();
  for (const Gain& gain : gains)
    list.emplace_back(io::to_json(space, Deviation{gain.player, gain.profile, gain.gain,
                                                   gain.standard_error}))["probability"] =
        gain.probability;
  return list;
}

io::Json analysis_json(const Analysed& found) {
  const Analysis& analysis = found.analysis;
  io::Json out{{"source", name(found.estimate.source())}, {"checked", false},
               {"complete", analysis.is_complete()},      {"starts", analysis.starts},
               {"continuum", analysis.has_continuum},     {"equilibria", io::Json::array()}};
  for (const EstimatedEquilibrium& each : analysis.equilibria) {
    io::Json& own =
        out["equilibria"].emplace_back(io::Json{{"strategies", nullptr},
                                                {"utilities", io::to_json(each.utilities)},

                                                {"stability", name(each.stability)},
                                                {"basin", each.basin},
                                                {"survival", io::to_json(each.survival)},
                                                {"intervals", nullptr}});
    for (const Eigen::VectorXd& strategy : each.strategies)
      own["strategies"].push_back(io::to_json(strategy));
    for (const std::vector<Interval>& player : each.intervals) {
      io::Json& list = own["intervals"].emplace_back(io::Json::array());
      for (const Interval& interval : player) list.push_back(io::to_json(interval));
    }
  }
  out["ranking"] = ranking_json(found.game.space, found.ranking);
  if (!found.at_mixture.empty()) out["gains"] = ranking_json(found.game.space, found.at_mixture);
  return out;
}

/// Each table under its caption, with so many equilibria and strategies a role.
std::vector<std::pair<std::string, Rows>> analysis_tables(const Analysed& found,
                                                          std::size_t equilibria,
                                                          Index strategies) {
  const std::size_t count = found.analysis.equilibria.size();
  const std::string errors = is_known(found) ? ":" : " (± is one standard error):";
  std::vector<std::pair<std::string, Rows>> tables{
      {listing_caption(found) +
           (count > equilibria
                ? fmt::format(" These are the first {}, and --json has all.", equilibria)
                : ""),
       listing_table(found, equilibria)},
      {"The strategies, ranked by what each would gain against equilibrium 1" + errors,
       ranking_table(found, found.ranking, strategies)},
      {"What each would gain at the mixture that you named" + errors,
       ranking_table(found, found.at_mixture, strategies)}};
  std::erase_if(tables, [](const auto& each) { return each.second.size() == 1; });
  return tables;
}

/// Such as `--strategies '[0.5,0.5]'`, with one list a role, and the order of its strategies.
std::string first_as_option(const Analysed& found) {
  constexpr std::size_t most_named = 12;
  if (found.analysis.equilibria.empty()) return "";
  const ProfileSpace& space = found.game.space;
  Strategies by_role;
  std::vector<std::string> orders;
  for (Index i = 0; i < space.players(); ++i) {
    if (space.first_of_role(i) != i) continue;
    by_role.push_back(found.analysis.equilibria[0].strategies[i]);
    std::vector<std::string> names(space.actions(i).size());
    for (Index a = 0; a < std::ssize(names); ++a) names[a] = tools::describe(space.actions(i), a);
    orders.push_back(tools::first_few(names, ", ", most_named));
  }
  return fmt::format(
      "The strategies are in the order {}. To check equilibrium 1 with a simulator, give arise "
      "audit or verify the option --strategies {}",
      printable(tools::first_few(orders, "; ", most_named)), as_option(by_role));
}

}  // namespace

void present_analysis(const Request& request, const Analysed& found) {
  constexpr std::size_t printed_equilibria = 20;
  constexpr Index printed_strategies = 50;
  if (request.json) {
    fmt::print("{}\n", printable(io::one_line(analysis_json(found))));
  } else {
    fmt::print("{}\n", analysis_sentence(found));
    for (const auto& [caption, rows] :
         analysis_tables(found, printed_equilibria, printed_strategies))
      fmt::print("\n{}\n{}", caption, printable_table(rows));
    fmt::print("\n{}\n", first_as_option(found));
  }
  if (!request.report.empty()) {
    std::string html = banner(analysis_sentence(found), false);
    for (const auto& [caption, rows] :
         analysis_tables(found, 10 * printed_equilibria, 10 * printed_strategies))
      html += paragraph(caption) + html_table(rows);
    for (const Figure& figure : found.figures) {
      html +=
          figure.name == "simplex"
              ? "<h2>Dynamics</h2>\n" +
                    paragraph(
                        "The replicator dynamics among these three strategies alone, and the "
                        "equilibria of that smaller game. Any other roles keep to equilibrium 1.")
              : "<h2>Payoffs</h2>\n";
      html += chart(figure);
    }
    tools::write_file(request.report, page(html + command_section(request)));
  }
  save_figures(request.figures, found.figures);
}

}  // namespace command
