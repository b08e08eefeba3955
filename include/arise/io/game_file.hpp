#pragma once

#include <algorithm>
#include <cstddef>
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

/// Which coordinates the "scale" of `actions` puts on a log scale.
inline std::vector<bool> read_scale(const Json& actions, Index dimension) {
  return at_place("scale", [&] {
    const Json scale = actions.value("scale", Json("linear"));
    require_kind(!scale.is_array() || std::ssize(scale) == dimension, scale,
                 "one scale for each coordinate");
    std::vector<bool> logs(dimension);
    for (Index c = 0; c < dimension; ++c) {
      const Json& each = scale.is_array() ? scale[c] : scale;
      require_kind(each == "linear" || each == "log", each, R"("linear" or "log")");
      logs[c] = each == "log";
    }
    return logs;
  });
}

/// {"min", "max", "count", "scale"}, each one value or a list with one entry a coordinate. Without
/// a count, the actions are continuous.
inline ActionSet read_range(const Json& range) {
  require_keys(range, {"min", "max", "count", "scale"});
  const Eigen::VectorXd lower = at_place("min", [&] { return to_vector(member(range, "min")); });
  const Eigen::VectorXd upper = at_place("max", [&] { return to_vector(member(range, "max")); });
  detail::require(lower.size() == upper.size(), "min has ", lower.size(),
                  " coordinates and max has ", upper.size());
  const std::vector<bool> logs = read_scale(range, lower.size());
  if (!range.contains("count")) return ActionSet::box(lower, upper).on_log_scale(logs);
  const Json& counts = range["count"];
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
    const Index distinct = lower[c] < upper[c] ? count : 1;
    detail::require_listable(actions *= static_cast<double>(distinct), lower.size());
    axes.push_back(logs[c] ? ActionSet::logspace(lower[c], upper[c], distinct)
                           : ActionSet::linspace(lower[c], upper[c], distinct));
  }
  return ActionSet::grid(axes);
}

