#pragma once

#include <cmath>

#include <arise/core/error.hpp>

namespace arise {

enum class Fitting : char {
  /// By marginal likelihood, with weak priors on the hyperparameters.
  with_priors,
  likelihood_only,
  /// The kernel stays as given, with a signal variance of 1 and a noise variance of 0.01.
  fixed
};

/// How each player's utility is modelled. The defaults are meant for every game.
struct ModelOptions {
  Fitting fitting = Fitting::with_priors;
  /// Refit when the data have grown by this factor. 1 refits every round.
  double refit_growth = 1.2;
  /// Random starts at each fit, beside the last fit and the kernel as given.
  int restarts = 0;
  /// Scale the actions to the unit box, and each player's utilities to mean 0 and deviation 1.
  bool standardise = true;
  /// Where players' actions can be compared, let the default kernel jump as one passes another.
  bool who_bids_more = true;
  /// Learn how much noise the calls on one seed share, and let the search pair them.
  bool shared_seeds = true;
  /// Keep wild values and penalties out of the smooth model.
  bool robust = true;

  /// Whether a fit would change nothing.
  [[nodiscard]] bool is_fixed() const { return fitting == Fitting::fixed && !standardise; }

  void validate() const {
    detail::require(std::isfinite(refit_growth) && refit_growth >= 1, "model.refit_growth is ",
                    refit_growth, "; it must be at least 1");
    detail::require(restarts >= 0, "model.restarts is ", restarts, "; it must not be negative");
  }
};

}  // namespace arise
