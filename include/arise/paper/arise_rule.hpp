#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/paper/loss_bounds.hpp>
#include <arise/paper/region.hpp>
#include <arise/paper/theory.hpp>
#include <arise/search/answer.hpp>
#include <arise/search/search_state.hpp>

namespace arise {

struct AriseOptions {
  /// Intervals reach √β deviations each way. `theory::beta` gives the value that the theorems need.
  double beta = 4;
  /// Intersect each interval with its earlier ones. With a fixed model, the region then only
  /// shrinks.
  bool nested = false;
  /// Theorem 1's variant: the acquisition ranges over all profiles, not over the region.
  bool global = false;
};

/// Lines 4, 5 and 8 of Algorithm 1 in Han, Zhang and Chen (UAI 2024), as a `Rule` for any solver.
/// `Arise` in loop/arise.hpp is the whole loop.
///
///     AriseRule{{.beta = theory::beta(space, 100, 0.05), .nested = true}}
class AriseRule {
 public:
  AriseRule() = default;
  explicit AriseRule(AriseOptions options) : options_{options} {
    detail::require(std::isfinite(options.beta) && options.beta >= 0, "beta is ", options.beta,
                    "; it must be finite and not negative");
  }

  static void prepare(const ProfileSpace& space, ModelOptions& model) {
    require_enumerable(space);
    model.who_bids_more = model.shared_seeds = model.robust = false;
  }

  /// The profile whose loss is least certain within the region of interest.
  Profile next(const SearchState& state, Random& /*random*/) {
    const Grid& grid = state.posterior.grid();
    if (options_.nested) earlier_ = nested(state.posterior);
    const UtilityBounds utilities =
        options_.nested ? UtilityBounds{earlier_} : UtilityBounds{state.posterior, options_.beta};
    if (options_.global) return state.best(grid, acquisition(grid, utilities));
    const RegionOfInterest region{grid, utilities};                // line 4
    return state.best(grid, region.acquisition(grid, utilities));  // line 5
  }

  /// Line 8: the least LCB_f in the last region.
  [[nodiscard]] Answer answer(const SearchState& state) const {
    const Grid& grid = state.posterior.grid();
    const LossBounds loss = options_.nested ? LossBounds{grid, nested(state.posterior)}
                                            : LossBounds{grid, {state.posterior, options_.beta}};
    const RegionOfInterest region{loss};
    double least_upper = infinity;
    for (Index k = 0; k < grid.size(); ++k)
      least_upper = region.members[k] ? std::min(least_upper, loss.upper[k]) : least_upper;
    // The least lower bound of all lies in the region, which is one of its sublevel sets.
    return {
        state.best(grid, -loss.lower),
        RegionSummary{region.size(), region.no_equilibrium, {loss.lower.minCoeff(), least_upper}}};
  }

 private:
  [[nodiscard]] std::vector<Bounds> nested(const Posterior& posterior) const {
    std::vector<Bounds> utilities = utility_bounds(posterior, options_.beta);
    for (Index i = 0; i < std::ssize(earlier_); ++i) nest(utilities[i], earlier_[i]);
    return utilities;
  }

  AriseOptions options_;
  std::vector<Bounds> earlier_;
};

}  // namespace arise
