#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <arise/io/game_file.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>

// The tables that the terminal and the report share. Each begins with a row of headings.
namespace command {

using Rows = std::vector<std::vector<std::string>>;

/// In columns, for a terminal.
std::string printable_table(Rows rows);

/// The players of one role who act alike, or one player.
struct Group {
  arise::Index first = 0;
  arise::Index size = 1;
  /// A name, or such as "10 buyers".
  std::string label{};
  /// The label, with the action if others of the role take another.
  std::string title{};
  /// Of the feasible deviations, by what they may gain, greatest first.
  std::vector<arise::Gain> gains{};

  [[nodiscard]] std::vector<arise::Gain> likeliest_gains(std::size_t most) const;
};

/// Role by role. `gains` are those of `x`.
std::vector<Group> groups_of(const arise::io::GameDescription& game, const arise::MixedProfile& x,
                             const std::vector<arise::Gain>& gains = {});

/// Those that may gain most, in the order given.
std::vector<Group> most_tempted(const std::vector<Group>& groups, std::size_t most);

std::string groups_left_out(std::size_t count);

inline constexpr const char* player_caption = "At the answer (± is one standard error):";

Rows player_table(const arise::io::GameDescription& game, const arise::Result& result,
                  const arise::Options& options, const std::vector<Group>& groups);

inline constexpr const char* gain_caption =
    "The deviations that may gain most (the gain plus two standard errors):";

/// A report shows this many of a group's deviations. `export gains` has them all.
inline constexpr std::size_t most_report_gains = 300;

/// Up to `most` deviations of each group.
Rows gain_table(const arise::ProfileSpace& space, const std::vector<Group>& groups,
                std::size_t most);

/// Up to `most` deviations of one group.
Rows deviation_table(const arise::ProfileSpace& space, const Group& group, std::size_t most);

std::string equilibrium_caption(const arise::Result& result, const arise::Options& options);

/// What each is worth in all, and below, what each player does and gets in it.
Rows worth_table(const arise::Result& result, const arise::Options& options);
Rows equilibrium_table(const arise::io::GameDescription& game, const arise::Result& result,
                       const arise::Options& options, std::size_t most_groups);

}  // namespace command
