#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <arise/games/formula_game.hpp>
#include <arise/run/options.hpp>

namespace bench {

/// A simulator, with the expected utilities that score its answers.
struct Case {
  arise::FormulaGame truth;
  std::function<arise::Outcome(const arise::Query&)> simulator;
  /// With its target and budget.
  arise::Options options;
  /// For a game whose mixtures have too many situations to sum: what each action pays a player.
  std::function<Eigen::VectorXd(const arise::Strategies&, arise::Index)> against_mixture{};

  [[nodiscard]] double loss(const arise::Result& result) const;

  /// What each of `player`'s listed actions pays them at a pure answer, or at a crowd's.
  [[nodiscard]] Eigen::VectorXd payoffs(const arise::Result& result, arise::Index player) const;
};

/// Some cases differ from seed to seed.
struct NamedCase {
  std::string name;
  std::function<Case(std::uint64_t seed)> make;
};

/// The seed decides a scenario, and the noise is far above the gains that matter.
const std::vector<NamedCase>& markets();

/// One of them under another rule: the price in `newsvendor`, the imports for each unit of the
/// price in `merit`, the cap in `scarcity`, or the third bidder's top value in `sealed`.
Case market_at(std::string_view name, double value);

/// Small games on which a stopping rule is easily fooled.
const std::vector<NamedCase>& traps();

/// Many players of one or two roles. Each seed is another game.
const std::vector<NamedCase>& crowds();

/// Those, and the games of the suites.
const std::vector<NamedCase>& all_cases();

/// Its options have this seed too. Throws `arise::InvalidInput` for an unknown name.
Case make_case(std::string_view name, std::uint64_t seed);

}  // namespace bench
