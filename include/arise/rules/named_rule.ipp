#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <arise/rules/named_rule.hpp>

namespace arise {

ARISE_DECL NamedRule::NamedRule(std::string_view name) : NamedRule{} {
  const std::array<AnyRule, names.size()> rules{
      AnyRule{DeviationRule{}},  AnyRule{AriseRule{}},       AnyRule{AriseGlobalRule{}},
      AnyRule{PredictionRule{}}, AnyRule{UncertaintyRule{}}, AnyRule{EpsilonGreedyRule{}},
      AnyRule{UcbPneRule{}},     AnyRule{ProbabilityRule{}}, AnyRule{RandomRule{}},
      AnyRule{MixedRule{}}};
  std::string known;
  for (std::size_t k = 0; k < names.size(); ++k) {
    known.append(k > 0 ? ", " : "").append(names[k]);
    if (names[k] != name) continue;
    AnyRule::operator=(rules[k]);
    return;
  }
  throw InvalidInput{detail::text("there is no rule '", name, "'; the rules are ", known)};
}

}  // namespace arise
