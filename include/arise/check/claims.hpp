#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <map>
#include <set>
#include <vector>

#include <arise/check/bets.hpp>
#include <arise/check/claim.hpp>
#include <arise/check/rounds.hpp>
#include <arise/core/types.hpp>

namespace arise::detail {

/// How hard claims are tested.
struct Rigour {
  /// A claim stands when the logarithm of its wealth reaches this.
  double nats = 0;
  /// The fewest calls in all, unless the user has stated the noise or the range.
  Index fewest_calls = 0;
  /// The model's odds are each claim's first wealth.
  bool trusts_model = false;
  /// Paired samples need the noise to be symmetric, so a proof from stated noise does without.
  bool may_pair_stated_noise = false;
};

/// Claims that must all stand: what each has earned, and what it still needs.
struct Claims {
  /// A claim is suspect when its estimate is this many errors too high, and may hope for as many.
  static constexpr double suspicion = 2;
  /// Fewer samples than this cannot tell a false claim from a loud one.
  static constexpr Index fewest_to_doubt = 3;
  /// The quick audit takes the model's word at this many of its deviations.
  static constexpr double model_is_sure = 3;
  /// With nothing stated, this share of a long check's calls is spread evenly, for rare jumps.
  static constexpr double even_share = 0.25;

  Rounds rounds;
  Rigour rigour{};
  std::vector<Claim> all{};

  // These follow from the log, as of the last `read`.
  Assumption assumption = Assumption::no_rare_jump;
  Statements stated{};
  std::vector<Pairing> pairings{};
  int glitches = 0;

  /// Brings the samples and predictions up to date.
  void read(const Findings& found) {
    assumption = found.noise.assumption();
    stated = found.stated;
    pairings.assign(found.log.players(), {});
    for (Claim& claim : all) {
      if (glitches != found.log.echoes().glitches) claim.samples = {};
      rounds.read(claim, found);
      pairings[claim.contrast()[0].player].add(claim.pairing());
    }
    glitches = found.log.echoes().glitches;
    for (Claim& claim : all) claim.now = predict(claim, found.noise, base_calls_of(claim));
  }

  void record(Tape& tape) {
    tape(rigour.nats, rigour.fewest_calls, rounds);
    tape.new_row();
    tape(all);
  }

