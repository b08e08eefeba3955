#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/games/outcome.hpp>
#include <arise/gp/observations.hpp>
#include <arise/run/check.hpp>

namespace arise::detail {

/// Bets that the mean of some samples D is at most θ, for every θ at once. The wealth is
///
///     W(θ) = Σ_j w_j Π_k clip(1 + λ_j (θ - D_k), 0, 2)
///
/// over a ladder of stakes λ_j, each half the last (Waudby-Smith and Ramdas, arXiv 2010.09686). If
/// the claim is false, W ever reaches 1 / α with a chance of at most α, as docs/trust.md spells
/// out.
class Bet {
 public:
  /// The greatest stake is 2 / `unit`, which must not depend on the samples.
  Bet(Assumption assumption, double unit) : assumption_{assumption}, unit_{unit} {}

  /// `value` has a width only where a failed call counts at either end of a range. `spread` is
  /// known beforehand: the deviation of a stated noise, or the most that |D| can be in a range.
  void add(Interval value, double spread = 0) {
    if (values_.empty() && spread > 0 && assumption_ != Assumption::no_rare_jump) unit_ = spread;
    values_.push_back(value);
    sample_.add(value.upper);
    if (assumption_ != Assumption::stated_noise) return;
    const double weight = std::pow(unit_ / spread, 2);
    precision_ += weight;
    weighted_mean_ += (value.upper - weighted_mean_) * (weight / precision_);
  }

  [[nodiscard]] const std::vector<Interval>& values() const { return values_; }
  [[nodiscard]] double count() const { return sample_.count; }

  /// Of one sample.
  [[nodiscard]] double variance() const {
    return precision_ > 0 ? unit_ * unit_ * count() / precision_
                          : sample_.scatter / std::max(count() - 1, 1.0);
  }

  /// The estimate, raised by `z` standard errors.
  [[nodiscard]] double mean(double z = 0) const {
    return (precision_ > 0 ? weighted_mean_ : sample_.mean) +
           z * std::sqrt(variance() / std::max(count(), 1.0));
  }

  /// With a `side` of -1, the bet is that the mean is at least θ.
  [[nodiscard]] double wealth(double theta, double side = 1) const {
    if (values_.empty()) return 1;
    if (assumption_ == Assumption::exact) return side * (theta - mean()) >= 0 ? infinity : 0;
    static const Ladder halves = falling(0.5, 1);
    static const Ladder weights =
        falling(falling_weight, even_rungs) / falling(falling_weight, even_rungs).sum();
    Ladder each = Ladder::Ones();
    if (assumption_ == Assumption::stated_noise) {
      // Each factor is exp(λX - λ²σ²/2), with λ in proportion to 1 / σ²: a rough call stakes
      // little.
      const Ladder stakes = 4 * halves;
      const double slack = side * (theta - mean()) / unit_;
      return (weights * (precision_ * stakes * (slack - stakes / 2)).min(700.0).exp()).sum();
    }
    const bool has_range = assumption_ == Assumption::range;
    const Ladder stakes = (has_range ? 1 : 2) / unit_ * halves;
    // A range leaves out the stakes that any D could ruin.
    if (has_range) each = (stakes * (unit_ - side * theta) <= 1 + 1e-12).cast<double>();
    for (const Interval& value : values_) {
      const double slack = side > 0 ? theta - value.upper : value.lower - theta;
      each = (each * (1 + stakes * slack).max(0.0).min(2.0)).min(1e300);
    }
    return (weights * each).sum();
  }

  /// The least θ, `from` here on, at which the wealth reaches `goal`. It may be infinite.
  [[nodiscard]] double upper_bound(double goal, double from) const { return edge(goal, from, 1); }

  /// The greatest θ, `from` here on, that the other side's wealth shows the mean to be above.
  [[nodiscard]] double lower_bound(double goal, double from) const { return edge(goal, from, -1); }

 private:
  /// The first few stakes suit gains whose noise is up to a few units, and share most of the weight
  /// evenly. The others, whose weights fall off, suit noise of up to 10⁵ units.
  static constexpr int rungs = 20;
  static constexpr int even_rungs = 6;
  static constexpr double falling_weight = 0.6;

  using Ladder = Eigen::Array<double, rungs, 1>;

  /// ratio^j, after the first `even` rungs.
  static Ladder falling(double ratio, int even) {
    Ladder out;
    for (int j = 0; j < rungs; ++j) out[j] = std::pow(ratio, std::max(j + 1 - even, 0));
    return out;
  }

  /// Bisects, and returns the end at which this side's bet has been won.
  [[nodiscard]] double edge(double goal, double from, double side) const {
    const auto is_past = [&](double theta) { return (wealth(theta, side) >= goal) == (side > 0); };
    if (from == infinity || is_past(from)) return from;
    if (assumption_ == Assumption::exact && count() > 0) return mean();
    if (!is_past(max_utility * max_utility)) return infinity;
    Interval bracket{from, from + unit_};
    for (double step = unit_; !is_past(bracket.upper); step *= 2)
      bracket = {bracket.upper, bracket.upper + step};
    for (int halving = 0; halving < 24; ++halving) {
      const double middle = (bracket.lower + bracket.upper) / 2;
      (is_past(middle) ? bracket.upper : bracket.lower) = middle;
    }
    return side > 0 ? bracket.upper : bracket.lower;
  }

  Assumption assumption_;
  double unit_;
  std::vector<Interval> values_;
  Sample sample_;
  /// For a stated noise, with each sample weighed by (unit / σ)².
  double precision_ = 0;
  double weighted_mean_ = 0;
};

/// An outcome of share p stays out of n samples with the chance (1 - p)ⁿ. These solve for that to
/// be δ.
inline double rarest_seen(double samples, double delta) { return 1 - std::pow(delta, 1 / samples); }
inline double samples_to_see(double rarest, double delta) {
  return std::ceil(std::log(delta) / std::log1p(-rarest));
}

}  // namespace arise::detail
