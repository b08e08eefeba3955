#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/check/claim.hpp>
#include <arise/check/noise.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/samples/failure_policy.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

/// What the log says now. It lasts only while the log stands still.
struct Findings {
  Findings(const SampleLog& samples, const Posterior& posterior, const Statements& statements)
      : space{posterior.space()},
        log{samples},
        stated{statements},
        noise{samples, posterior, statements},
        failures{samples},
        censored{failures.censored()} {}

  [[nodiscard]] bool is_exact() const { return noise.assumption() == Assumption::exact; }

  [[nodiscard]] bool is_infeasible(const Profile& x) const {
    return log.at(x).is_infeasible || !space.is_feasible(x);
  }

  const ProfileSpace& space;
  const SampleLog& log;
  Statements stated;
  Noise noise;
  FailurePolicy failures;
  std::set<Profile> censored;
};

/// Turns wagers into calls on fresh seeds, and the calls' results into samples.
class Rounds {
 public:
  /// `base` is the candidate, if it is pure.
  Rounds(Random seeds, Profile base, std::optional<Draws> drawn = {})
      : draws{std::move(drawn)}, random_{seeds}, base_{std::move(base)} {}

  /// Set if each round draws its profiles.
  std::optional<Draws> draws;

  [[nodiscard]] const std::vector<Request>& laid_out() const { return laid_out_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool has_base() const { return !base_.empty(); }
  [[nodiscard]] Index calls() const { return std::ssize(laid_out_); }
  [[nodiscard]] Index asked() const { return asked_; }
  /// At least these many have ended.
  [[nodiscard]] Index ended(const SampleLog& log) const {
    return std::max<Index>(asked() - (log.ledger().asked() - log.ledger().told()), 0);
  }
  [[nodiscard]] const std::set<Seed>& seeds() const { return seeds_; }

  /// Adds the calls behind `wager` to the round that is being laid out.
  void place(Claim& claim, Wager wager, const Findings& found) {
    wager.round = count_;
    if (claim.drawn) {
      lay_out(draws->base(count_), round_seed(count_));
      if (wager.base_calls == 0) lay_out(draws->moved(*claim.drawn, count_), round_seed(count_));
      claim.wagers.push_back(wager);
      return;
    }
    for (const Addend& term : claim.contrast(std::ssize(claim.wagers))) {
      for (int copy = 0; copy < copies(wager, term); ++copy) {
        // An exact simulator's earlier results are as good as fresh ones.
        const bool is_known = found.is_exact() && found.log.records().contains(term.profile);
        if (!is_known)
          lay_out(term.profile, found.is_exact() ? seed({}, term, 0) : seed(wager, term, copy));
      }
    }
    claim.wagers.push_back(wager);
  }

  void close_round() { ++count_; }

  /// Of the round that is being laid out.
  [[nodiscard]] Random random() const { return random_.stream(count_).stream(1); }

  /// One call that settles no claim.
  void add_round_of(const Profile& x) { lay_out(x, draw_seed(random_.stream(count_++))); }

  [[nodiscard]] std::optional<Request> next() const {
    return asked_ < calls() ? std::optional{laid_out_[asked_]} : std::nullopt;
  }

  void tick_off(const Request& asked) {
    if (asked_ < calls() && laid_out_[asked_].seed == asked.seed &&
        laid_out_[asked_].profile == asked.profile)
      ++asked_;
  }

  [[nodiscard]] bool has(const Query& query) const {
    return calls_.contains({query.profile, query.seed});
  }

  void record(Tape& tape) {
    if (draws) tape(*draws);
    tape.new_row();
    tape(random_, laid_out_, count_, asked_);
    if (!tape.reads()) return;
    for (const Request& call : std::exchange(laid_out_, {})) lay_out(call.profile, *call.seed);
  }

  /// Reads the claim's samples in the order asked, up to the first that is not in: fast calls may
  /// be the losing ones.
  void read(Claim& claim, const Findings& found) const {
    if (claim.drawn) return read_drawn(claim, found);
    while (found.is_exact() && claim.wagers.size() < claim.contrasts.size() &&
           claim.is_simulated(found.log, std::ssize(claim.wagers)))
      claim.wagers.emplace_back();
    std::optional<Profile> censored;
    claim.fails = claim.is_void = false;
    for (const Contrast& contrast : claim.contrasts) {
      for (const Addend& term : contrast) {
        if (found.censored.contains(term.profile)) censored = term.profile;
        claim.is_void = claim.is_void || found.is_infeasible(term.profile);
        claim.fails = claim.fails || claim.is_void || found.log.at(term.profile).only_fails();
      }
    }
    if (censored != claim.samples.censored) claim.samples = {.censored = censored};
    while (claim.unread() > 0 && read_next(claim, found)) ++claim.samples.read;
  }

 private:
  /// A sample as its calls come in.
  struct Sum {
    Interval value{0, 0};
    double gained = 0;
    double variance = 0;
    bool is_whole = true;
  };

  void lay_out(const Profile& x, Seed seed) {
    if (calls_.insert({x, seed}).second) laid_out_.push_back({x, seed});
    seeds_.insert(seed);
  }

  [[nodiscard]] int copies(const Wager& wager, const Addend& term) const {
    return term.profile == base_ ? std::max(wager.base_calls, 1) : 1;
  }

  [[nodiscard]] Seed round_seed(int round) const { return draw_seed(random_.stream(round)); }

  [[nodiscard]] Seed seed(const Wager& wager, const Addend& term, int copy) const {
    const Random round = random_.stream(wager.round);
    const bool shared = wager.base_calls == 0 || (copy == 0 && term.profile == base_);
    return draw_seed(shared ? round : term.profile.stream(round).stream(copy));
  }

  /// False if the call is not in yet.
  static bool add(Sum& sum, const Addend& term, double weight, Seed seed, const Findings& found) {
    const Record& record = found.log.at(term.profile);
    const Attempts& attempts = record.on(seed);
    if (!record.works()) return false;
    const std::optional<Index> result = found.is_exact() ? record.results[0] : attempts.result;
    const bool hidden =
        !found.is_exact() && attempts.failures.count > 0 && found.censored.contains(term.profile);
    if (!result && !hidden) return false;
    Interval value;
    if (hidden && found.stated.range && !found.stated.skip_failing_seeds) {
      value = *found.stated.range;
    } else if (result) {
      const Outcome& outcome = found.log.outcome(*result);
      value.lower = value.upper = outcome.utilities[term.player];
      sum.variance += weight * weight * outcome.variance(term.player).value_or(infinity);
    } else {
      sum.is_whole = false;
      return found.failures.is_lost(attempts);
    }
    sum.value.lower += weight * (weight > 0 ? value.lower : value.upper);
    sum.value.upper += weight * (weight > 0 ? value.upper : value.lower);
    sum.gained += weight > 0 ? weight * value.upper : 0;
    return true;
  }

  /// A drawn profile seldom comes twice, so one that keeps failing fails the whole claim.
  void read_drawn(Claim& claim, const Findings& found) const {
    const auto result = [&](const Profile& x, Seed on) -> const Outcome* {
      const Record& record = found.log.at(x);
      claim.fails = claim.fails || record.is_infeasible || found.failures.is_given_up(record);
      if (record.failures.count > 0 && found.censored.contains(x)) claim.samples.censored = x;
      if (const std::optional<Index> place = record.on(on).result)
        return &found.log.outcome(*place);
      return record.works() && found.failures.is_lost(record.on(on))
                 ? &found.log.outcome(record.results[0])
                 : nullptr;
    };
    for (claim.fails = false; claim.unread() > 0; ++claim.samples.read) {
      const Wager& wager = claim.wagers[claim.samples.read];
      const bool is_paired = wager.base_calls == 0;
      const DrawnGain& gain = *claim.drawn;
      const Outcome* const at_base = result(draws->base(wager.round), round_seed(wager.round));
      const Outcome* const at_moved =
          is_paired ? result(draws->moved(gain, wager.round), round_seed(wager.round)) : at_base;
      if (at_base == nullptr || at_moved == nullptr) return;
      Claim::Samples& samples = claim.samples;
      const double expected = std::pow(wager.bet.prediction.noise, 2);
      double value = draws->pooled(gain, wager.round, at_base->utilities,
                                   is_paired ? &at_moved->utilities : nullptr);
      if (is_paired) {
        // Earlier rounds weigh the two samples. Only the paired one keeps within a stated range.
        const double paired =
            draws->paired(gain, wager.round, at_base->utilities, at_moved->utilities);
        const double weight = (samples.forgone.scatter + expected) /
                              (samples.forgone.scatter + samples.gained.scatter + 2 * expected);
        samples.gained.add(paired);
        samples.forgone.add(value);
        value = std::lerp(value, paired, found.stated.range ? 1 : weight);
      }
      samples.plays.push_back({wager.bet, {value, value}, expected});
      (is_paired ? samples.paired : samples.unpaired).add(value);
    }
  }

  bool read_next(Claim& claim, const Findings& found) const {
    Claim::Samples& samples = claim.samples;
    const Wager& wager = claim.wagers[samples.read];
    Sum sum;
    for (const Addend& term : claim.contrast(samples.read)) {
      const int count = copies(wager, term);
      for (int copy = 0; copy < count; ++copy) {
        if (!add(sum, term, term.weight / count, seed(wager, term, copy), found)) return false;
      }
    }
    if (!sum.is_whole) return true;
    const double least = found.noise.rounding() * found.noise.rounding();
    const bool stated = wager.bet.kind == Bet::Kind::stated_noise;
    samples.plays.push_back(
        {wager.bet, sum.value, stated ? std::clamp(sum.variance, least, 1e300) : 0});
    if (wager.base_calls > 0) return true;
    samples.paired.add(sum.value.upper);
    samples.gained.add(sum.gained);
    samples.forgone.add(sum.value.upper - sum.gained);
    return true;
  }

  Random random_;
  Profile base_;
  int count_ = 0;
  std::vector<Request> laid_out_;
  Index asked_ = 0;
  // These two only index the calls laid out.
  std::set<std::pair<Profile, Seed>> calls_;
  std::set<Seed> seeds_;
};

}  // namespace arise::detail
