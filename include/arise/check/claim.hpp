#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include <arise/check/bets.hpp>
#include <arise/check/draws.hpp>
#include <arise/check/noise.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

struct PredictionTuning {
  /// A model that the samples put over this many deviations wrong loses its weight.
  static constexpr double conflict = 3;
  /// However sure it is, the model counts as no more than this many of a claim's samples.
  static constexpr double most_model_weight = 8;
  /// A crowd's model has had hundreds of a drawn gain's samples, so only its variance is raised.
  static constexpr double drawn_doubt = 2;
  /// The search's calls count as this many of a drawn gain's samples, for its noise.
  static constexpr double drawn_variance_weight = 10;
  /// What a player's other claims show of pairing counts as this many of a claim's own repeats.
  static constexpr double pairing_weight = 2.5;
  /// Seeds share nothing if, after this many repeats, pairing leaves this much of the variance.
  static constexpr double pairing_trial = 8;
  static constexpr double useless_pairing = 0.75;
  /// Pairing cancels the jumps of the noise that it cancels, out to this many deviations.
  static constexpr double cancelled_deviations = 4;
  /// Where it leaves under this share of the deviation, differences may be ties with rare steps.
  static constexpr double near_ties = 0.3;
};

/// One term of a weighted sum of utilities.
struct Addend {
  Profile profile;
  Index player = 0;
  double weight = 0;

  void record(Tape& tape) { tape(profile, player, weight); }
};

/// A gain, or a loss, as such a sum. One call of each profile makes one sample of it.
using Contrast = std::vector<Addend>;

/// A bet on the sample of one round.
struct Wager {
  Bet bet{};
  /// 0 if all its calls share the round's seed. Otherwise each has a seed of its own, and the
  /// candidate's utility is the mean of this many calls.
  int base_calls = 0;
  int round = 0;

  void record(Tape& tape) { tape(bet, base_calls, round); }
};

/// The scatter of paired samples, and the scatter that their two sides would have given unpaired.
struct Pairing {
  double paired = 0;
  double unpaired = 0;
  double freedom = 0;
  /// What the model expected of `paired`.
  double modelled = 0;

  void add(const Pairing& other) {
    *this = {paired + other.paired, unpaired + other.unpaired, freedom + other.freedom,
             modelled + other.modelled};
  }

  /// The share of the variance that pairing leaves, as seen and as shrunk towards the `usual`.
  [[nodiscard]] double share() const { return unpaired > 0 ? paired / unpaired : 1; }
  [[nodiscard]] double share(double usual) const {
    return std::lerp(usual, share(), freedom / (freedom + PredictionTuning::pairing_weight));
  }
};

/// An estimate of a mean, with the variance of its error.
struct Estimate {
  double mean = 0;
  double variance = 0;

  /// How far the square of its distance from `raw` is past what their errors explain.
  [[nodiscard]] double conflict_with(const Estimate& raw) const {
    const double explained = std::pow(PredictionTuning::conflict, 2) * (variance + raw.variance);
    return std::max(std::pow(raw.mean - mean, 2) - explained, 0.0);
  }

  [[nodiscard]] Estimate revised_by(const Estimate& raw) const {
    const double doubt = variance + conflict_with(raw);
    const double share = doubt / (doubt + raw.variance + 1e-300);
    return {std::lerp(mean, raw.mean, share), share * raw.variance};
  }
};

/// That the mean of a contrast is at most `allowance`.
struct Claim {
  /// Samples take these in turn. They have one mean, if the declared roles are true.
  std::vector<Contrast> contrasts{};
  double allowance = 0;
  /// The model's, from before the first wager.
  Estimate prior{};
  /// The share of the variance that the model expects pairing to leave.
  double modelled_share = 1;
  /// The model's word will do, if it is sure enough.
  bool optional = false;
  std::vector<Wager> wagers{};
  /// If this is set, the one contrast only stands for the calls that each round draws.
  std::optional<DrawnGain> drawn{};

  // The rest follows from the wagers and the log.

  struct Samples {
    /// How many wagers have been read.
    Index read = 0;
    /// One of its profiles whose failures may hide bad outcomes.
    std::optional<Profile> censored{};
    std::vector<Play> plays{};
    /// Of the paired samples: the values, and their terms of positive and of negative weight.
    Sample paired{};
    Sample gained{};
    Sample forgone{};
    /// Of a drawn gain's rounds with no second call. Its `gained` and `forgone` are the two samples
    /// that each paired value blends.
    Sample unpaired{};
  };
  Samples samples{};
  Prediction now{};
  /// One of its profiles has only failed, or else is infeasible, which voids the claim.
  bool fails = false;
  bool is_void = false;

  void record(Tape& tape) {
    tape.new_row();
    tape(contrasts, drawn, optional, wagers, allowance, prior.mean, prior.variance, modelled_share);
  }

  [[nodiscard]] const Contrast& contrast(Index turn = 0) const {
    return contrasts[turn % std::ssize(contrasts)];
  }
  [[nodiscard]] Index count() const { return std::ssize(samples.plays); }
  [[nodiscard]] Index unread() const { return std::ssize(wagers) - samples.read; }
  [[nodiscard]] bool is_simulated(const SampleLog& log, Index turn = 0) const {
    return std::all_of(contrast(turn).begin(), contrast(turn).end(),
                       [&](const Addend& term) { return log.at(term.profile).works(); });
  }

