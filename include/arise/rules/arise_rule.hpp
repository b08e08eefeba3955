#pragma once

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
    std::vector<Bounds> utilities = bounds(state.posterior);
    const Mask within = options_.global ? Mask{Mask::Constant(grid.size(), true)}
                                        : region_of_interest(loss_bounds(grid, utilities)).members;
    Profile query = state.best(grid, acquisition(grid, utilities, within));
    if (options_.nested) earlier_ = std::move(utilities);
    return query;
  }

  [[nodiscard]] Answer answer(const SearchState& state) const {
    const Grid& grid = state.posterior.grid();
    const Bounds loss = loss_bounds(grid, bounds(state.posterior));
    const Region region = region_of_interest(loss);
    const Eigen::ArrayXd upper = region.members.select(loss.upper, infinity);
    // The least lower bound of all lies in the region, which is one of its sublevel sets.
    return {state.best(grid, -loss.lower),
            RegionSummary{
                region.size(), region.no_equilibrium, {loss.lower.minCoeff(), upper.minCoeff()}}};
  }

 private:
  [[nodiscard]] std::vector<Bounds> bounds(const Posterior& posterior) const {
    std::vector<Bounds> utilities = utility_bounds(posterior, options_.beta);
    for (Index i = 0; i < std::ssize(earlier_); ++i) nest(utilities[i], earlier_[i]);
    return utilities;
  }

  AriseOptions options_;
  std::vector<Bounds> earlier_;
};

}  // namespace arise
