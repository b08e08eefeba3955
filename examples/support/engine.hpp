#pragma once

#include <string>
#include <vector>

#include <arise/rules/named_rule.hpp>
#include <arise/solver/solver.hpp>

// The library's solver, compiled once for all the programs here.
extern template class arise::Solver<arise::NamedRule>;
extern template class arise::Solver<arise::AriseRule>;
extern template class arise::Solver<arise::MixedRule>;
extern template class arise::Solver<>;

namespace examples {

using Engine = arise::Solver<arise::NamedRule>;

inline std::vector<std::string> rule_names() {
  return {arise::NamedRule::names.begin(), arise::NamedRule::names.end()};
}

}  // namespace examples
