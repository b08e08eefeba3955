#include "tables.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "common/wording.hpp"
#include "display.hpp"
#include "outcomes.hpp"

namespace command {
namespace {

using namespace arise;
using tools::counted;
using tools::describe;

using Cells = std::vector<std::string>;

/// Adds the rows of these columns, the shorter of which end in blanks.
void add_columns(Rows& rows, const std::vector<Cells>& columns) {
  std::size_t height = 0;
  for (const Cells& column : columns) height = std::max(height, column.size());
  for (std::size_t k = 0; k < height; ++k) {
    Cells& row = rows.emplace_back();
    for (const Cells& column : columns) row.push_back(k < column.size() ? column[k] : "");
  }
}

std::string may_gain(const Gain& gain) {
  if (tools::is_negligible(gain.standard_error, gain.gain)) return tools::estimate(gain.gain, 0);
  return tools::to_place(gain.upper(), tools::place_for(gain.upper(), gain.standard_error),
                         tools::Rounding::up);
}

Cells gain_cells(const ProfileSpace& space, const Gain& gain) {
  return {describe(space, gain.profile, gain.player),
          tools::estimate(gain.gain, gain.standard_error), may_gain(gain),
          std::string{name(gain.source)}, gain.samples > 0 ? tools::whole(gain.samples) : "-"};
}

Cells gain_headings() { return {"deviation", "gain", "may gain", "source", "samples"}; }

Cells prefixed(std::string first, Cells cells) {
  cells.insert(cells.begin(), std::move(first));
  return cells;
}

/// The columns of players, their actions and their utilities.
std::vector<Cells> worth_columns(const io::GameDescription& game, const CheckedEquilibrium& found,
                                 std::size_t most_groups) {
  const MixedProfile x =
      found.strategies.empty() ? found.profile : MixedProfile{game.space, found.strategies};
  const std::vector<Group> groups = groups_of(game, x);
  Cells players;
  Cells actions;
  Cells utilities;
  for (std::size_t k = 0; k < std::min(groups.size(), most_groups); ++k) {
    players.push_back(groups[k].label);
    utilities.push_back(describe(found.utilities[groups[k].first]));
    for (std::string& action : tools::actions_played(game.space, x, groups[k].first))
      actions.push_back(std::move(action));
    players.resize(actions.size());
    utilities.resize(actions.size());
  }
  if (groups.size() > most_groups)
    players.push_back(fmt::format("{} more in --json", groups.size() - most_groups));
  return {players, actions, utilities};
}

}  // namespace

std::string printable_table(Rows rows) {
  for (std::vector<std::string>& row : rows) {
    for (std::string& cell : row) cell = printable(cell);
  }
  return tools::aligned(rows);
}

std::vector<Gain> Group::likeliest_gains(std::size_t most) const {
  return {gains.begin(), gains.begin() + static_cast<Index>(std::min(most, gains.size()))};
}

std::vector<Group> groups_of(const io::GameDescription& game, const MixedProfile& x,
                             const std::vector<Gain>& gains) {
  // In a role of up to this many, a player who acts alone is worth naming.
  constexpr Index small_role = 4;
  const ProfileSpace& space = game.space;
  if (x.likeliest().empty()) return {};
  std::vector<Index> members(space.players());
  for (Index i = 0; i < space.players(); ++i) ++members[space.first_of_role(i)];
  std::vector<std::vector<Gain>> own(space.players());
  for (const Gain& gain : gains) {
    if (x.mixes(gain.player) || gain.profile != x.likeliest()) own[gain.player].push_back(gain);
  }
  std::vector<Group> groups;
  for (const std::vector<Index>& twins : space.twins(x.likeliest())) {
    const Index i = twins.front();
    const Index in_role = members[space.first_of_role(i)];
    const bool is_named = twins.size() == 1 && in_role <= small_role;
    Group group{i, std::ssize(twins)};
    group.label = is_named ? game.names[i] : counted(group.size, space.role(i));
    group.title = group.label;
    if (!is_named && group.size < in_role)
      group.title += " playing " + describe(space, x.likeliest(), i);
    group.gains = std::move(own[i]);
    arise::detail::sort_stably(group.gains,
                               [](const Gain& a, const Gain& b) { return a.upper() > b.upper(); });
    groups.push_back(std::move(group));
  }
  arise::detail::sort_stably(groups, [&](const Group& a, const Group& b) {
    return std::tuple{space.first_of_role(a.first), b.size} <
           std::tuple{space.first_of_role(b.first), a.size};
  });
  return groups;
}

std::vector<Group> most_tempted(const std::vector<Group>& groups, std::size_t most) {
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  const auto greatest = [&](std::size_t k) {
    return groups[k].gains.empty() ? -infinity : groups[k].gains.front().upper();
  };
  arise::detail::sort_stably(
      order, [&](std::size_t a, std::size_t b) { return greatest(a) > greatest(b); });
  order.resize(std::min(most, order.size()));
  std::sort(order.begin(), order.end());
  std::vector<Group> kept;
  kept.reserve(order.size());
  for (const std::size_t k : order) kept.push_back(groups[k]);
  return kept;
}

std::string groups_left_out(std::size_t count) {
  return fmt::format("These are the players who may gain most; --json has the other {}.",
                     tools::whole(static_cast<Index>(count)));
}

Rows player_table(const io::GameDescription& game, const Result& result, const Options& options,
                  const std::vector<Group>& groups) {
  Rows rows{{"player", "action", utility_word(options)}};
  if (result.loss_bound) rows[0].emplace_back("gains at most");
  const MixedProfile answer = result.answer(game.space);
  for (const Group& group : groups) {
    const PlayerSummary& player = result.players[group.first];
    std::vector<Cells> columns{{group.label},
                               tools::actions_played(game.space, answer, group.first),
                               {tools::estimate(player.utility, player.standard_error)}};
    if (player.gain_bound) columns.push_back({tools::at_most(*player.gain_bound)});
    add_columns(rows, columns);
  }
  return rows;
}

Rows gain_table(const ProfileSpace& space, const std::vector<Group>& groups, std::size_t most) {
  Rows rows{prefixed("player", gain_headings())};
  for (const Group& group : groups) {
    std::string title = group.title;
    for (const Gain& gain : group.likeliest_gains(most))
      rows.push_back(prefixed(std::exchange(title, ""), gain_cells(space, gain)));
  }
  return rows;
}

Rows deviation_table(const ProfileSpace& space, const Group& group, std::size_t most) {
  Rows rows{gain_headings()};
  for (const Gain& gain : group.likeliest_gains(most)) rows.push_back(gain_cells(space, gain));
  return rows;
}

std::string equilibrium_caption(const Result& result, const Options& options) {
  const std::string key = options.rank_by.value_or("");
  const bool has_measure =
      !result.equilibria.empty() &&
      result.equilibria[0].measures.contains(key.substr(key.starts_with('-') ? 1 : 0));
  const std::string order = has_measure ? "ranked by " + key : "as they were found";
  return fmt::format("The equilibria, {} (any range is a {}% interval from fresh samples):",
                     options.rank_by ? order : "best first",
                     tools::in_full(100 * (1 - options.delta)));
}

Rows worth_table(const Result& result, const Options& options) {
  std::set<std::string> measures;
  for (const CheckedEquilibrium& each : result.equilibria) {
    for (const auto& measure : each.measures) measures.insert(measure.first);
  }
  Rows rows{
      {"#", fmt::format("{} bound", name(options.criterion())), "samples", welfare_word(options)}};
  rows[0].insert(rows[0].end(), measures.begin(), measures.end());
  for (CheckedEquilibrium each : result.equilibria) {
    rows.push_back({std::to_string(rows.size()),
                    tools::at_most(options.regret ? each.regret_bound : each.loss_bound,
                                   options.target().value_or(infinity)),
                    tools::whole(each.samples), describe(each.welfare)});
    for (const std::string& name : measures) rows.back().push_back(describe(each.measures[name]));
  }
  return rows;
}

Rows equilibrium_table(const io::GameDescription& game, const Result& result,
                       const Options& options, std::size_t most_groups) {
  Rows rows{{"#", "player", "action", utility_word(options)}};
  int place = 0;
  for (const CheckedEquilibrium& each : result.equilibria) {
    std::vector<Cells> columns = worth_columns(game, each, most_groups);
    columns.insert(columns.begin(), Cells{std::to_string(++place)});
    add_columns(rows, columns);
  }
  return rows;
}

}  // namespace command
