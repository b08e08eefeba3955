#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Core>

#include <arise/check/claims.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>

namespace arise::detail {

struct SamplingTuning {
  /// Claims join in waves, most doubtful first, so that a bad candidate fails early and the model
  /// learns on the way. Each wave is this share of those before it, and costs calls of the base.
  static constexpr double wave_growth = 0.35;
  static constexpr double first_wave = 8;
  /// Stated bets hardly need the model, so their waves grow faster.
  static constexpr double stated_wave_growth = 3;
  /// One plan gives a claim at most this share of the samples that it has had, or still needs.
  static constexpr double batch = 0.125;
  /// With the noise stated, a claim tries pairing if it needs more samples than this.
  static constexpr double worth_pairing = 16;
  /// A far bet keeps its number of base calls to the end, when few claims may be left to share
  /// them.
  static constexpr int far_base_calls = 3;
  /// Deviations that only fail are left out once each has failed on this many seeds, and together
  /// on enough to show that they work less often than `rarely`.
  static constexpr double failing_seeds = 5;
  static constexpr double rarely = 0.1;
};

/// Which claims to sample next. It lasts only while the claims and the log stand still.
class SamplingPlan {
 public:
  SamplingPlan(Claims& claims, const Findings& found)
      : claims_{claims}, found_{found}, counts_(claims.all.size()) {
    const auto failing =
        std::count_if(claims.all.begin(), claims.all.end(),
                      [](const Claim& claim) { return claim.fails && !claim.is_void; });
    failing_seeds_ =
        std::max(SamplingTuning::failing_seeds,
                 claims.rigour.nats / SamplingTuning::rarely / std::max<double>(failing, 1));
    Eigen::ArrayXd margin(std::ssize(claims.all));
    for (Index k = 0; k < margin.size(); ++k) {
      const Claim& claim = claims.all[k];
      margin[k] = (claim.allowance - claim.now.mean) / (claim.now.error + claim.now.noise + 1e-300);
      waits_ = waits_ || (claim.fails ? !is_left_out(claim) : claim.unread() > 0);
    }
    order_ = least(margin, margin.size());
    if (!plan_suspects() && !plan_bets()) plan_closing();
    std::erase_if(order_, [&](Index k) { return counts_[k] == 0; });
  }

  /// Nothing is wanted, and nothing is awaited.
  [[nodiscard]] bool is_complete() const { return order_.empty() && !waits_; }

  /// Places the bets, and lays out their calls.
  void carry_out() {
    const auto unpaired = std::count_if(order_.begin(), order_.end(),
                                        [&](Index k) { return !is_paired(claims_.all[k]); });
    std::vector<Wager> wagers(claims_.all.size());
    const bool moves = claims_.rounds.draws && second_calls_pay();
    for (const Index k : order_) {
      const Claim& claim = claims_.all[k];
      int calls = claim.drawn && claim.drawn->is_common && !moves ? 1 : 0;
      if (!claim.drawn) calls = base_calls(claim, static_cast<double>(unpaired));
      wagers[k] = {claims_.bet_on(claim, claims_.predict(claim, found_.noise, calls), calls),
                   calls};
    }
    while (!order_.empty()) {
      for (const Index k : order_) claims_.rounds.place(claims_.all[k], wagers[k], found_);
      claims_.rounds.close_round();
      std::erase_if(order_, [&](Index k) { return --counts_[k] == 0; });
    }
  }

 private:
  /// Stated noise gains nothing by pairing and says nothing of it, so only a dear claim tries it.
  [[nodiscard]] bool is_paired(const Claim& claim) const {
    const bool may_help = claim.may_gain_by_pairing(claims_.pairing_of(claim));
    if (claims_.assumption != Assumption::stated_noise)
      return may_help || !claims_.rounds.has_base();
    return claims_.rigour.may_pair_stated_noise && claims_.rounds.has_base() && may_help &&
           (claim.samples.paired.count > 0 ||
            claims_.lacking(claim) > SamplingTuning::worth_pairing);
  }

  /// A crowd's first call serves every open claim, and a second call only one. The second calls pay
  /// when together they cost less than the first calls that would teach those claims as much.
  [[nodiscard]] bool second_calls_pay() const {
    double cost = 0;
    for (const Index k : order_) {
      const Claim& claim = claims_.all[k];
      if (!claim.drawn->is_common) continue;
      const double ratio = claims_.predict(claim, found_.noise, 1).noise /
                           claims_.predict(claim, found_.noise, 0).noise;
      cost += 1 / std::max(ratio * ratio - 1, 1e-9);
    }
    return cost < 1;
  }

