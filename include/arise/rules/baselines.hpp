#pragma once

#include <arise/rules/rule.hpp>

// Rules to compare with. All run on the default rule's model and answer with the leader.
namespace arise {

/// ARISE without its region: the widest loss interval of all.
struct AriseGlobalRule {
  double beta = 4;

  Profile next(const SearchState& state, Random& random) const;
};

/// The least loss under the posterior means.
struct PredictionRule {
  static Profile next(const SearchState& state, Random& random);
};

/// The greatest sum of the players' standard deviations.
struct UncertaintyRule {
  static Profile next(const SearchState& state, Random& random);
};

/// `UncertaintyRule` with probability `exploration`, and otherwise `PredictionRule`.
struct EpsilonGreedyRule {
  double exploration = 0.1;

  Profile next(const SearchState& state, Random& random) const;
};

/// Tay, Nguyen, Foo and Low (AISTATS 2023): the profile whose greatest gain has the least lower
/// bound, or the best response of its most tempted player, whichever is less certain.
struct UcbPneRule {
  double beta = 4;

  Profile next(const SearchState& state, Random& random) const;
};

/// Picheny, Binois and Habbal (2019): the greatest Π_i P(x_i is best on its line), from draws.
struct ProbabilityRule {
  int draws = 32;
  /// Wins added to every count: none in a few draws is not a chance of zero.
  double pseudocount = 0.01;

  Profile next(const SearchState& state, Random& random) const;
};

/// Uniformly random profiles.
struct RandomRule {
  static void prepare(const ProfileSpace& /*space*/, ModelOptions& /*model*/) {}

  static Profile next(const SearchState& state, Random& random);
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/rules/baselines.ipp>
#endif
