#pragma once

#include <optional>
#include <string>

#include <arise/games/formula_game.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/history.hpp>
#include <arise/solver/options.hpp>

#include "command/request.hpp"

namespace command {

struct LoadedGame {
  arise::io::GameDescription description;
  std::string fingerprint{};
  /// The payoffs of a .nfg file.
  std::optional<Eigen::MatrixXd> table{};
};

/// From the game file, or else from the journal.
LoadedGame load_game(const Request& request);

struct Search {
  arise::Options options;
  std::string rule;

  [[nodiscard]] arise::io::Json settings() const;
};

/// What the user gave, then what the journal's last run used, then the defaults.
Search settle_search(const Request& request, const LoadedGame& game,
                     const arise::io::Json& journal_settings);

/// Reads `--profile` or `--strategies`, if either was given.
std::optional<arise::MixedProfile> parse_candidate(const arise::ProfileSpace& space,
                                                   const Request& request);

/// The journal's settings, with the answer that its search ended with. A check's calls and options
/// would move that answer, so it is kept there until the search goes on.
arise::io::Json settings_with_answer(const LoadedGame& game, const arise::io::History& history);

std::optional<arise::MixedProfile> kept_answer(const arise::ProfileSpace& space,
                                               const arise::io::Json& settings);

}  // namespace command