  /// k unpaired claims that share m calls of the base have the least variance for their cost at
  /// m = √k. That is no help to one that a single sample settles, or where calls differ in noise.
  [[nodiscard]] int base_calls(const Claim& claim, double unpaired) const {
    const bool is_far = claims_.assumption == Assumption::no_rare_jump &&
                        std::ssize(claim.wagers) < BetTuning::far_samples;
    if (is_far && !claim.wagers.empty()) return claim.wagers[0].base_calls;
    if (is_paired(claim)) return 0;
    const bool calls_differ =
        claims_.assumption == Assumption::stated_noise && !claims_.stated.noise;
    if (!claims_.rounds.has_base() || calls_differ || (!is_far && claims_.lacking(claim) < 2))
      return 1;
    const auto best = static_cast<int>(std::sqrt(unpaired));
    return is_far ? std::min(best, SamplingTuning::far_base_calls) : best;
  }

  [[nodiscard]] bool is_left_out(const Claim& claim) const {
    if (claim.is_void || claim.drawn) return true;
    for (const Contrast& contrast : claim.contrasts) {
      for (const Addend& term : contrast) {
        const Record& record = found_.log.at(term.profile);
        if (found_.failures.is_given_up(record) && record.pending == 0 &&
            (found_.is_exact() || static_cast<double>(record.seeds.size()) >= failing_seeds_))
          return true;
      }
    }
    return false;
  }

  /// A claim that looks false comes before all others for a while: it may save their calls.
  bool plan_suspects() {
    bool any = false;
    for (const Index k : order_) {
      const Claim& claim = claims_.all[k];
      if (claim.fails || !claims_.is_suspect(claim) || claim.count() > BetTuning::far_samples)
        continue;
      counts_[k] = claim.unread() <= claim.count() ? 1 : 0;
      any = true;
    }
    return any;
  }

  bool plan_bets() {
    const auto joined =
        static_cast<double>(std::count_if(claims_.all.begin(), claims_.all.end(),
                                          [](const Claim& each) { return !each.wagers.empty(); }));
    const double growth =
        claims_.is_stated() ? SamplingTuning::stated_wave_growth : SamplingTuning::wave_growth;
    // An exact base is called only once, so small waves cost nothing.
    double room = found_.is_exact() ? 1 + SamplingTuning::batch * joined
                                    : std::max(SamplingTuning::first_wave, growth * joined);
    if (claims_.rounds.draws) room = infinity;  // they all read one call
    const std::vector<double> needs = claims_.needs();
    bool any = false;
    for (const Index k : order_) {
      const Claim& claim = claims_.all[k];
      const auto had = static_cast<double>(claim.count());
      double needed = needs[k] - static_cast<double>(claim.unread());
      if (claim.fails && !found_.is_exact() && !is_left_out(claim) && found_.log.ledger().is_idle())
        needed = 1;
      const bool is_far_ahead =
          !claim.fails && claim.unread() > claim.count() + BetTuning::far_samples;
      if (needed < 1 || is_far_ahead || (claim.wagers.empty() && room-- < 1)) continue;
      counts_[k] = 1 + static_cast<Index>(SamplingTuning::batch * std::min(had, needed));
      any = true;
    }
    return any;
  }

  /// The fewest calls go to the claims that have had least. Then what only fails gets a last try.
  void plan_closing() {
    Index lacking = claims_.fewest_calls() - claims_.rounds.calls();
    const bool is_last = lacking <= 0 && !waits_ && !found_.is_exact();
    std::size_t least_had = ~std::size_t{0};
    for (const Claim& claim : claims_.all)
      least_had = claim.fails ? least_had : std::min(least_had, claim.wagers.size());
    for (const Index k : order_) {
      const Claim& claim = claims_.all[k];
      const bool is_stale =
          claim.wagers.empty() || claim.wagers.back().round + 1 < claims_.rounds.count();
      if (claim.fails ? is_last && is_stale && !claim.is_void
                      : claim.wagers.size() == least_had && lacking-- > 0)
        counts_[k] = 1;
    }
  }

  Claims& claims_;
  const Findings& found_;
  std::vector<Index> counts_;
  /// The claims that get samples, most doubtful first.
  std::vector<Index> order_;
  double failing_seeds_ = 0;
  bool waits_ = false;
};

}  // namespace arise::detail
