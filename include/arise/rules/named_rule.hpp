#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <arise/core/error.hpp>
#include <arise/paper/arise_rule.hpp>
#include <arise/rules/baselines.hpp>
#include <arise/rules/deviation_rule.hpp>
#include <arise/rules/mixed_rule.hpp>
#include <arise/rules/rule.hpp>

namespace arise {

/// One of the library's rules, chosen at run time.
class NamedRule {
 public:
  static constexpr std::array<std::string_view, 10> names{
      "deviation",      "arise",   "arise-global", "prediction", "uncertainty",
      "epsilon-greedy", "ucb-pne", "probability",  "random",     "mixed"};

  NamedRule() = default;

  /// `arise`, with options of the caller's.
  explicit NamedRule(AriseRule rule) : rule_{std::move(rule)} {}

  explicit NamedRule(std::string_view name) {
    const std::array<Choice, names.size()> choices{
        DeviationRule{},     AriseRule{},  AriseGlobalRule{}, PredictionRule{}, UncertaintyRule{},
        EpsilonGreedyRule{}, UcbPneRule{}, ProbabilityRule{}, RandomRule{},     MixedRule{}};
    std::string known;
    for (std::size_t k = 0; k < names.size(); ++k) {
      known.append(k > 0 ? ", " : "").append(names[k]);
      if (names[k] != name) continue;
      rule_ = choices[k];
      return;
    }
    throw InvalidInput{detail::text("there is no rule '", name, "'; the rules are ", known)};
  }

  Proposal next(const SearchState& state, Random& random) {
    return std::visit([&](auto& rule) -> Proposal { return rule.next(state, random); }, rule_);
  }

  [[nodiscard]] Answer answer(const SearchState& state) const {
    return std::visit([&](const auto& rule) { return detail::rules::answer(rule, state); }, rule_);
  }

  [[nodiscard]] bool mixes() const { return std::holds_alternative<MixedRule>(rule_); }

  void record(Tape& tape) {
    if (mixes()) tape(std::get<MixedRule>(rule_));
  }

  void prepare(const ProfileSpace& space, ModelOptions& model) const {
    model = std::visit([&](const auto& rule) { return detail::rules::prepare(rule, space, model); },
                       rule_);
  }

 private:
  using Choice =
      std::variant<DeviationRule, AriseRule, AriseGlobalRule, PredictionRule, UncertaintyRule,
                   EpsilonGreedyRule, UcbPneRule, ProbabilityRule, RandomRule, MixedRule>;

  Choice rule_;
};

}  // namespace arise
