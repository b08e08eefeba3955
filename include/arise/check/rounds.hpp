#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/check/bet.hpp>
#include <arise/check/sampler.hpp>
#include <arise/check/statements.hpp>
#include <arise/samples/call_queue.hpp>
#include <arise/samples/failure_policy.hpp>

namespace arise::detail {

/// The samples of one mean, in the order asked.
struct Claim {
  explicit Claim(Bet empty) : bet{std::move(empty)} {}

  Bet bet;
  /// The round of each sample.
  std::vector<int> sampled{};
  /// The rounds that have been read, and those of them that tried its action.
  Index read = 0;
  double trials = 0;
  /// A profile of its own that has never worked, and one that works on some seeds only.
  std::optional<Profile> missing{};
  std::optional<Profile> censored{};

  /// It has no sample, and so no bet.
  [[nodiscard]] bool is_left_out() const { return missing && bet.count() == 0; }
};

/// Lays out rounds of calls, each on fresh seeds, and turns their results into samples.
class Rounds {
 public:
  /// With a stated noise, claims that share the profile `base` share several calls of it.
  Rounds(Sampler sampler, Index claims, Assumption assumption, double unit, Random random,
         Profile base = {})
      : sampler_{std::move(sampler)},
        assumption_{assumption},
        empty_{assumption, unit},
        random_{random},
        base_{std::move(base)},
        claims_(claims, Claim{empty_}),
        joined_(claims),
        is_in_(claims) {}

  CallQueue queue;

  [[nodiscard]] Assumption assumption() const { return assumption_; }
  [[nodiscard]] const std::vector<Claim>& claims() const { return claims_; }
  [[nodiscard]] const std::set<Seed>& seeds() const { return seeds_; }
  [[nodiscard]] Index unread(Index k) const { return std::ssize(joined_[k]) - claims_[k].read; }

  /// Whether a sample may rest on this call. An exact result serves on any seed.
  [[nodiscard]] bool has(const Query& query) const {
    return assumption_ == Assumption::exact ? profiles_.contains(query.profile)
                                            : seeds_.contains(query.seed);
  }

  /// The calls of one sample, with their seeds.
  [[nodiscard]] Contrast contrast(Index claim, int round) const {
    Contrast out = sampler_(claim, round);
    const Random random = random_.stream(round);
    for (Contrast::Part& part : out.parts) part.seed = draw_seed(random);
    if (assumption_ != Assumption::stated_noise) return out;
    // Calls on one seed might have opposite noises, so each gets a seed of its own.
    for (Contrast::Part& part : std::exchange(out.parts, {})) {
      const int copies = part.profile == base_ && round < count() ? base_calls_[round] : 1;
      for (auto& [player, weight] : part.weights) weight /= copies;
      for (int copy = 0; copy < copies; ++copy) {
        part.seed = draw_seed(part.profile.stream(random).stream(copy));
        out.parts.push_back(part);
      }
    }
    return out;
  }

  /// Lays out one more round, for those of the `open` claims that are not far ahead of their
  /// results. A claim is known to need its `fewest` samples. False if there are none.
  bool plan(std::vector<bool> open, const std::function<double(const Claim&)>& fewest,
            const Findings& found) {
    for (Index k = 0; k < std::ssize(open); ++k) {
      const double trials = claims_[k].trials;
      open[k] = open[k] && static_cast<double>(unread(k)) <
                               std::max({fewest(claims_[k]) - trials, trials / 2, 1.0});
    }
    if (std::find(open.begin(), open.end(), true) == open.end()) return false;
    for (Index k = 0; k < std::ssize(open); ++k) {
      if (open[k] != is_in_[k]) switches_.emplace_back(count(), k);
    }
    is_in_ = std::move(open);
    lay_out_round(found.space);
    return true;
  }

  /// An exact simulator's earlier results are as good as fresh ones.
  void skip_known(const Findings& found) {
    while (assumption_ == Assumption::exact && queue.next() &&
           found.log.records().contains(queue.next()->profile))
      ++queue.asked;
  }

  /// Reads each claim's samples up to the first that is not in: fast calls may be the losing ones.
  void read(const Findings& found) {
    const FailurePolicy failures{found.log};
    std::set<Profile> censored = assumption_ == Assumption::exact ? censored_ : failures.censored();
    if (std::exchange(recoveries_, found.log.recoveries()) != recoveries_ || censored != censored_)
      claims_.assign(claims_.size(), Claim{empty_});
    censored_ = std::move(censored);
    for (Index k = 0; k < std::ssize(claims_); ++k) {
      while (unread(k) > 0 && read_next(k, failures, found)) ++claims_[k].read;
    }
  }

