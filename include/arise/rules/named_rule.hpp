#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <utility>

#include <arise/paper/arise_rule.hpp>
#include <arise/rules/baselines.hpp>
#include <arise/rules/mixed_rule.hpp>
#include <arise/rules/rule.hpp>

namespace arise {

/// One of the library's rules, chosen at run time.
class NamedRule : public AnyRule {
 public:
  static constexpr std::array<std::string_view, 10> names{
      "deviation",      "arise",   "arise-global", "prediction", "uncertainty",
      "epsilon-greedy", "ucb-pne", "probability",  "random",     "mixed"};

  NamedRule() : AnyRule{DeviationRule{}} {}
  explicit NamedRule(std::string_view name);

  /// `arise`, with options of the caller's.
  explicit NamedRule(std::same_as<AriseRule> auto rule) : AnyRule{std::move(rule)} {}
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/rules/named_rule.ipp>
#endif
