#pragma once

#include <optional>
#include <string>

#include <arise/arise.hpp>
#include <arise/games/formula_game.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/journal.hpp>
#include <arise/io/payoff_rows.hpp>
#include <arise/run/options.hpp>

#include "request.hpp"

namespace command {

struct LoadedGame {
  arise::io::GameDescription description;
  std::string fingerprint{};
  /// The payoffs of a .nfg file.
  std::optional<Eigen::MatrixXd> table{};
  /// The results in a table of payoffs, whose strategies make the game.
  std::optional<arise::io::PayoffRows> rows{};
};

/// From the game file, or else from the journal.
LoadedGame load_game(const Request& request);

/// An existing journal, with the game file's game if one was given.
arise::io::Journal open_journal(const Request& request, arise::io::Journal::Access access);

inline constexpr const char* usual_rule = "deviation";

/// As it is typed, from its key in the journal's settings.
std::string option_name(std::string key);

struct Search {
  arise::Options options;
  std::string rule;
  /// The game is an exact table, and the budget covers it.
  bool reads_whole_table = false;

  [[nodiscard]] arise::io::Json settings() const;
  [[nodiscard]] arise::AnySolver solver(const arise::ProfileSpace& space) const {
    return arise::AnySolver{space, options, arise::NamedRule{rule}};
  }
};

Search read_search(const arise::io::Json& settings);

/// What the user gave, then what the journal's last run used, then the defaults.
Search settle_search(const Request& request, const LoadedGame& game,
                     const arise::io::Json& journal_settings);

/// Reads `--profile` or `--strategies`, if either was given.
std::optional<arise::MixedProfile> parse_candidate(const arise::ProfileSpace& space,
                                                   const Request& request);

/// The journal's settings after a check, whose options are its own but for `--unset` and the
/// direction. They gain the answer that the search ended with, which the check's calls would move.
arise::io::Json settings_with_answer(const Request& request, const arise::io::History& history);

std::optional<arise::MixedProfile> kept_answer(const arise::ProfileSpace& space,
                                               const arise::io::Json& settings);

/// A new solver that, once restored, has the journal's answer with its latest check.
arise::AnySolver solver_for_answer(const arise::io::History& history,
                                   const std::vector<arise::io::Json>& verdicts, int jobs = 1);

/// Turns the run to an audit or a verification, on the solver's own terms.
void start_check(arise::AnySolver& solver, const arise::MixedProfile& x, bool verifies, int calls);

}  // namespace command