  void record(Tape& tape, const ProfileSpace& space) {
    tape.new_row();
    tape(switches_);
    const int rounds = tape.echo(count());
    tape(queue.asked);
    for (auto next = switches_.begin(); count() < rounds; lay_out_round(space)) {
      for (; next != switches_.end() && next->first == count(); ++next) is_in_[next->second].flip();
    }
  }

 private:
  [[nodiscard]] int count() const { return static_cast<int>(base_calls_.size()); }

  void lay_out_round(const ProfileSpace& space) {
    const int round = count();
    // k claims that share m calls of the base have the least variance for their cost at m = √k.
    base_calls_.push_back(
        static_cast<int>(std::sqrt(std::count(is_in_.begin(), is_in_.end(), true))));
    std::set<std::pair<Profile, Seed>> calls;
    for (Index k = 0; k < std::ssize(is_in_); ++k) {
      if (!is_in_[k]) continue;
      joined_[k].push_back(round);
      const Contrast sample = contrast(k, round);
      // The candidate's own calls come last in a contrast, and are wanted first.
      for (auto part = sample.parts.rbegin(); part != sample.parts.rend(); ++part) {
        if (!space.is_feasible(part->profile) || !calls.emplace(part->profile, part->seed).second)
          continue;
        queue.calls.push_back({part->profile, part->seed});
        seeds_.insert(part->seed);
        if (assumption_ == Assumption::exact) profiles_.insert(part->profile);
      }
    }
  }

  /// False if one of its calls is still to end, or to be tried again.
  bool read_next(Index k, const FailurePolicy& failures, const Findings& found) {
    Claim& claim = claims_[k];
    const int round = joined_[k][claim.read];
    const Contrast sample = contrast(k, round);
    const bool is_exact = assumption_ == Assumption::exact;
    Interval value{sample.constant, sample.constant};
    double variance = std::pow(found.log.rounding(), 2);
    double reach = 0;
    bool is_whole = true;
    for (const Contrast::Part& part : sample.parts) {
      const Record& record = found.log.at(part.profile);
      const Attempts& attempts = record.on(part.seed);
      const bool has_failed = attempts.failures.count > 0 || attempts.is_infeasible;
      if (!record.works()) {
        const bool is_over =
            (is_exact || has_failed) && (record.is_infeasible() || failures.is_given_up(record));
        if (!is_over && found.space.is_feasible(part.profile)) return false;
        claim.missing = part.profile;
        is_whole = false;
        continue;
      }
      const bool is_censored = censored_.contains(part.profile);
      if (is_censored) claim.censored = part.profile;
      // Even if it works when tried again, a call that failed for its outcome has hidden that.
      const bool is_hidden =
          is_censored && has_failed && found.stated.range && !found.stated.skip_failing_seeds;
      const std::optional<Index> place = is_exact ? record.results[0] : attempts.result;
      if (!place && !is_hidden) {
        if (!failures.is_lost(attempts)) return false;
        is_whole = false;
        continue;
      }
      double deviation = 0;
      for (const auto& [player, weight] : part.weights) {
        Interval paid = found.stated.range.value_or(Interval{});
        reach += std::max(weight, 0.0) * (found.stated.range ? paid.width() : 0);
        if (!is_hidden) paid.lower = paid.upper = found.log.outcome(*place).utilities[player];
        if (!is_hidden)
          deviation += std::abs(weight) * found.deviation(found.log.outcome(*place), player);
        value.lower += weight * (weight > 0 ? paid.lower : paid.upper);
        value.upper += weight * (weight > 0 ? paid.upper : paid.lower);
      }
      variance += deviation * deviation;
    }
    claim.trials += sample.is_trial && (is_whole || claim.is_left_out()) ? 1 : 0;
    if (!is_whole) return true;
    claim.bet.add(value, assumption_ == Assumption::range ? reach : std::sqrt(variance));
    claim.sampled.push_back(round);
    return true;
  }

  Sampler sampler_;
  Assumption assumption_;
  Bet empty_;
  Random random_;
  Profile base_;
  /// The round in which a claim joined or left. All that is below follows from these and the log.
  std::vector<std::pair<int, Index>> switches_;
  std::vector<Claim> claims_;
  std::vector<std::vector<int>> joined_;
  std::vector<bool> is_in_;
  std::vector<int> base_calls_;
  std::set<Seed> seeds_;
  std::set<Profile> profiles_;
  std::set<Profile> censored_;
  int recoveries_ = 0;
};

}  // namespace arise::detail
