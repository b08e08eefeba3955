#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/tableau.hpp>
#include <arise/core/types.hpp>
#include <arise/games/normal_form.hpp>

// Lemke and Howson's pivoting for two players. With positive payoffs C, an equilibrium is a z ≠ 0
// with z >= 0, w = 1 - C z >= 0 and z·w = 0, scaled to probabilities. For players of one role, C is
// their table; otherwise it is [0 A; Bᵀ 0], and z holds both strategies.
namespace arise::detail {

struct PivotTuning {
  static constexpr double rounding = 1e-12;              // ratios this close are tied
  static constexpr double least_pivot = 100 * rounding;  // a smaller one would magnify rounding
  static constexpr double least_weight = 1e-13;  // below it, an action is played only by rounding
};

/// w + C z = 1, with the variables w first.
inline Tableau complementarity(const NormalForm& game) {
  const Index rows = game.size(0);
  const Index columns = game.size(1);
  const Index second = game.first_of_role(1) == 0 ? 0 : rows;
  const Index size = second + columns;
  Tableau tableau{size, 2 * size};
  for (Index a = 0; a < rows; ++a) {
    for (Index b = 0; b < columns; ++b) {
      tableau(a, size + second + b) = 1 + game.table(0)[a * columns + b];
      if (second > 0) tableau(second + b, size + a) = 1 + game.table(1)[a * columns + b];
    }
  }
  for (Index e = 0; e < size; ++e) tableau(e, e) = tableau(e, 2 * size) = 1;
  return tableau;
}

/// The equation whose variable first falls to zero as `entering` rises. Ties go by the columns of
/// w in turn: this lexicographic rule keeps a degenerate game from cycling.
inline std::optional<Index> blocking_equation(const Tableau& tableau, Index entering) {
  std::vector<Index> tied;
  for (Index e = 0; e < tableau.equations(); ++e) {
    if (tableau(e, entering) > PivotTuning::least_pivot) tied.push_back(e);
  }
  for (Index k = -1; tied.size() > 1 && k < tableau.equations(); ++k) {
    const Index column = k < 0 ? tableau.variables() : k;
    double least = infinity;
    for (const Index e : tied) least = std::min(least, tableau(e, column) / tableau(e, entering));
    std::erase_if(tied, [&](Index e) {
      return tableau(e, column) - least * tableau(e, entering) >
             PivotTuning::rounding * (1 + std::abs(tableau(e, column)));
    });
  }
  return tied.empty() ? std::nullopt : std::optional{tied.front()};
}

/// The end of the path on which action `label` may be played without being a best response, with
/// the second player's actions numbered after the first's. Nothing if rounding loses the path, or
/// it is too long.
inline std::optional<Strategies> lemke_howson(const NormalForm& game, Index label,
                                              Index most_steps) {
  Tableau tableau = complementarity(game);
  const Index size = tableau.equations();
  std::vector<Index> basic(size);
  std::iota(basic.begin(), basic.end(), Index{0});
  Index entering = size + label % size;
  for (Index steps = 0; steps == 0 || entering % size != label % size; ++steps) {
    const std::optional<Index> equation = blocking_equation(tableau, entering);
    if (!equation || steps > most_steps) return std::nullopt;
    tableau.pivot(*equation, entering);
    entering = (std::exchange(basic[*equation], entering) + size) % (2 * size);
  }
  Eigen::VectorXd z = filled_vector(size);
  for (Index e = 0; e < size; ++e) {
    const double value = tableau(e, 2 * size);
    if (basic[e] >= size && value > PivotTuning::least_weight) z[basic[e] - size] = value;
  }
  Strategies strategies{z.head(game.size(0)), z.tail(game.size(1))};
  for (Eigen::VectorXd& each : strategies) each /= each.sum();
  return strategies;
}

}  // namespace arise::detail
