#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/check/allowances.hpp>
#include <arise/check/candidate_claims.hpp>
#include <arise/check/claims.hpp>
#include <arise/check/sampling.hpp>
#include <arise/check/symmetry.hpp>
#include <arise/check/verdict.hpp>
#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise::detail {

struct CheckTuning {
  /// With nothing stated, these many calls give a rare jump its chance to show.
  static constexpr Index fewest_audit_calls = 100;
  static constexpr Index fewest_verification_calls = 1000;
  /// In splitting ε: the weight of a sample's noise beside the model's error, and the even share.
  static constexpr double noise_weight = 0.5;
  static constexpr double even_share = 0.6;
  /// The share of δ that is kept for allowances that follow the samples, in case the model's split
  /// leaves a claim almost no slack.
  static constexpr double second_split = 0.1;
  /// A check is noisy if it needs this many samples a claim. Its samples then outdo the model.
  static constexpr double noisy = 10;
  /// A new check has less of δ, which costs it about this many nats.
  static constexpr double nats_to_restart = 1.5;
  /// A quick audit that needs more calls than this to back the model leaves that to the search.
  static constexpr double quick_calls = 6;
  /// Enough for Student's interval to be about right for noise that is not Gaussian.
  static constexpr int worth_calls = 30;
};

enum class Standing : char {
  open,
  passed,
  refuted,
  /// Not worth going on with. That is no verdict, and the candidate may return.
  dropped,
  /// No candidate can get a bound until the user acts.
  blocked
};

struct CheckTerms {
  Check::Kind kind = Check::Kind::full_audit;
  std::optional<double> epsilon{};
  double delta = 0;
  /// The candidate is not the search's to replace, so it is never dropped.
  bool is_requested = false;
  /// It is where a dropped check's best deviation led, and so only a guess at an equilibrium.
  bool is_successor = false;
  /// `epsilon` is for the greatest gain of any one player.
  bool by_regret = false;
  /// Once it would pass, more calls measure what the candidate is worth.
  bool appraises = false;

  void record(Tape& tape) {
    tape(kind, epsilon, delta, is_requested, is_successor, by_regret, appraises);
  }
};

/// Bounds the loss of one candidate. The loss is within ε if no deviation gains more than its
/// player's allowance. If it is not, one fixed claim is false, so each is tested at the whole δ.
/// Allowances that follow the samples cost δ / players. A search's check hedges: it may pass by the
/// model's split or by those, each with its share of δ.
class LossCheck {
 public:
  LossCheck(MixedProfile x, const CheckTerms& terms, const Posterior& posterior,
            const Findings& found, Random random)
      : terms_{terms},
        claims_{{random.stream(0), x.is_pure() ? x.likeliest() : Profile{},
                 draws_for(x, posterior, found, random.stream(2))}},
        opened_under_{as_it_bears(found).noise.assumption()},
        deviations_{std::move(x),         terms.kind,       posterior,  as_it_bears(found),
                    claims_.rounds.draws, random.stream(1), claims_.all} {
    const Index fewest =
        verifies() ? CheckTuning::fewest_verification_calls : CheckTuning::fewest_audit_calls;
    claims_.rigour = {.nats = -std::log(terms.delta),
                      .fewest_calls = is_quick() ? 0 : fewest,
                      .trusts_model = is_quick(),
                      .may_pair_stated_noise = !verifies()};
    read(posterior, found);
    split_anew();
    for (const Temptations& each : temptations(now_mean))
      expected_.push_back(terms.is_successor ? 0 : each.top(0));
    is_noisy_ =
        claims_.calls_lacking() > std::max<double>(CheckTuning::noisy * claims_.all.size(), fewest);
    for (const PlayerClaims& own : players()) first_split_.push_back(own.allowance);
    follows_samples_ = terms.is_requested || is_quick() || opened_under_ == Assumption::exact;
    hedges_ = !follows_samples_ && !terms.by_regret && players().size() > 1;
    allow(follows_samples_);
  }

