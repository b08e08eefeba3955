#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/space/tape.hpp>

// Bets on the claim that samples D have a mean of at most θ. Wealth starts at 1 and is a fair game
// if the claim is false, so it ever reaches 1 / δ with a chance of at most δ (Ville's inequality).
// A bet is placed before its sample is drawn: a wrong prediction costs samples, never validity.
namespace arise::detail {

struct BetTuning {
  /// Gaussian noise stays within this many deviations in all but one sample of 740.
  static constexpr double reach_in_deviations = 3;
  /// The share of its wealth that a bet may lose to a jump of its full reach.
  static constexpr double most_at_risk = 0.9;
  /// Held back at first and released as 1 / √samples, so that ruin is not final.
  static constexpr double reserve = 0.04;
  /// A bet was rash if a later jump would have cost it this many times its wealth.
  static constexpr double forfeit = 2;
  /// The far bet runs for this many samples. By then the close bet grows as fast.
  static constexpr int far_samples = 6;
  /// A slack of this many deviations is far.
  static constexpr double far_slack = 1.3;
  /// The share of the first wealth that goes on the bet that the prediction does not favour.
  static constexpr double hedge = 0.04;
  /// Of the far bet's Student-t density: heavy enough to survive a model that is too sure.
  static constexpr double freedom = 6;
};

struct Prediction {
  double mean = 0;
  /// The deviation of `mean`, and that of one sample.
  double error = 0;
  double noise = 0;
  /// How far from the mean a sample may fall.
  double reach = 0;
  /// How much of that is a jump too rare for the noise to include.
  double rare = 0;
};

struct Bet {
  enum class Kind : char {
    /// exp(λX - λ²σ² / 2) for the slack X = θ - D: fair for sub-Gaussian noise of the stated σ.
    stated_noise,
    /// 1 + λX, with λX > -1 over the stated range: always fair.
    range,
    /// 1 + λX clipped to [0, 2]: fair for symmetric noise, and for any that keeps λX > -1.
    close,
    /// A close bet, beside which the first samples' predicted density is set against the greatest
    /// that a Gaussian of mean θ or more can give them: fair for Gaussian noise of any size.
    close_and_far
  };

  Kind kind = Kind::close;
  Prediction prediction{};
  /// The predicted size of X, which is positive.
  double slack = 0;

  void record(Tape& tape) {
    tape(kind, slack, prediction.mean, prediction.error, prediction.noise, prediction.reach,
         prediction.rare);
  }

  /// Kelly's λ, as far as the reach allows.
  [[nodiscard]] double stake() const {
    const double downside = std::max(prediction.reach - slack, prediction.noise);
    return std::min(slack / (prediction.noise * prediction.noise),
                    BetTuning::most_at_risk / downside);
  }

  [[nodiscard]] double far_scale() const {
    return std::max(prediction.noise, prediction.reach / BetTuning::reach_in_deviations);
  }

  [[nodiscard]] bool is_far() const {
    return kind == Kind::close_and_far && slack > BetTuning::far_slack * far_scale();
  }
};

/// A bet with its sample.
struct Play {
  Bet bet{};
  /// One value, unless failures may have hidden it.
  Interval value{};
  /// Of the value, if the noise is stated.
  double variance = 0;
};

/// What a series of plays is asked to show.
struct Hypothesis {
  double allowance = 0;
  /// 1 to show that the mean is at most the allowance, and -1 that it is at least that.
  double side = 1;
  /// The logarithm of the wealth at which it stands.
  double nats = 0;
  /// With a stated range, the greatest size of a sample. Otherwise the widest jump known by now.
  double reach = 0;

