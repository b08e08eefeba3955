#pragma once

#include <array>
#include <optional>
#include <string>

#include <arise/io/game_file.hpp>
#include <arise/study/analysis.hpp>

#include "figure.hpp"

// Pictures of an estimated game.
namespace command {

/// Three actions of one role.
struct Triangle {
  arise::Index player;
  std::array<arise::Index, 3> actions;
};

/// The replicator dynamics while the role keeps to these actions, with the equilibria of that
/// smaller game. Any other roles keep to the analysis's first equilibrium.
Figure simplex_figure(const arise::EstimatedGame& game, const arise::Analysis& analysis,
                      const Triangle& triangle);

/// What `player` gets at each pair of actions of two players.
Figure heat_map(const arise::io::GameDescription& game, const arise::PayoffTable& table,
                arise::Index player, const std::string& quantity);

}  // namespace command