  [[nodiscard]] const MixedProfile& candidate() const { return deviations_.candidate(); }
  [[nodiscard]] const std::vector<PlayerClaims>& players() const { return deviations_.players(); }
  [[nodiscard]] const CheckTerms& terms() const { return terms_; }
  [[nodiscard]] bool is_quick() const { return terms_.kind == Check::Kind::quick_audit; }
  [[nodiscard]] bool is_outdated() const { return claims_.assumption != opened_under_; }
  [[nodiscard]] Standing standing() const { return standing_; }
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  [[nodiscard]] Claims& claims() { return claims_; }
  [[nodiscard]] const Claims& claims() const { return claims_; }
  [[nodiscard]] double predicted_loss() const {
    return total_gain(temptations(now_mean), 0, terms_.by_regret);
  }

  // Only once it has passed. The first is of the kind that `epsilon` is for.
  [[nodiscard]] std::optional<double> bound() const { return bound_; }
  [[nodiscard]] std::optional<double> loss_bound() const {
    return terms_.by_regret ? other_bound_ : bound_;
  }
  [[nodiscard]] std::optional<double> regret_bound() const {
    return terms_.by_regret ? bound_ : other_bound_;
  }

  [[nodiscard]] std::vector<Request> worth_calls() const {
    if (!first_worth_call_) return {};
    const auto first = claims_.rounds.laid_out().begin() + *first_worth_call_;
    return {first, first + CheckTuning::worth_calls};
  }

  /// The findings as they bear on this check.
  [[nodiscard]] Findings as_it_bears(Findings found) const {
    if (claims_.rounds.draws) found.noise.allow_for_draws(found.stated);
    return found;
  }

  /// All but the candidate and the terms.
  void record(Tape& tape) {
    tape(opened_under_, expected_, first_split_, is_noisy_, hedges_, follows_samples_, standing_,
         bound_, other_bound_, first_worth_call_, obstacle_, deviations_, claims_);
  }

  /// Takes in the latest samples, without judging them.
  void read(const Posterior& posterior, const Findings& found) {
    deviations_.predict(posterior, found, claims_.all);
    claims_.read(as_it_bears(found));
  }

  /// Brings the standing up to date. While it is open, this lays out the next calls if `plans`.
  void review(const Posterior& posterior, const Findings& general, bool plans) {
    const Findings found = as_it_bears(general);
    do {
      read(posterior, found);
      revise_allowances();
      if (meets_obstacle(found)) return;
      if (const std::optional<Standing> fall = falls(found)) {
        // A false declaration misleads the model, and would bring down one candidate after another.
        if (are_declarations_sound(found, plans)) halt(*fall);
        return;
      }
      SamplingPlan plan{claims_, found};
      if (plan.is_complete()) continue;
      if (plans) plan.carry_out();
      return;
    } while (deviations_.add_threats(posterior, claims_.all));
    if (are_declarations_sound(found, plans) && is_appraised(found, plans)) pass();
  }

  /// Ends an audit with the bound that it has earned so far, if it has one and the run has had an
  /// audit's fewest calls.
  void settle(const Posterior& posterior, const Findings& found) {
    read(posterior, found);
    if (verifies() || found.log.successes() < claims_.fewest_calls() ||
        claims_.assumption != opened_under_ || meets_obstacle(found))
      return;
    if (earned_bound(false) == infinity) return;
    const SymmetryTest symmetry{found.space, found.log, found.noise, terms_.delta};
    if (symmetry.contradiction()) {
      halt(Standing::blocked, *symmetry.contradiction());
    } else {
      pass();
    }
  }

  /// The calls that it would take if no deviation paid, and the model knew the gains.
  [[nodiscard]] double calls_for_an_equilibrium(const Findings& found) && {
    for (Claim& claim : claims_.all) claim.prior = {std::min(claim.prior.mean, 0.0), 0};
    claims_.read(as_it_bears(found));
    split_anew();
    return claims_.calls_lacking();
  }

  /// The bound that the samples so far have earned; infinite if there is none yet.
  [[nodiscard]] double earned_bound(bool sampled_only) const {
    return earned_bound(sampled_only, terms_.by_regret);
  }

  [[nodiscard]] double earned_bound(bool sampled_only, bool by_regret) const {
    double total = 0;
    for (const PlayerClaims& own : players()) {
      double most = sampled_only ? 0 : own.model_bound;
      for (const auto& [k, a] : own.claims) {
        const Claim& claim = claims_.all[k];
        if (!claim.fails && (claim.count() > 0 || !sampled_only))
          most = claims_.upper_bound(claim, nats_for_any_split(), most);
      }
      total = with_gain(total, own.players(), most, by_regret);
    }
    return total;
  }

