#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/json.hpp>
#include <arise/io/reading.hpp>
#include <arise/space/profile_space.hpp>

// Finds the calls of one game in another, whose actions may differ.
namespace arise::detail {

/// Equal but for a spreadsheet's rounding. The share of the span keeps large neighbours apart.
inline bool is_same_action(const ActionSet& set, const Eigen::VectorXd& a,
                           const Eigen::VectorXd& b) {
  const Eigen::ArrayXd span = set.upper() - set.lower();
  Eigen::ArrayXd rounding = 1e-8 * b.array().abs() + 1e-15 * span;
  // The ninth decimal may be the last. On a simplex, one part's rounding moves the others.
  rounding += (1e-3 * b.array().abs()).min(1e-9).max(set.is_simplex() ? 2e-9 : 0);
  return ((a - b).array().abs() <= (span > 0).select(rounding.min(1e-6 * span), rounding)).all();
}

/// The number of this listed action. `hint` is where it was last seen.
inline std::optional<Index> find_action(const ActionSet& set, const io::Json& action, Index hint) {
  const bool is_hinted = hint >= 0 && hint < set.size();
  if (set.is_named()) {
    const std::string name = io::to_text(action);
    if (is_hinted && set.name(hint) == name) return hint;
    for (Index a = 0; a < set.size(); ++a) {
      if (set.name(a) == name) return a;
    }
    return std::nullopt;
  }
  const Eigen::VectorXd point = io::to_vector(action);
  if (is_hinted && set.has_action(hint, point)) return hint;
  const Index nearest = set.nearest_index(point);
  return is_same_action(set, point, set.action(nearest)) ? std::optional{nearest} : std::nullopt;
}

/// The profile with these `actions`, by value or name, if the space has it.
inline std::optional<Profile> find_profile(const ProfileSpace& space, const io::Json& actions,
                                           const io::Json& hints = {}) {
  io::require_kind(actions.is_array() && std::ssize(actions) == space.players(), actions,
                   "one action for each player");
  io::Json choices = io::Json::array();
  for (Index i = 0; i < space.players(); ++i) {
    const ActionSet& set = space.actions(i);
    require(set.is_named() || io::to_vector(actions[i]).size() == set.dimension(), "player ", i,
            "'s action needs ", set.dimension(), " coordinates");
    if (set.is_finite()) {
      const bool is_hinted = hints.is_array() && i < std::ssize(hints) && hints[i].is_number();
      const auto found = find_action(set, actions[i], is_hinted ? io::to_integer(hints[i]) : -1);
      if (!found) return std::nullopt;
      choices.push_back(*found);
    } else {
      const Eigen::VectorXd point = io::to_vector(actions[i]);
      const Eigen::VectorXd nearest = set.nearest(point);
      if (!is_same_action(set, point, nearest)) return std::nullopt;
      // A projection on a simplex may change the last bit of a point that lies on it.
      choices.push_back(
          io::to_json((point - nearest).norm() < 1e-14 && set.is_simplex() ? point : nearest));
    }
  }
  return io::read_choices(space, choices);
}

/// Throws unless the calls of `earlier` can mean something in `later`.
inline void require_same_players(const io::GameDescription& earlier,
                                 const io::GameDescription& later) {
  const Index players = earlier.space.players();
  require(later.space.players() == players, "it belongs to another game, of ", players, " players");
  for (Index i = 0; i < players; ++i) {
    const ActionSet& before = earlier.space.actions(i);
    const ActionSet& after = later.space.actions(i);
    require(before.is_named() == after.is_named() && before.dimension() == after.dimension(),
            "it belongs to another game, in which player ", i, "'s actions are ",
            before.is_named() ? "names" : text("of ", before.dimension(), " coordinates"));
    const auto was = std::find(earlier.names.begin(), earlier.names.end(), later.names[i]);
    require(was == earlier.names.end() || earlier.names[i] == later.names[i], "the player ",
            io::excerpt(later.names[i]), " was number ", was - earlier.names.begin(),
            " and is now number ", i, "; calls are matched by the players' order, so keep it");
  }
}

}  // namespace arise::detail
