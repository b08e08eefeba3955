#pragma once

#include <set>
#include <string>
#include <vector>

#include <arise/engine/gain_table.hpp>
#include <arise/io/csv.hpp>
#include <arise/io/game_file.hpp>
#include <arise/run/result.hpp>

namespace arise::detail {

inline std::string player_cell(const io::GameDescription& game, Index player) {
  return io::csv_text(player < std::ssize(game.names) ? game.names[player]
                                                      : text("player ", player));
}

/// An action of several coordinates is one cell, with spaces between them.
inline std::string action_cell(const ProfileSpace& space, const Profile& x, Index player) {
  const ActionSet& actions = space.actions(player);
  if (actions.is_named()) return io::csv_text(actions.name(x.index(player)));
  std::string cell;
  for (const double value : x.action(player))
    cell += (cell.empty() ? "" : " ") + io::csv_number(value);
  return actions.dimension() > 1 ? '[' + cell + ']' : cell;
}

inline void add_interval(std::vector<std::string>& cells, Interval interval) {
  cells.insert(cells.end(), {io::csv_number(interval.lower), io::csv_number(interval.upper)});
}

}  // namespace arise::detail

namespace arise::io {

/// `Solver::gains` as CSV.
inline std::string write_gains(const GameDescription& game, const std::vector<Gain>& gains) {
  std::string text = csv_line({"player", "action", "probability", "gain", "standard error",
                               "may gain", "source", "samples"});
  for (const Gain& each : gains) {
    text += csv_line({detail::player_cell(game, each.player),
                      detail::action_cell(game.space, each.profile, each.player),
                      csv_number(each.probability), csv_number(each.gain),
                      csv_number(each.standard_error), csv_number(each.upper()),
                      std::string{name(each.source)}, std::to_string(each.samples)});
  }
  return text;
}

/// `Result::equilibria` as CSV: a row for each action that is played, by a player or by the players
/// of one role who act alike.
inline std::string write_equilibria(const GameDescription& game,
                                    const std::vector<CheckedEquilibrium>& equilibria,
                                    bool has_costs = false) {
  const ProfileSpace& space = game.space;
  std::set<std::string> measures;
  for (const CheckedEquilibrium& found : equilibria)
    for (const auto& measure : found.measures) measures.insert(measure.first);
  std::vector<std::string> outcomes{has_costs ? "cost" : "utility",
                                    has_costs ? "total cost" : "welfare"};
  for (const std::string& name : measures) outcomes.push_back("measure " + name);
  std::vector<std::string> headings{"equilibrium", "player", "count", "action", "probability"};
  for (const std::string& name : outcomes)
    headings.insert(headings.end(), {name + " lower", name + " upper"});
  headings.insert(headings.end(), {"loss bound", "regret bound"});

  std::string text = csv_line(headings);
  for (Index k = 0; k < std::ssize(equilibria); ++k) {
    const CheckedEquilibrium& found = equilibria[k];
    const MixedProfile x = found.answer(space);
    for (const std::vector<Index>& twins : space.twins(x.likeliest())) {
      const Index i = twins.front();
      for (const Index a : x.support(i)) {
        const Profile played = x.mixes(i) ? space.deviate(x.likeliest(), i, a) : x.likeliest();
        std::vector<std::string> cells{
            std::to_string(k + 1),
            space.role(i).empty() ? detail::player_cell(game, i) : csv_text(space.role(i)),
            std::to_string(twins.size()), detail::action_cell(space, played, i),
            csv_number(x.mixes(i) ? x.strategies()[i][a] : 1)};
        detail::add_interval(cells, found.utilities[i]);
        detail::add_interval(cells, found.welfare);
        for (const std::string& name : measures)
          detail::add_interval(
              cells, found.measures.contains(name) ? found.measures.at(name) : Interval{});
        cells.insert(cells.end(), {csv_number(found.loss_bound), csv_number(found.regret_bound)});
        text += csv_line(cells);
      }
    }
  }
  return text;
}

}  // namespace arise::io