  /// What the samples show the loss to be at least, at δ / claims, and the surest gain behind that.
  [[nodiscard]] std::pair<double, std::optional<Deviation>> shown_loss(
      const Findings& found) const {
    const double nats = std::log(std::max<double>(claims_.all.size(), 1) / terms_.delta);
    double total = 0;
    double surest = found.log.rounding();
    std::optional<Deviation> witness;
    for (const PlayerClaims& own : players()) {
      double most = 0;
      for (const auto& [k, a] : own.claims) {
        most = claims_.lower_bound(claims_.all[k], nats, most);
        if (most <= surest) continue;
        surest = most;
        witness = {own.player(), own.line.profile(a), claims_.all[k].now.mean};
      }
      total = with_gain(total, own.players(), most, terms_.by_regret);
    }
    return {total, witness};
  }

  /// Where the surest gain of a noisy check leads, if the player's twins follow.
  [[nodiscard]] std::optional<Profile> successor() const {
    std::optional<Profile> best;
    double surest = is_noisy_ && candidate().is_pure() ? 0 : infinity;
    for (const PlayerClaims& own : players()) {
      for (const auto& [k, a] : own.claims) {
        const Claim& claim = claims_.all[k];
        if (claim.fails || claim.count() == 0 || claim.now.mean - claim.now.error <= surest)
          continue;
        surest = claim.now.mean - claim.now.error;
        best = own.line.profile(a);
        for (const Index twin : own.twins)
          best = ProfileSpace::imitate(*best, twin, *best, own.player());
      }
    }
    return best;
  }

 private:
  static double now_mean(const Claim& claim) { return claim.now.mean; }

  static std::optional<Draws> draws_for(const MixedProfile& x, const Posterior& posterior,
                                        const Findings& found, Random random) {
    if (!is_drawn(posterior.space(), x, found.is_exact())) return std::nullopt;
    Draws draws{posterior.space(), x, found.stated.range ? nullptr : &posterior, random};
    draws.gauge(found.log);
    return draws;
  }

  /// False while a suspicion against them is open, and if one has blocked the check.
  bool are_declarations_sound(const Findings& found, bool plans) {
    const SymmetryTest symmetry{found.space, found.log, found.noise, terms_.delta};
    if (symmetry.contradiction()) return !halt(Standing::blocked, *symmetry.contradiction());
    if (symmetry.wanted() && plans && found.log.at(*symmetry.wanted()).pending == 0)
      claims_.rounds.add_round_of(*symmetry.wanted());
    return !symmetry.wanted();
  }

  /// Lays out the calls that measure the candidate's worth, and is true once none is awaited.
  bool is_appraised(const Findings& found, bool plans) {
    if (!terms_.appraises || found.is_exact()) return true;
    if (first_worth_call_) return found.log.ledger().is_idle();
    if (plans) first_worth_call_ = claims_.rounds.calls();
    for (int k = 0; plans && k < CheckTuning::worth_calls; ++k) {
      Random random = claims_.rounds.random();
      Profile x = candidate().likeliest();
      if (!candidate().is_pure())
        x = Crowd{found.space}.draw(Crowd{found.space}.stacked(candidate().strategies()), random);
      claims_.rounds.add_round_of(x);
    }
    return false;
  }

  [[nodiscard]] bool verifies() const { return terms_.kind == Check::Kind::verification; }

  /// A quick audit's error rate is the model's, so a union would add nothing but calls.
  [[nodiscard]] double nats_for_any_split() const {
    const double delta = terms_.delta * (hedges_ ? CheckTuning::second_split : 1);
    return std::log((is_quick() ? 1 : std::max<double>(players().size(), 1)) / delta);
  }