  [[nodiscard]] double slack(const Play& play) const {
    return side > 0 ? allowance - play.value.upper : play.value.lower - allowance;
  }
};

/// What one play multiplies the wealth by.
inline double payout(const Play& play, const Hypothesis& hypothesis) {
  const Bet& bet = play.bet;
  const double slack = hypothesis.slack(play);
  if (bet.kind == Bet::Kind::stated_noise) {
    // Past √(2·nats) deviations, a greater stake only makes it harder to win at once.
    const double sigma = std::sqrt(play.variance);
    const double stake = std::min(bet.slack / sigma, std::sqrt(2 * hypothesis.nats));
    return std::exp(std::min(stake * (slack / sigma - stake / 2), 50.0));
  }
  if (bet.kind == Bet::Kind::range) {
    const bool negative = hypothesis.side < 0 || hypothesis.allowance < 0;
    const double most = BetTuning::most_at_risk / (hypothesis.reach * (negative ? 2 : 1));
    const double kelly = bet.slack / std::pow(std::hypot(bet.slack, bet.prediction.noise), 2);
    return std::max(1 + std::min(kelly, most) * slack, 0.0);
  }
  return 1 + std::clamp(bet.stake() * slack, -1.0, 1.0);
}

/// Whether a jump that has shown since would have cost this bet far more than it could pay.
inline bool was_rash(const Bet& bet, const Hypothesis& hypothesis) {
  return bet.kind != Bet::Kind::stated_noise && bet.kind != Bet::Kind::range &&
         bet.stake() * (hypothesis.reach - bet.slack) > BetTuning::forfeit;
}

/// The far bet's wealth after the first `count` plays.
inline double far_wealth(const std::vector<Play>& plays, Index count,
                         const Hypothesis& hypothesis) {
  constexpr double nu = BetTuning::freedom;
  const double log_peak =
      std::log(std::tgamma((nu + 1) / 2) / std::tgamma(nu / 2) / std::sqrt(nu * std::numbers::pi));
  double log_density = 0;
  double sum = 0;
  double squares = 0;
  for (Index k = 0; k < count; ++k) {
    const Bet& bet = plays[k].bet;
    const double scale = std::hypot(bet.far_scale(), bet.prediction.error);
    const double miss = (plays[k].value.upper - bet.prediction.mean) / scale;
    log_density += log_peak - std::log(scale) - (nu + 1) / 2 * std::log1p(miss * miss / nu);
    sum += hypothesis.slack(plays[k]);
    squares += std::pow(hypothesis.slack(plays[k]), 2);
  }
  const auto n = static_cast<double>(count);
  const double allowed_for =
      std::max(BetTuning::forfeit * plays.front().bet.prediction.reach, sum / n);
  if (sum <= 0 || hypothesis.reach > allowed_for) return 0;
  const double log_rival = -n / 2 * (std::log(2 * std::numbers::pi * squares / n) + 1);
  return std::exp(std::min(log_density - log_rival, 50.0));
}

inline double wealth_from(const std::vector<Play>& plays, const Hypothesis& hypothesis,
                          bool counts_rash) {
  if (plays.empty()) return 1;
  double reserve = BetTuning::reserve;
  double on_far = 0;
  if (plays.front().bet.kind == Bet::Kind::close_and_far)
    on_far = (1 - reserve) * (plays.front().bet.is_far() ? 1 - BetTuning::hedge : BetTuning::hedge);
  double in_play = 1 - reserve - on_far;
  const Index far_count = std::min<Index>(std::ssize(plays), BetTuning::far_samples);
  for (Index count = 1; count <= std::ssize(plays); ++count) {
    if (counts_rash || !was_rash(plays[count - 1].bet, hypothesis))
      in_play = std::min(in_play * payout(plays[count - 1], hypothesis), 1e100);
    if (count == far_count && on_far > 0) in_play += on_far * far_wealth(plays, count, hypothesis);
    const double kept = BetTuning::reserve / std::sqrt(static_cast<double>(count + 1));
    in_play += std::exchange(reserve, kept) - kept;
  }
  return in_play + reserve;
}

/// Rash bets keep their net losses and forfeit their net winnings, so it stays at most a fair game.
inline double wealth(const std::vector<Play>& plays, const Hypothesis& hypothesis) {
  const double all = wealth_from(plays, hypothesis, /*counts_rash=*/true);
  const bool any_rash = std::any_of(
      plays.begin(), plays.end(), [&](const Play& play) { return was_rash(play.bet, hypothesis); });
  return any_rash ? std::min(all, wealth_from(plays, hypothesis, /*counts_rash=*/false)) : all;
}

/// How many samples such a bet should take to gain `nats`.
inline double samples_needed(const Bet& bet, double nats) {
  const Prediction& predicted = bet.prediction;
  if (bet.kind == Bet::Kind::stated_noise)
    return 2 * nats * std::pow(predicted.noise / bet.slack, 2);
  const double won = std::min(bet.stake() * bet.slack, 1.0);
  const double close =
      nats / (std::log1p(won) - std::pow(bet.stake() * predicted.noise / (1 + won), 2) / 2);
  if (!bet.is_far()) return close;
  const auto log_ratio = [&](double size) {
    return std::log(std::hypot(1, size / bet.far_scale()));
  };
  return std::min(close, (nats + log_ratio(predicted.error)) / log_ratio(bet.slack));
}

}  // namespace arise::detail
