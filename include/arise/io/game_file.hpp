#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/io/json.hpp>
#include <arise/io/reading.hpp>
#include <arise/space/action_set.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::io {

/// Who plays and what they can do: all that is known of a game without its simulator.
struct GameDescription {
  ProfileSpace space;
  /// One a player.
  std::vector<std::string> names{};
};

inline void require_keys(const Json& value, std::initializer_list<std::string_view> allowed) {
  require_kind(value.is_object(), value, "an object in braces");
  for (const auto& item : value.items()) {
    if (std::find(allowed.begin(), allowed.end(), item.key()) != allowed.end()) continue;
    std::string known;
    for (const std::string_view key : allowed) known.append(known.empty() ? "" : ", ").append(key);
    throw InvalidInput{"unknown key " + excerpt(item.key()) + "; the keys here are " + known};
  }
}

/// {"min", "max", "count"}, each a number or a list with one entry a coordinate.
inline ActionSet read_range(const Json& range) {
  require_keys(range, {"min", "max", "count"});
  const Eigen::VectorXd lower = at_place("min", [&] { return to_vector(member(range, "min")); });
  const Eigen::VectorXd upper = at_place("max", [&] { return to_vector(member(range, "max")); });
  detail::require(lower.size() == upper.size(), "min has ", lower.size(),
                  " coordinates and max has ", upper.size());
  const Json& counts = member(range, "count");
  require_kind(!counts.is_array() || std::ssize(counts) == lower.size(), counts,
               "one count for each coordinate");
  std::vector<ActionSet> axes;
  double actions = 1;
  for (Index c = 0; c < lower.size(); ++c) {
    detail::require(lower[c] <= upper[c], "min is ", lower[c], " and max is ", upper[c],
                    "; min must not be above max");
    const Index count =
        at_place("count", [&] { return to_integer(counts.is_array() ? counts[c] : counts); });
    detail::require(count >= 1, "count is ", count, "; it must be at least 1");
    detail::require_listable(actions *= static_cast<double>(count), lower.size());
    axes.push_back(ActionSet::linspace(lower[c], upper[c], count));
  }
  return ActionSet::grid(axes);
}

/// A range, a list of names, or a list of numbers or of rows of numbers.
inline ActionSet read_actions(const Json& actions) {
  if (actions.is_object()) return read_range(actions);
  require_kind(actions.is_array() && !actions.empty(), actions,
               "a range or a list of at least one action");
  const Index width = actions[0].is_array() ? std::ssize(actions[0]) : 1;
  detail::require_listable(static_cast<double>(actions.size()), width);
  std::vector<std::string> names;
  Eigen::MatrixXd rows(std::ssize(actions), width);
  for (Index k = 0; k < rows.rows(); ++k) {
    at_place("action " + std::to_string(k), [&] {
      if (actions[0].is_string()) {
        names.push_back(to_text(actions[k]));
      } else {
        const Eigen::VectorXd row = to_vector(actions[k]);
        detail::require(row.size() == width, "it has ", row.size(),
                        " coordinates and action 0 has ", width);
        rows.row(k) = row;
      }
    });
  }
  return names.empty() ? ActionSet{std::move(rows)} : ActionSet::named(std::move(names));
}

/// The content of a game file.
inline GameDescription read_game(const Json& game) {
  require_keys(game, {"players"});
  const Json& players = member(game, "players");
  require_kind(players.is_array(), players, "a list of players");
  std::vector<ActionSet> sets;
  std::vector<std::string> names;
  double listed = 0;
  for (const Json& player : players) {
    const std::string place = "player " + std::to_string(sets.size());
    at_place(place, [&] {
      require_keys(player, {"name", "actions"});
      names.push_back(player.contains("name") ? to_text(player["name"]) : place);
      sets.push_back(read_actions(member(player, "actions")));
      listed += static_cast<double>(sets.back().rows().size());
      detail::require<TooLarge>(listed <= max_action_coordinates,
                                "the actions of all players are over the limit of ",
                                max_action_coordinates, " numbers");
    });
  }
  return {ProfileSpace{std::move(sets)}, std::move(names)};
}

/// A range where that gives exactly these actions, and otherwise their list.
inline Json to_json(const ActionSet& actions) {
  if (actions.dimension() == 1 && !actions.is_named() && actions.size() > 2 &&
      actions.rows() ==
          ActionSet::linspace(actions.lower()[0], actions.upper()[0], actions.size()).rows()) {
    return {{"min", actions.lower()[0]}, {"max", actions.upper()[0]}, {"count", actions.size()}};
  }
  Json list = Json::array();
  for (Index k = 0; k < actions.size(); ++k) {
    list.push_back(actions.is_named() ? Json(actions.name(k)) : to_json(actions.action(k)));
  }
  return list;
}

/// What `read_game` reads.
inline Json to_json(const GameDescription& game) {
  Json players = Json::array();
  for (Index i = 0; i < game.space.players(); ++i) {
    Json& player = players.emplace_back(Json::object());
    if (i < std::ssize(game.names)) player["name"] = game.names[i];
    player["actions"] = to_json(game.space.actions(i));
  }
  return {{"players", std::move(players)}};
}

/// The profile with these `indices`.
inline Profile read_profile(const ProfileSpace& space, const Json& value) {
  const Json& listed = member(value, "indices");
  require_kind(listed.is_array(), listed, "a list of action numbers");
  std::vector<Index> indices;
  for (const Json& index : listed) indices.push_back(to_integer(index));
  return space.profile(std::move(indices));
}

}  // namespace arise::io
