#include "outcomes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "common/wording.hpp"

namespace command {

using arise::Interval;
using arise::Options;
using arise::Outcomes;

std::string grounds_of(const Outcomes& outcomes, const Options& options) {
  if (outcomes.rarest == 0.0 && outcomes.welfare.width() == 0) return "from exact results";
  std::string words =
      fmt::format("{}% intervals from {}", tools::in_full(100 * (1 - options.delta)),
                  tools::counted(outcomes.samples, "fresh sample"));
  if (outcomes.rarest > 0.0)
    words += fmt::format(
        ", if little comes from outcomes rarer than {}%",
        tools::number(100 * *outcomes.rarest, tools::error_digits, tools::Rounding::up));
  return words;
}

std::string outcome_caption(const Outcomes& outcomes, const Options& options) {
  return fmt::format("What the answer is worth ({}{}):", grounds_of(outcomes, options),
                     outcomes.welfare.width() > 0 ? "; arise measure narrows them" : "");
}

Rows outcome_table(const Outcomes& outcomes, const Options& options,
                   const std::vector<Group>& groups) {
  Rows rows{{"outcome", "value"}};
  if (outcomes.samples == 0) return rows;
  rows.push_back({welfare_word(options), tools::describe(outcomes.welfare)});
  for (const Group& group : groups)
    rows.push_back({fmt::format("{} of {}{}", utility_word(options),
                                group.size > 1 ? "each of " : "", group.title),
                    tools::describe(outcomes.utilities[group.first])});
  for (const auto& [name, interval] : outcomes.measures)
    rows.push_back({name, tools::describe(interval)});
  return rows;
}

bool is_wide(std::optional<Interval> span, const Outcomes& outcomes, const Options& options) {
  return span && span->width() > std::max(outcomes.welfare.width(), options.target().value_or(0));
}

std::string span_sentence(Interval span, const Outcomes& outcomes, const Options& options) {
  return fmt::format(
      "By the model, the answers within the target have a {} of {}.{}", welfare_word(options),
      span.width() > 0 ? tools::describe(span) : tools::number(span.lower),
      is_wide(span, outcomes, options) ? " That is wide: a tighter target is needed to settle the "
                                         "outcome, unless the game has several equilibria."
                                       : "");
}

}  // namespace command