  template <std::invocable<const Claim&> Mean>
  [[nodiscard]] std::vector<Temptations> temptations(const Mean& mean_of) const {
    std::vector<Temptations> all;
    for (const PlayerClaims& own : players()) {
      Temptations& each = all.emplace_back(Temptations{own.players()});
      for (const auto& [k, a] : own.claims) {
        const Claim& claim = claims_.all[k];
        each.gains.push_back(
            {claim.fails ? -infinity : mean_of(claim),
             claim.now.error + (is_quick() ? 0 : CheckTuning::noise_weight * claim.now.noise)});
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<double> split(const std::vector<Temptations>& all) const {
    if (terms_.by_regret) return std::vector<double>(all.size(), terms_.epsilon.value_or(0));
    return allowances(all, terms_.epsilon.value_or(0), is_quick() ? 0 : CheckTuning::even_share);
  }

  /// A requested audit with no target in reach settles for a bound within the noise of the loss.
  void split_anew() {
    const std::vector<Temptations> all = temptations(now_mean);
    const bool settles = terms_.is_requested && !verifies() &&
                         total_gain(all, 0, terms_.by_regret) >= terms_.epsilon.value_or(0);
    const std::vector<double> shares = split(all);
    for (Index i = 0; i < std::ssize(all); ++i) {
      double margin = infinity;
      for (const auto& [k, a] : players()[i].claims)
        margin = std::min(margin, claims_.all[k].now.reach / BetTuning::reach_in_deviations);
      give(i, settles ? all[i].top(0) + margin : shares[i]);
    }
  }

  /// Both of a hedge's tests hold throughout, so it goes on with whichever lacks fewer calls.
  void revise_allowances() {
    const auto is_dear = [](const Claim& claim) { return claim.count() > CheckTuning::noisy; };
    if (hedges_ && std::any_of(claims_.all.begin(), claims_.all.end(), is_dear)) {
      allow(/*follows_samples=*/true);
      const double following = claims_.calls_lacking();
      allow(/*follows_samples=*/false);
      if (following < claims_.calls_lacking()) allow(/*follows_samples=*/true);
    } else if (follows_samples_) {
      split_anew();
    }
  }

  /// Sets the allowances, and the wealth at which a claim stands under them.
  void allow(bool follows_samples) {
    follows_samples_ = follows_samples;
    claims_.rigour.nats =
        follows_samples ? nats_for_any_split()
                        : -std::log(terms_.delta * (hedges_ ? 1 - CheckTuning::second_split : 1));
    if (follows_samples) return split_anew();
    for (Index i = 0; i < std::ssize(first_split_); ++i) give(i, first_split_[i]);
  }

  void give(Index i, double allowance) {
    PlayerClaims& own = deviations_.players()[i];
    own.allowance = allowance;
    for (const auto& [k, a] : own.claims) claims_.all[k].allowance = allowance;
  }

  bool halt(Standing standing, std::string obstacle = "") {
    standing_ = standing;
    obstacle_ = std::move(obstacle);
    return true;
  }

  bool meets_obstacle(const Findings& found) {
    if (verifies() && found.stated.noise && claims_.assumption == Assumption::no_rare_jump)
      return halt(Standing::blocked, "repeated calls differ by more than the stated noise allows");
    if (claims_.assumption != opened_under_) return halt(Standing::dropped);
    for (const auto& [x, record] : found.log.records()) {
      if (!(record.is_infeasible || found.failures.is_given_up(record)) || !candidate().may_play(x))
        continue;
      return halt(
          terms_.is_requested || !candidate().is_pure() ? Standing::blocked : Standing::dropped,
          text("the answer hangs on the profile ", x,
               record.is_infeasible ? ", which is infeasible" : ", which keeps failing",
               "; have the simulator return payoffs there"));
    }
    if (found.stated.range || found.stated.skip_failing_seeds || found.is_exact()) return false;
    for (const Claim& claim : claims_.all) {
      if (!claim.samples.censored) continue;
      return halt(Standing::blocked,
                  text("the profile ", *claim.samples.censored,
                       " fails on some seeds and works on others, so its failures may hide bad "
                       "outcomes; mend the simulator, state the values' range, or set "
                       "skip_failing_seeds (--skip-failing-seeds)"));
    }
    return false;
  }

  /// How the check ends, if the loss is or seems to be above the target.
  [[nodiscard]] std::optional<Standing> falls(const Findings& found) const {
    const double epsilon = terms_.epsilon.value_or(infinity);
    const auto is_shown = [&] {
      return predicted_loss() > epsilon && shown_loss(found).first > epsilon;
    };
    if (!terms_.is_requested && (found.is_exact() ? is_shown() : is_outbid()))
      return Standing::dropped;
    if (terms_.is_requested && verifies() &&
        claims_.rounds.ended(found.log) >= claims_.fewest_calls() && is_shown())
      return Standing::refuted;
    return std::nullopt;
  }

  /// Whether the open claims would take more samples, even with luck, than a new check of a
  /// candidate as good as this one first seemed.
  [[nodiscard]] bool is_outbid() const {
    const std::vector<Temptations> hoped = temptations(Claims::hoped_mean);
    std::vector<Temptations> fresh = temptations(now_mean);
    for (Index i = 0; i < std::ssize(fresh); ++i) {
      const double surprise = std::max(fresh[i].top(0) - expected_[i], 0.0);
      for (Temptations::Gain& gain : fresh[i].gains) gain.mean -= surprise;
    }
    const std::vector<double> hoped_split = split(hoped);
    const std::vector<double> fresh_split = split(fresh);
    const double nats = claims_.rigour.nats;
    const double first_nats = hedges_ ? -std::log(terms_.delta) : nats;
    double going_on = 0;
    double anew = 0;
    double to_back_model = 0;
    for (Index i = 0; i < std::ssize(hoped); ++i) {
      for (Index c = 0; c < std::ssize(hoped[i].gains); ++c) {
        const Claim& claim = claims_.all[players()[i].claims[c].first];
        const double lacking = claims_.lacking(claim);
        const double allowance = follows_samples_ ? hoped_split[i] : claim.allowance;
        if (lacking > 0)
          going_on += claims_.samples_for(claim, allowance - hoped[i].gains[c].mean, nats);
        anew += claims_.samples_for(claim, fresh_split[i] - fresh[i].gains[c].mean,
                                    first_nats + CheckTuning::nats_to_restart);
        to_back_model += claim.optional || claim.count() > 0 ? lacking : 0;
      }
    }
    return is_quick() ? to_back_model > CheckTuning::quick_calls
                      : going_on > anew || going_on == infinity;
  }

  void pass() {
    // Against a mixture, a deviation that fails at one profile may well work at the others.
    const auto fails = [](const Claim& claim) { return claim.fails && !claim.is_void; };
    const double epsilon = terms_.epsilon.value_or(-infinity);
    double bound = follows_samples_ ? earned_bound(false) : epsilon;
    // Claims that stand at their allowances have earned ε itself, whatever a bisection leaves over.
    if (!claims_.is_exact() && bound <= epsilon * (1 + 1e-6)) bound = std::min(bound, epsilon);
    // A share of δ that is handed on covers the target, and no closer bound.
    if (hedges_ && terms_.appraises) bound = std::max(bound, epsilon);
    if ((verifies() || !candidate().is_pure() || claims_.assumption == Assumption::range) &&
        std::any_of(claims_.all.begin(), claims_.all.end(), fails)) {
      halt(Standing::blocked,
           "a deviation keeps failing, and this check needs them all; have the simulator return "
           "payoffs there");
    } else if (!terms_.is_requested && bound > epsilon) {
      halt(Standing::dropped);
    } else {
      halt(Standing::passed);
      bound_ = bound;
      other_bound_ = follows_samples_ ? earned_bound(false, !terms_.by_regret) : 0;
      for (const PlayerClaims& each : follows_samples_ ? std::vector<PlayerClaims>{} : players())
        other_bound_ = with_gain(*other_bound_, each.players(), each.allowance, !terms_.by_regret);
    }
  }

  CheckTerms terms_;
  Claims claims_;
  Assumption opened_under_;
  CandidateClaims deviations_;
  /// Each player's greatest gain, as it was hoped to be at first.
  std::vector<double> expected_;
  std::vector<double> first_split_;
  bool is_noisy_ = false;
  bool hedges_ = false;
  bool follows_samples_ = false;
  Standing standing_ = Standing::open;
  std::optional<double> bound_;
  std::optional<double> other_bound_;
  std::optional<Index> first_worth_call_;
  std::string obstacle_;
};

}  // namespace arise::detail