/// Names, numbers or rows of numbers.
inline ActionSet read_list(const Json& actions) {
  require_kind(actions.is_array() && !actions.empty(), actions, "a list of at least one action");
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

/// A range, a simplex, a list, or a list as {"values", "scale"}.
inline ActionSet read_actions(const Json& actions) {
  if (actions.contains("simplex")) {
    require_keys(actions, {"simplex"});
    return ActionSet::simplex(
        static_cast<int>(std::clamp<Index>(to_integer(actions["simplex"]), -1, max_actions)));
  }
  if (actions.contains("values")) {
    require_keys(actions, {"values", "scale"});
    const ActionSet listed = at_place("values", [&] { return read_list(actions["values"]); });
    return listed.on_log_scale(read_scale(actions, listed.dimension()));
  }
  require_kind(actions.is_structured(), actions, "a range or a list of at least one action");
  return actions.is_object() ? read_range(actions) : read_list(actions);
}

/// Makes the last player `count` players of one role. Its name serves as the role, or its role as
/// the name, and they are numbered from 1.
inline void repeat_player(Index count, bool has_name, std::vector<ActionSet>& sets,
                          std::vector<std::string>& names, std::vector<std::string>& roles) {
  detail::require(count >= 1, "count is ", count, "; it must be at least 1");
  detail::require<TooLarge>(std::ssize(sets) - 1 + count <= max_players, "count is ", count,
                            ", and the limit is ", max_players, " players in all");
  if (roles.back().empty()) roles.back() = names.back();
  const std::string role = roles.back();
  const std::string name = has_name ? names.back() : role;
  sets.resize(sets.size() - 1 + count, ActionSet{sets.back()});
  roles.resize(sets.size(), role);
  names.pop_back();
  for (Index k = 1; k <= count; ++k) names.push_back(count > 1 ? detail::text(name, ' ', k) : name);
}

/// The content of a game file.
inline GameDescription read_game(const Json& game) {
  require_keys(game, {"players", "constant_sum"});
  const Json& players = member(game, "players");
  require_kind(players.is_array(), players, "a list of players");
  std::vector<ActionSet> sets;
  std::vector<std::string> names;
  std::vector<std::string> roles;
  double listed = 0;
  for (const Json& player : players) {
    const std::string place = "player " + std::to_string(sets.size());
    at_place(place, [&] {
      require_keys(player, {"name", "role", "count", "actions"});
      names.push_back(player.contains("name") ? to_text(player["name"]) : place);
      roles.push_back(to_text(player.value("role", Json(""))));
      sets.push_back(read_actions(member(player, "actions")));
      if (player.contains("count"))
        repeat_player(at_place("count", [&] { return to_integer(player["count"]); }),
                      player.contains("name"), sets, names, roles);
      listed += sets.back().is_finite() ? static_cast<double>(sets.back().rows().size()) : 0;
      detail::require<TooLarge>(listed <= max_action_coordinates,
                                "the actions of all players are over the limit of ",
                                max_action_coordinates, " numbers");
    });
  }
  const ProfileSpace space = ProfileSpace{std::move(sets)}.with_roles(std::move(roles));
  const Json constant_sum = game.value("constant_sum", Json(false));
  require_kind(constant_sum.is_boolean(), constant_sum, "true or false for constant_sum");
  return {constant_sum == true ? space.with_constant_sum() : space, std::move(names)};
}

/// Whether a range with a count gives exactly these listed actions.
inline bool is_counted_range(const ActionSet& actions) {
  const double first = actions.lower()[0];
  const double last = actions.upper()[0];
  if (actions.dimension() > 1 || actions.is_named() || actions.size() <= 2 || first == last)
    return false;
  return actions == (actions.is_log(0) ? ActionSet::logspace(first, last, actions.size())
                                       : ActionSet::linspace(first, last, actions.size()));
}

/// A range where that gives exactly these actions, and otherwise their list.
inline Json to_json(const ActionSet& actions) {
  if (actions.is_simplex()) return {{"simplex", actions.dimension()}};
  Json out = Json::array();
  if (!actions.is_finite()) {
    out = {{"min", to_json(actions.lower())}, {"max", to_json(actions.upper())}};
  } else if (is_counted_range(actions)) {
    out = {{"min", actions.lower()[0]}, {"max", actions.upper()[0]}, {"count", actions.size()}};
  } else {
    for (Index k = 0; k < actions.size(); ++k)
      out.push_back(actions.is_named() ? Json(actions.name(k)) : to_json(actions.action(k)));
  }
  Json scales = Json::array();
  for (Index c = 0; c < actions.dimension(); ++c)
    scales.push_back(actions.is_log(c) ? "log" : "linear");
  const auto logs = std::count(scales.begin(), scales.end(), "log");
  if (logs == 0) return out;
  if (out.is_array()) out = Json::object({{"values", std::move(out)}});
  out["scale"] = logs == actions.dimension() ? Json("log") : std::move(scales);
  return out;
}

/// What `read_game` reads.
inline Json to_json(const GameDescription& game) {
  Json players = Json::array();
  for (Index i = 0; i < game.space.players(); ++i) {
    Json& player = players.emplace_back(Json::object());
    if (i < std::ssize(game.names)) player["name"] = game.names[i];
    if (!game.space.role(i).empty()) player["role"] = game.space.role(i);
    player["actions"] = to_json(game.space.actions(i));
  }
  Json out{{"players", std::move(players)}};
  if (game.space.is_constant_sum()) out["constant_sum"] = true;
  return out;
}

/// One entry a player: an action number or, for a continuous player, their coordinates.
inline Profile read_choices(const ProfileSpace& space, const Json& choices) {
  require_kind(choices.is_array() && std::ssize(choices) == space.players(), choices,
               "one action for each player");
  std::vector<Index> indices;
  for (Index i = 0; i < space.players() && space.actions(i).is_finite(); ++i)
    indices.push_back(to_integer(choices[i]));
  // Made in one go, a crowd's profile holds each action once and not once a player.
  if (std::ssize(indices) == space.players()) return space.profile(std::move(indices));
  Random unused{0};
  Profile x = space.random_profile(unused);
  for (Index i = 0; i < space.players(); ++i) {
    x = space.actions(i).is_finite() ? space.deviate(std::move(x), i, to_integer(choices[i]))
                                     : space.deviate_to(std::move(x), i, to_vector(choices[i]));
  }
  return x;
}

/// The profile with these `indices` and, where one is null, these `actions`.
inline Profile read_profile(const ProfileSpace& space, const Json& value) {
  Json choices = member(value, "indices");
  for (std::size_t i = 0; choices.is_array() && i < choices.size(); ++i) {
    if (!choices[i].is_null()) continue;
    const Json& actions = member(value, "actions");
    require_kind(actions.is_array() && i < actions.size(), actions, "one action for each player");
    choices[i] = actions[i];
  }
  return read_choices(space, choices);
}

/// From its `strategies`, with a list for each player, or else as a profile.
inline MixedProfile read_answer(const ProfileSpace& space, const Json& answer) {
  if (!answer.contains("strategies")) return read_profile(space, answer);
  Strategies strategies;
  for (const Json& each : answer["strategies"]) strategies.push_back(to_vector(each));
  return {space, std::move(strategies)};
}

}  // namespace arise::io