  /// Whether this call is among the samples. An exact result serves on any seed.
  [[nodiscard]] bool rest_on(const Query& query) const {
    if (!is_exact()) return rounds.has(query);
    for (const Claim& claim : all) {
      for (const Contrast& contrast : claim.contrasts) {
        for (const Addend& term : contrast) {
          if (term.profile == query.profile) return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool is_exact() const { return assumption == Assumption::exact; }
  [[nodiscard]] bool is_stated() const {
    return assumption != Assumption::no_rare_jump && (stated.noise || stated.range);
  }
  [[nodiscard]] Index fewest_calls() const { return is_stated() ? 0 : rigour.fewest_calls; }
  [[nodiscard]] const Pairing& pairing_of(const Claim& claim) const {
    return pairings[claim.contrast()[0].player];
  }

  [[nodiscard]] Prediction predict(const Claim& claim, const Noise& noise, int base_calls) const {
    if (is_exact() && claim.count() > 0) {
      Prediction known{.mean = -infinity};
      for (const Play& play : claim.samples.plays)
        known.mean = std::max(known.mean, play.value.upper);
      return known;
    }
    Prediction next = claim.drawn ? predict_drawn(claim, noise, base_calls)
                                  : claim.predict(noise, base_calls, pairing_of(claim));
    if (assumption != Assumption::range) return next;
    next.reach = 0;
    for (const Addend& term : claim.contrast())
      next.reach += std::max(term.weight, 0.0) * stated.range->width();
    return next;
  }

  [[nodiscard]] Bet bet_on(const Claim& claim, const Prediction& next, int base_calls) const {
    Bet::Kind kind =
        rigour.trusts_model || claim.drawn ? Bet::Kind::close : Bet::Kind::close_and_far;
    if (assumption == Assumption::range) kind = Bet::Kind::range;
    if (assumption == Assumption::stated_noise)
      kind = base_calls > 0 ? Bet::Kind::stated_noise : Bet::Kind::close;
    // A slack that may be nil is still worth a small stake; a suspect's stake is for refuting it.
    const double slack = (claim.allowance - next.mean) * (is_suspect(claim) ? -1 : 1);
    return {kind, next, std::max({slack, next.error, 1e-3 * next.noise})};
  }

  [[nodiscard]] bool is_suspect(const Claim& claim) const {
    return !is_exact() && claim.count() > 0 &&
           claim.now.mean - suspicion * claim.now.error > claim.allowance;
  }

  /// Its mean, if its samples have been unlucky and have missed some of its rare jumps.
  [[nodiscard]] static double hoped_mean(const Claim& claim) {
    if (claim.count() < fewest_to_doubt) return -infinity;
    return claim.now.mean -
           suspicion * (claim.now.error + claim.now.rare / static_cast<double>(claim.count()));
  }

  /// The least allowance, `from` here on, at which the claim has earned these `nats`.
  [[nodiscard]] double upper_bound(const Claim& claim, double nats, double from) const {
    if (is_exact() && claim.count() > 0) return std::max(claim.now.mean, from);
    return edge(claim, from, [&](double gain) { return earned(claim, gain, nats) >= nats; }).upper;
  }

  /// The greatest gain, `from` here on, that the claim's samples show at these `nats`.
  [[nodiscard]] double lower_bound(const Claim& claim, double nats, double from) const {
    if (claim.count() == 0 || claim.now.mean <= from) return from;
    if (is_exact()) return claim.now.mean;
    const auto is_not_shown = [&](double gain) {
      return std::log(wealth(claim.samples.plays, {gain, -1, nats, claim.now.reach})) < nats;
    };
    return edge(claim, from, is_not_shown).lower;
  }

  /// The samples that `claim` would take to earn these `nats` with this slack.
  [[nodiscard]] double samples_for(const Claim& claim, double slack, double nats) const {
    if (slack <= 0 || slack == infinity) return slack > 0 ? 0 : infinity;
    Bet bet = bet_on(claim, claim.now, base_calls_of(claim));
    bet.slack = slack;
    return is_exact() ? 1 : std::max(samples_needed(bet, nats), 1.0);
  }

  /// The samples that its bets should still take; 0 if it stands.
  [[nodiscard]] double lacking(const Claim& claim) const {
    if (claim.fails || (is_exact() && claim.count() > 0)) return 0;
    const double nats = rigour.nats - earned(claim, claim.allowance, rigour.nats);
    return nats > 0 ? samples_for(claim, bet_on(claim, claim.now, 0).slack, nats) : 0;
  }

  /// What each claim still needs, for its bets, its twins and its share of the fewest calls.
  [[nodiscard]] std::vector<double> needs() const {
    std::set<Profile> profiles;
    for (const Claim& claim : all) {
      for (const Addend& term : claim.contrast()) profiles.insert(term.profile);
    }
    const auto spread = static_cast<Index>(even_share * static_cast<double>(rounds.calls()));
    const Index even = fewest_calls() > 0 ? std::max(fewest_calls(), spread) : 0;
    std::vector<double> samples;
    for (const Claim& claim : all) {
      const Index turns = rigour.trusts_model ? 1 : std::ssize(claim.contrasts);
      const Index fewest =
          claim.optional || claim.fails ? 0 : std::max(even / std::ssize(profiles), turns);
      samples.push_back(std::max(lacking(claim), static_cast<double>(fewest - claim.samples.read)));
    }
    return samples;
  }

  /// A forecast of the calls that are still needed.
  [[nodiscard]] double calls_lacking() const {
    const std::vector<double> samples = needs();
    std::map<Profile, double> calls;
    for (Index k = 0; k < std::ssize(all); ++k) {
      for (const Addend& term : all[k].contrast())
        calls[term.profile] = std::max(calls[term.profile], std::ceil(samples[k]));
    }
    double total = 0;
    for (const auto& [x, count] : calls) total += count;
    return std::max(total, static_cast<double>(fewest_calls() - rounds.asked()));
  }

 private:
  [[nodiscard]] Prediction predict_drawn(const Claim& claim, const Noise& noise,
                                         int base_calls) const {
    const DrawnGain& gain = *claim.drawn;
    const double takers = rounds.draws->takers(gain.player, gain.action);
    const double one = std::max(noise.variance(gain.player), rounds.draws->variance(gain.player));
    const double variance = one / (takers + (base_calls == 0 ? Draws::second_call : 0)) +
                            claim.prior.variance + std::pow(noise.rounding(), 2);
    Prediction next = claim.predict(variance, base_calls, takers);
    next.reach =
        std::max({next.reach, rounds.draws->reach(), Draws::reach_in_deviations * next.noise});
    return next;
  }

  [[nodiscard]] int base_calls_of(const Claim& claim) const {
    if (!claim.wagers.empty()) return claim.wagers.back().base_calls;
    if (claim.drawn) return claim.drawn->is_common ? 1 : 0;
    return assumption == Assumption::stated_noise ? 1 : 0;
  }

  /// The logarithm of the claim's wealth, if it had this allowance and needed these `nats`.
  [[nodiscard]] double earned(const Claim& claim, double allowance, double nats) const {
    if (assumption == Assumption::range && allowance >= claim.now.reach) return infinity;
    double odds = 0;
    if (rigour.trusts_model && (claim.optional || claim.count() > 0)) {
      // A Gaussian tail, widened so that the claim stands where the model is sure. The cap lets
      // one contrary sample undo it.
      const double z = (allowance - claim.prior.mean) / std::sqrt(claim.prior.variance + 1e-300);
      odds = std::min(nats * std::pow(std::max(z, 0.0) / model_is_sure, 2), nats + 1);
    }
    return odds + std::log(wealth(claim.samples.plays, {allowance, 1, nats, claim.now.reach}));
  }

  /// Brackets the gain, `from` here on, at which `holds` turns true for good.
  template <std::predicate<double> Holds>
  static Interval edge(const Claim& claim, double from, const Holds& holds) {
    constexpr int steps = 30;
    if (from == infinity || holds(from)) return {from, from};
    Interval bracket{from, from + std::abs(claim.now.mean) + claim.now.error + claim.now.noise};
    for (int step = 0; !holds(bracket.upper); ++step) {
      if (step == steps) return {bracket.upper, infinity};
      bracket = {bracket.upper, 2 * bracket.upper};
    }
    for (int step = 0; step < steps; ++step) {
      const double middle = (bracket.lower + bracket.upper) / 2;
      (holds(middle) ? bracket.upper : bracket.lower) = middle;
    }
    return bracket;
  }
};

}  // namespace arise::detail
