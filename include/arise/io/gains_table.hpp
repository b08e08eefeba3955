#pragma once

#include <string>
#include <vector>

#include <arise/io/csv.hpp>
#include <arise/io/game_file.hpp>
#include <arise/solver/gain_table.hpp>

namespace arise::io {

/// `Solver::gains` as CSV. An action of several coordinates is one cell, with spaces between them.
inline std::string write_gains(const GameDescription& game, const std::vector<Gain>& gains) {
  std::string text = csv_line({"player", "action", "probability", "gain", "standard error",
                               "may gain", "source", "samples"});
  for (const Gain& each : gains) {
    const Index i = each.player;
    const ActionSet& actions = game.space.actions(i);
    std::string action;
    for (const double value : each.profile.action(i))
      action += (action.empty() ? "" : " ") + csv_number(value);
    if (actions.dimension() > 1) action = '[' + action + ']';
    if (actions.is_named()) action = csv_text(actions.name(each.profile.index(i)));
    text += csv_line(
        {csv_text(i < std::ssize(game.names) ? game.names[i] : detail::text("player ", i)), action,
         csv_number(each.probability), csv_number(each.gain), csv_number(each.standard_error),
         csv_number(each.upper()), std::string{name(each.source)}, std::to_string(each.samples)});
  }
  return text;
}

}  // namespace arise::io
