#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/paper/loss_bounds.hpp>
#include <arise/paper/region.hpp>
#include <arise/run/result.hpp>
#include <arise/space/grid.hpp>
#include <arise/surrogate/model_options.hpp>

namespace arise {

struct AriseOptions {
  /// Intervals reach √β standard deviations each way. `theory::beta` gives the value that the
  /// theorems need.
  double beta = 4;
  /// Intersect each interval with its earlier ones. With a fixed model, the region then only
  /// shrinks.
  bool nested = false;
  /// Theorem 1's variant: the acquisition ranges over all profiles, not over the region.
  bool global = false;
};

struct SearchState;

/// What `AriseRule` needs of a solver's `SearchState`.
template <class S>
concept GridSearch = requires(const S& state, const Eigen::ArrayXd& score) {
  { state.best(state.posterior.grid(), score) } -> std::same_as<Profile>;
};

/// The choices of Algorithm 1 in Han, Zhang and Chen (UAI 2024). `Arise` makes its loop from them,
/// and with `next` and `answer` they are a `Rule` for any solver.
///
///     AriseRule{{.beta = theory::beta(space, 100, 0.05), .nested = true}}
class AriseRule {
 public:
  AriseRule() = default;
  explicit AriseRule(AriseOptions options) : options_{options} {
    detail::require(std::isfinite(options.beta) && options.beta >= 0, "beta is ", options.beta,
                    "; it must be finite and not negative");
  }

  /// This round's intervals. They last until the next round, or until the model changes.
  template <GridModel M>
  UtilityBounds bounds(const M& model) {
    if (!options_.nested) return {model, options_.beta};
    std::vector<Bounds> latest = utility_bounds(model, options_.beta);
    for (Index i = 0; i < std::ssize(earlier_); ++i) nest(latest[i], earlier_[i]);
    return earlier_ = std::move(latest);
  }

  /// The profiles that the acquisition ranges over. An empty mask stands for all.
  [[nodiscard]] Mask region(const Grid& grid, const UtilityBounds& utilities) const {
    return options_.global ? Mask{} : RegionOfInterest{grid, utilities}.members;
  }

  /// The bounds from which the answer is taken. They leave the nested intervals as they are.
  template <GridModel M>
  [[nodiscard]] LossBounds last_bounds(const Grid& grid, const M& model) const {
    AriseRule copy = *this;
    return {grid, copy.bounds(model)};
  }

  static RegionSummary summary(const LossBounds& loss) {
    const RegionOfInterest region{loss};
    double least_upper = infinity;
    for (Index k = 0; k < loss.upper.size(); ++k)
      least_upper = region.members[k] ? std::min(least_upper, loss.upper[k]) : least_upper;
    return {region.size(), region.no_equilibrium, {loss.lower.minCoeff(), least_upper}};
  }

  /// Makes a solver's model the paper's.
  static void prepare(const ProfileSpace& space, ModelOptions& model) {
    require_enumerable(space);
    model.who_bids_more = model.shared_seeds = model.robust = false;
  }

  /// Lines 4 and 5.
  template <GridSearch State = SearchState>
  Profile next(const State& state, Random& /*random*/) {
    const Grid& grid = state.posterior.grid();
    const UtilityBounds utilities = bounds(state.posterior);
    return state.best(grid, acquisition(grid, utilities, region(grid, utilities)));
  }

  /// Line 8.
  template <GridSearch State = SearchState>
  [[nodiscard]] Answer answer(const State& state) const {
    const LossBounds loss = last_bounds(state.posterior.grid(), state.posterior);
    return {state.best(state.posterior.grid(), -loss.lower), summary(loss)};
  }

 private:
  AriseOptions options_;
  std::vector<Bounds> earlier_;
};

}  // namespace arise
