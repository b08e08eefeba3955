#include "suite/cases.hpp"

#include <arise/games/exact_loss.hpp>

#include "suite/suite.hpp"

namespace bench {

double Case::loss(const arise::Result& result) const {
  if (mixed_loss && !result.strategies.empty()) return mixed_loss(result.strategies);
  return arise::exact_loss(truth, result.answer(truth.space()));
}

const std::vector<NamedCase>& all_cases() {
  static const std::vector<NamedCase> all = [] {
    std::vector<NamedCase> cases = markets();
    cases.insert(cases.end(), traps().begin(), traps().end());
    cases.insert(cases.end(), crowds().begin(), crowds().end());
    for (const auto* games : {&suite(), &reach_suite(), &mixed_suite()}) {
      for (const SuiteGame& each : *games) {
        const auto simulator = [&each](const arise::Query& query) -> arise::Outcome {
          arise::Random random{query.seed};
          return each.game.simulate(query.profile, random);
        };
        const arise::Options options{
            .budget = 6000, .initial = each.initial, .epsilon = each.epsilon};
        cases.push_back({each.name, [=, &each](std::uint64_t /*seed*/) {
                           return Case{each.game, simulator, options};
                         }});
      }
    }
    return cases;
  }();
  return all;
}

Case make_case(std::string_view name, std::uint64_t seed) {
  for (const NamedCase& each : all_cases()) {
    if (each.name != name) continue;
    Case made = each.make(seed);
    made.options.seed = seed;
    return made;
  }
  throw arise::InvalidInput{"there is no case '" + std::string{name} + "'"};
}

}  // namespace bench