  [[nodiscard]] Pairing pairing() const {
    const double unpaired = samples.gained.scatter + samples.forgone.scatter;
    return {samples.paired.scatter, unpaired, std::max(samples.paired.count - 1, 0.0),
            modelled_share * unpaired};
  }

  /// The share that pairing should leave here: the model's, as `all` the player's claims correct
  /// it.
  [[nodiscard]] double usual_share(const Pairing& all) const {
    return modelled_share * Pairing{all.paired, all.modelled, all.freedom}.share(1);
  }

  [[nodiscard]] bool may_gain_by_pairing(const Pairing& all) const {
    return all.freedom < PredictionTuning::pairing_trial ||
           modelled_share * all.paired <= PredictionTuning::useless_pairing * all.modelled;
  }

  /// Takes the model's `estimate`, unless earlier calls of the same profiles contradict it. One
  /// call alone only casts doubt.
  void set_prior(Estimate estimate, const SampleLog& log, const Noise& noise) {
    prior = estimate;
    if (drawn || !is_simulated(log)) return;
    Estimate raw;
    bool is_repeated = true;
    for (const Addend& term : contrast()) {
      const Payoffs own = log.payoffs(log.at(term.profile), term.player);
      is_repeated = is_repeated && own.sample.count > 1;
      const bool weighed = noise.assumption() == Assumption::stated_noise;
      raw.mean += term.weight * (weighed ? own.weighted_mean : own.sample.mean);
      raw.variance += term.weight * term.weight *
                      (weighed ? 1 / own.precision
                               : noise.variance(term.profile, term.player) / own.sample.count);
    }
    prior.variance += estimate.conflict_with(raw);
    if (is_repeated && prior.variance > estimate.variance) prior = estimate.revised_by(raw);
  }

  /// For a sample with these `base_calls`. `all` is the pairing of all the player's claims.
  [[nodiscard]] Prediction predict(const Noise& noise, int base_calls, const Pairing& all) const {
    double variance = noise.rounding() * noise.rounding();
    double jump = 0;
    for (const Addend& term : contrast()) {
      variance += term.weight * term.weight * noise.variance(term.profile, term.player) /
                  (term.weight < 0 ? std::max(base_calls, 1) : 1);
      jump = std::max(jump, std::abs(term.weight) * noise.jump(term.profile, term.player));
    }
    const double unpaired = std::sqrt(variance);
    Prediction next{.noise = unpaired};
    if (base_calls == 0 && may_gain_by_pairing(all)) {
      const Pairing own = pairing();
      const double usual = usual_share(all);
      next.noise *= std::sqrt(own.share(usual));
      jump -= PredictionTuning::cancelled_deviations * std::max(unpaired - next.noise, 0.0);
      // The step of a fair coin is √2 deviations of an unpaired difference.
      const double left = std::sqrt(own.freedom > 0 ? own.share() : usual);
      next.reach = std::numbers::sqrt2 * unpaired * (1 - left / PredictionTuning::near_ties);
      for (const Play& play : samples.plays)
        next.reach = std::max(next.reach, std::abs(play.value.upper - samples.paired.mean));
    }
    next.reach = std::max({next.reach, jump, BetTuning::reach_in_deviations * next.noise});
    next.rare = std::max(jump - BetTuning::reach_in_deviations * unpaired, 0.0);
    return with_mean(next);
  }

  /// For a drawn gain, whose samples may have this `variance`, and soon show their own.
  [[nodiscard]] Prediction predict(double variance, int base_calls, double takers) const {
    const Sample& own = base_calls == 0 ? samples.paired : samples.unpaired;
    const double weight = PredictionTuning::drawn_variance_weight;
    Prediction next{.noise = std::sqrt((own.scatter + weight * variance) /
                                       (std::max(own.count - 1, 0.0) + weight))};
    next.reach = BetTuning::reach_in_deviations * next.noise;
    for (Index k = 0; k < count(); ++k) {
      const Play& play = samples.plays[k];
      const bool was_paired = wagers[k].base_calls == 0;
      const double departure =
          std::abs(play.value.upper - (was_paired ? samples.paired : samples.unpaired).mean);
      // A jump that the other kind of round has shown can reach this kind too, and undiluted.
      const double jump = (departure - Draws::reach_in_deviations * play.bet.prediction.noise) *
                          (was_paired ? 1 : std::max(takers, 1.0));
      next.reach = std::max(next.reach, wagers[k].base_calls == base_calls ? departure : jump);
    }
    return with_mean(next);
  }

  [[nodiscard]] Prediction with_mean(Prediction next) const {
    const double variance = next.noise * next.noise;
    const Estimate humbled{
        prior.mean, drawn
                        ? PredictionTuning::drawn_doubt * prior.variance
                        : std::max(prior.variance, variance / PredictionTuning::most_model_weight)};
    const Estimate estimate = count() == 0 ? prior : humbled.revised_by(sample_mean(variance));
    next.mean = estimate.mean;
    next.error = std::sqrt(estimate.variance);
    return next;
  }

  /// `variance` serves for the samples that state none.
  [[nodiscard]] Estimate sample_mean(double variance) const {
    double mean = 0;
    double precision = 0;
    for (const Play& play : samples.plays) {
      const double own = 1 / (play.variance > 0 ? play.variance : variance);
      precision += own;
      mean += (play.value.upper - mean) * (own / precision);
    }
    return {mean, 1 / precision};
  }
};

}  // namespace arise::detail
