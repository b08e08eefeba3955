#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/loss_bounds.hpp>
#include <arise/bounds/region.hpp>
#include <arise/bounds/theory.hpp>
#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/rules/rule.hpp>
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

/// ARISE as published (Han, Zhang and Chen, UAI 2024): simulate the profile whose loss is least
/// certain within the region of interest, and answer with the least lower bound on the loss.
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
    model.who_bids_more = false;
  }

  Profile next(const SearchState& state, Random& /*random*/) {
    const Grid& grid = state.posterior.grid();
    if (options_.nested) earlier_ = nested(state.posterior);
    const UtilityBounds utilities =
        options_.nested ? UtilityBounds{earlier_} : UtilityBounds{state.posterior, options_.beta};
    const Mask within = options_.global ? Mask{} : region_of_interest(grid, utilities).members;
    return state.best(grid, acquisition(grid, utilities, within));
  }

  [[nodiscard]] Answer answer(const SearchState& state) const {
    const Grid& grid = state.posterior.grid();
    const Bounds loss = options_.nested ? loss_bounds(grid, nested(state.posterior))
                                        : loss_bounds(grid, {state.posterior, options_.beta});
    const Region region = region_of_interest(loss);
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
