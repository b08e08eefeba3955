#pragma once

#include <cmath>
#include <map>
#include <vector>

#include <arise/check/statements.hpp>
#include <arise/model/posterior.hpp>
#include <arise/search/gains.hpp>

namespace arise::detail {

/// Turns the model's standard errors into those that a result shows. The model takes its kernel for
/// true, and the few scenarios that a search reuses for all that there are.
class ModelErrors {
 public:
  ModelErrors(const Posterior& posterior, const Findings& found, const MixedProfile& x)
      : misfit_{misfit_at(x)} {
    if (!posterior.shares_noise()) return;
    std::map<Seed, double> uses;
    for (const Call& call : found.log.calls()) uses[call.query.seed] += call.outcome ? 1 : 0;
    double squares = 0;
    for (const auto& [seed, count] : uses) squares += count * count;
    // Kish's effective number: a seed that most calls share counts for little more than one.
    seeds_ = std::pow(found.log.successes(), 2) / squares;
    // A player's own values may never have varied in the scenarios so far.
    for (Index i = 0; i < posterior.players(); ++i)
      spread_ += std::pow(posterior.process(i).prior().scale, 2);
    spread_ = std::sqrt(spread_ / static_cast<double>(posterior.players()));
  }

  /// After m seeds, the next scenario is unlike them all with a chance of about 1 / (m + 1).
  [[nodiscard]] double of_utility(double error) const {
    return std::hypot(misfit_ * error, unseen_utility * spread_ / (seeds_ + 1));
  }

  /// Of the gains at `x` along `player`'s line.
  void widen(Gains& gains, const MixedProfile& x, Index player) const {
    for (double& error : gains.standard_error)
      error = std::hypot(misfit_ * error, unseen_gain(spread_, seeds_));
    if (!x.mixes(player)) gains.standard_error[gains.line.position(x.likeliest())] = 0;
  }

  /// That of the mean of a few samples of a gain, by Student's t, where a call has this `noise`.
  static double of_samples(double error, double samples, double noise) {
    return std::hypot((1 + 1.5 / std::max(samples - 1, 1.0)) * error, unseen_gain(noise, samples));
  }

 private:
  /// Most of a scenario cancels in a gain, so an unseen one soon matters little.
  static double unseen_gain(double spread, double seeds) {
    return 2.5 * spread / std::pow(seeds + 1, 2);
  }

  /// Values range over about this many of their standard deviations.
  static constexpr double unseen_utility = 4;

  double misfit_;
  double seeds_ = infinity;
  double spread_ = 0;
};

}  // namespace arise::detail
