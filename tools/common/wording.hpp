#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <arise/run/result.hpp>
#include <arise/space/profile_space.hpp>

#include "common/numbers.hpp"

// Results in words, for people.
namespace tools {

/// Such as "1 buyer" and "1,000 buyers". One letter, or a noun that does not end in a small
/// letter, stays as it is.
inline std::string counted(arise::Index count, const std::string& noun) {
  std::string text = whole(count) + ' ' + noun;
  if (count == 1) return text;
  if (noun.size() < 2 || noun.back() < 'a' || noun.back() > 'z') return whole(count) + " × " + noun;
  for (const std::string_view end : {"ss", "us", "x", "ch", "sh"}) {
    if (noun.ends_with(end)) return text + "es";
  }
  if (noun.back() == 'y' && text.find_last_of("aeiou") != text.size() - 2)
    return text.substr(0, text.size() - 1) + "ies";
  return noun.back() == 's' ? text : text + 's';
}

/// Without commas, which separate actions.
inline std::string coordinate(double value) {
  std::string text = number(value, exact_digits);
  std::erase(text, ',');
  return text;
}

inline std::string describe(const Eigen::VectorXd& coordinates) {
  std::string text;
  for (const double value : coordinates) text += (text.empty() ? "" : ", ") + coordinate(value);
  return coordinates.size() > 1 ? "[" + text + "]" : text;
}

inline std::string describe(const arise::ActionSet& actions, arise::Index number) {
  return actions.is_named() ? actions.name(number) : describe(actions.action(number));
}

inline std::string describe(const arise::ProfileSpace& space, const arise::Profile& x,
                            arise::Index player) {
  const arise::ActionSet& actions = space.actions(player);
  return actions.is_finite() ? describe(actions, x.index(player)) : describe(x.action(player));
}

/// A player who mixes has several, such as "rock (40%)" and "paper (60%)".
inline std::vector<std::string> actions_played(const arise::ProfileSpace& space,
                                               const arise::MixedProfile& x, arise::Index player) {
  if (!x.mixes(player)) return {describe(space, x.likeliest(), player)};
  std::vector<std::string> actions;
  for (const arise::Index a : x.support(player)) {
    actions.push_back(fmt::format("{} ({}%)", describe(space.actions(player), a),
                                  number(100 * x.strategies()[player][a])));
  }
  return actions;
}

/// The first few of `parts`, and how many more there are.
inline std::string first_few(std::vector<std::string> parts, std::string_view separator,
                             std::size_t most) {
  if (parts.size() > most + 1) {
    parts[most] = whole(static_cast<arise::Index>(parts.size() - most)) + " more";
    parts.resize(most + 1);
  }
  return fmt::format("{}", fmt::join(parts, separator));
}

/// Up to this many players without roles are listed one by one.
inline constexpr arise::Index most_seats_listed = 12;

/// Such as "10 buyers: 0.5; 3 sellers: 1; 2 sellers: 2".
inline std::string describe_counts(const arise::ProfileSpace& space, const arise::MixedProfile& x,
                                   const std::vector<std::string>& names) {
  constexpr std::size_t most_parts = 8;
  struct Part {
    std::string role;
    std::string play;
    arise::Index first;
    arise::Index count;
  };
  std::vector<arise::Index> members(space.players());
  for (arise::Index i = 0; i < space.players(); ++i) ++members[space.first_of_role(i)];
  const bool pools_loners = std::count(members.begin(), members.end(), 1) > most_seats_listed;
  // By role, and then by play. The loners' pool comes first.
  std::map<std::pair<arise::Index, std::string>, Part> parts;
  for (arise::Index i = 0; i < space.players(); ++i) {
    const bool is_pooled = pools_loners && members[i] == 1;
    const std::string play = first_few(actions_played(space, x, i), " or ", most_parts);
    const Part part{is_pooled || space.role(i).empty() ? "player" : space.role(i), play, i, 0};
    ++parts.try_emplace({is_pooled ? -1 : space.first_of_role(i), play}, part).first->second.count;
  }
  std::vector<std::string> words;
  for (const auto& [key, part] : parts) {
    const bool is_named = key.first >= 0 && members[part.first] == 1 && !names.empty();
    words.push_back((is_named ? names[part.first] : counted(part.count, part.role)) + ": " +
                    part.play);
  }
  return first_few(std::move(words), "; ", most_parts);
}

/// By counts if players share a role or are many. `names` has one a player, or none.
inline std::string describe(const arise::ProfileSpace& space, const arise::MixedProfile& x,
                            const std::vector<std::string>& names = {}) {
  if (space.has_shared_roles() || space.players() > most_seats_listed)
    return "(" + describe_counts(space, x, names) + ")";
  std::string text;
  for (arise::Index i = 0; i < space.players(); ++i) {
    if (i > 0) text += x.is_pure() ? ", " : "; ";
    text += fmt::format("{}", fmt::join(actions_played(space, x, i), " or "));
  }
  return "(" + text + ")";
}

inline std::string describe_bound(const arise::Result& result) {
  if (result.loss_bound) return at_most(*result.loss_bound);
  if (result.check && result.check->calls_lacking > 0) {
    return fmt::format("none: at least {} short", counted(result.check->calls_lacking, "call"));
  }
  return "none";
}

/// In UTF-8, every byte but those that continue a character.
inline bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80;
}

inline std::size_t characters(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

inline std::string first_characters(const std::string& text, std::size_t most) {
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (starts_character(text[k]) && most-- == 0) return text.substr(0, k);
  }
  return text;
}

/// Rows of equally many cells, in columns.
inline std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t k = 0; k + 1 < row.size(); ++k)
      widths[k] = std::max(widths[k], characters(row[k]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t k = 0; k + 1 < row.size(); ++k)
      text += row[k] + std::string(widths[k] - characters(row[k]), ' ') + "   ";
    text += row.back();
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

inline std::string progress_bar(int done, int total) {
  constexpr long width = 20;
  const long filled = std::min(width * done / total, width);
  return fmt::format("[{:{}}] {}/{}", std::string(filled, '#'), width, done, total);
}

}  // namespace tools
