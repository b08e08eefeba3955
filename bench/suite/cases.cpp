#include "suite/cases.hpp"

#include <arise/games/exact_loss.hpp>

#include "suite/suite.hpp"

namespace bench {

double Case::loss(const arise::Result& result) const {
  const arise::ProfileSpace& space = truth.space();
  if (!against_mixture || result.strategies.empty())
    return arise::exact_loss(truth, result.answer(space));
  double total = 0;
  for (const std::vector<arise::Index>& twins : space.twins(result.answer(space).likeliest())) {
    const Eigen::VectorXd own = payoffs(result, twins[0]);
    total +=
        static_cast<double>(twins.size()) * (own.maxCoeff() - own.dot(result.strategies[twins[0]]));
  }
  return total;
}

Eigen::VectorXd Case::payoffs(const arise::Result& result, arise::Index player) const {
  if (!result.strategies.empty()) return against_mixture(result.strategies, player);
  Eigen::VectorXd paid(truth.space().actions(player).size());
  for (arise::Index a = 0; a < paid.size(); ++a)
    paid[a] = truth.utilities(truth.space().deviate(result.profile, player, a))[player];
  return paid;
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
