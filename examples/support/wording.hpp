#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <arise/solver/result.hpp>
#include <arise/space/profile_space.hpp>

// Results in words, for people.
namespace examples {

inline std::string describe(const arise::ProfileSpace& space, const arise::Profile& x,
                            arise::Index player) {
  const arise::ActionSet& actions = space.actions(player);
  if (actions.is_named()) return actions.name(x.index(player));
  std::string text;
  for (const double value : x.action(player))
    text += fmt::format("{}{:.6g}", text.empty() ? "" : ", ", value);
  return actions.dimension() > 1 ? "[" + text + "]" : text;
}

/// A player who mixes has several, such as "rock (40%)" and "paper (60%)".
inline std::vector<std::string> actions_played(const arise::ProfileSpace& space,
                                               const arise::MixedProfile& x, arise::Index player) {
  if (!x.mixes(player)) return {describe(space, x.likeliest(), player)};
  std::vector<std::string> actions;
  for (const arise::Index a : x.support(player)) {
    actions.push_back(fmt::format("{} ({:.3g}%)",
                                  describe(space, space.deviate(x.likeliest(), player, a), player),
                                  100 * x.strategies()[player][a]));
  }
  return actions;
}

inline std::string describe(const arise::ProfileSpace& space, const arise::MixedProfile& x) {
  std::string text;
  for (arise::Index i = 0; i < space.players(); ++i) {
    if (i > 0) text += x.is_pure() ? ", " : "; ";
    text += fmt::format("{}", fmt::join(actions_played(space, x, i), " or "));
  }
  return "(" + text + ")";
}

inline std::string describe(arise::Interval interval) {
  const std::string lower = fmt::format("{:.3g}", interval.lower);
  const std::string upper = fmt::format("{:.3g}", interval.upper);
  return lower == upper ? lower : lower + " to " + upper;
}

inline std::string describe_bound(const arise::Result& result) {
  if (result.loss_bound) return fmt::format("{:.3g}", *result.loss_bound);
  if (result.check && result.check->calls_lacking > 0) {
    return fmt::format("none: about {} calls short", result.check->calls_lacking);
  }
  return "none";
}

/// Rows of equally many cells, in columns.
inline std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t k = 0; k + 1 < row.size(); ++k) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t k = 0; k + 1 < row.size(); ++k)
      text += fmt::format("{:{}}   ", row[k], widths[k]);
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

}  // namespace examples
