#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/check/terms.hpp>
#include <arise/samples/call_queue.hpp>

namespace arise::detail {

/// The samples of one mean, in the order asked.
struct Claim {
  Bet bet;
  /// The rounds that it is in. Of those, how many have been read, and how many tried its action.
  std::vector<int> rounds{};
  Index read = 0;
  double trials = 0;
  /// A profile of its own that has never worked, and one that works on some seeds only.
  std::optional<Profile> missing{};
  std::optional<Profile> censored{};
  /// It needs more samples, as its check last judged.
  bool is_open = true;

  /// It has no sample, and so no bet.
  [[nodiscard]] bool is_left_out() const { return missing && bet.count() == 0; }
};

/// Lays out rounds of calls, each on fresh seeds, and turns their results into samples.
class Rounds {
 public:
  /// With a stated noise, claims that share the profile `base` share several calls of it.
  Rounds(Sampler sampler, Index count, Assumption assumed, const CheckTerms& terms,
         Profile base = {})
      : assumption{assumed},
        claims(count, {Bet{assumed, terms.unit}}),
        sampler_{std::move(sampler)},
        terms_{terms},
        base_{std::move(base)} {
    std::set<Profile> round;
    for (Index k = 0; k < count; ++k) {
      const Contrast first = sampler_(k, 0);
      for (const Contrast::Part& part : first.parts) round.insert(part.profile);
      is_free_.push_back(first.is_free);
    }
    calls_a_round = std::max<double>(round.size(), 1);
  }

  Assumption assumption;
  std::vector<Claim> claims;
  /// If it has every claim.
  double calls_a_round = 1;
  CallQueue queue;
  std::set<Seed> seeds;

  [[nodiscard]] bool is_exact() const { return assumption == Assumption::exact; }
  [[nodiscard]] bool is_stated() const { return assumption != Assumption::no_rare_jump; }
  [[nodiscard]] bool is_open() const {
    return std::any_of(claims.begin(), claims.end(),
                       [](const Claim& each) { return each.is_open; });
  }

  /// The trials that a claim needs, whatever its wealth. One that has no samples is tried as often
  /// as if nothing were stated, since it may work on some seeds.
  [[nodiscard]] double fewest(const Claim& claim) const {
    if (is_exact() || (is_stated() && !terms_.rarest && !claim.missing)) return 1;
    const double usual = terms_.fewest_samples(calls_a_round, mean_trials_);
    if (is_stated() || terms_.rarest || grain_ <= terms_.unit) return usual;
    // Where payoffs move in coarse steps, a gain that matters is a step that comes this seldom.
    return std::max(usual, samples_to_see(terms_.unit / grain_, terms_.delta));
  }

  /// Whether a sample may rest on this call. An exact result serves on any seed.
  [[nodiscard]] bool has(const Query& query) const {
    return is_exact() ? profiles_.contains(query.profile) : seeds.contains(query.seed);
  }

  /// The calls of one sample, with their seeds.
  [[nodiscard]] Contrast contrast(Index claim, int round) const {
    Contrast out = sampler_(claim, round);
    const Random random = terms_.random.stream(0).stream(round);
    for (Contrast::Part& part : out.parts) part.seed = draw_seed(random);
    if (assumption != Assumption::stated_noise) return out;
    // Calls on one seed might have opposite noises, so each gets its own. k claims that share m
    // calls of the base have the least variance for their cost at m = √k.
    const auto sharers = round < std::ssize(members_) ? members_[round].size() : 1;
    for (Contrast::Part& part : std::exchange(out.parts, {})) {
      const int copies = part.profile == base_ ? static_cast<int>(std::sqrt(sharers)) : 1;
      for (auto& [player, weight] : part.weights) weight /= copies;
      for (int copy = 0; copy < copies; ++copy) {
        part.seed = draw_seed(part.profile.stream(random).stream(copy));
        out.parts.push_back(part);
      }
    }
    return out;
  }

  /// Lays out a round for the open claims that are not far ahead of their results, and is false if
  /// there are none. Free claims join it, since stopping where an estimate looks good biases it.
  /// Several `jobs` get enough to keep them busy.
  bool plan(const ProfileSpace& space, int jobs = 1) {
    const auto open = static_cast<double>(std::count_if(
        claims.begin(), claims.end(), [](const Claim& each) { return each.is_open; }));
    const double ahead = is_exact() ? 1 : 1 + 2 * (jobs - 1) / std::min(open + 1, calls_a_round);
    std::vector<Index> members;
    bool is_needed = false;
    for (Index k = 0; k < std::ssize(claims); ++k) {
      const Claim& claim = claims[k];
      const auto unread = static_cast<double>(std::ssize(claim.rounds) - claim.read);
      const bool is_due = claim.is_open && unread < std::max({fewest(claim) - claim.trials,
                                                              claim.trials / 2, ahead});
      is_needed = is_needed || is_due;
      if (is_due || is_free_[k]) members.push_back(k);
    }
    if (is_needed) lay_out(std::move(members), space);
    return is_needed;
  }

  /// The next call that has been laid out. An exact simulator is never asked a profile twice.
  std::optional<Request> next(const SampleLog& log) {
    while (is_exact() && queue.next() && log.records().contains(queue.next()->profile))
      ++queue.asked;
    return queue.next();
  }

  /// Reads each claim's samples up to the first that is not in: fast calls may be the losing ones.
  /// It starts over when earlier failures have come to mean something else.
  void read(const Findings& found) {
    const FailurePolicy failures{found.log};
    const std::pair latest{is_exact() ? std::set<Profile>{} : failures.censored(),
                           found.log.recoveries()};
    const bool starts_over = std::exchange(failing_, latest) != latest;
    grain_ = found.log.grain();
    mean_trials_ = 0;
    for (Index k = 0; k < std::ssize(claims); ++k) {
      Claim& claim = claims[k];
      if (starts_over) claim = {Bet{assumption, terms_.unit}, std::move(claim.rounds)};
      while (claim.read < std::ssize(claim.rounds) &&
             take(claim, contrast(k, claim.rounds[claim.read]), failures, found))
        ++claim.read;
      mean_trials_ += claim.trials / static_cast<double>(claims.size());
    }
  }

  void record(Tape& tape, const ProfileSpace& space) {
    tape.new_row();
    tape(members_, queue.asked);
    if (!tape.reads()) return;
    for (std::vector<Index>& members : std::exchange(members_, {}))
      lay_out(std::move(members), space);
  }

 private:
  void lay_out(std::vector<Index> members, const ProfileSpace& space) {
    const auto round = static_cast<int>(members_.size());
    std::set<std::pair<Profile, Seed>> calls;
    for (const Index k : members_.emplace_back(std::move(members))) {
      claims[k].rounds.push_back(round);
      for (const auto& [x, weights, seed] : contrast(k, round).parts) {
        if (!space.is_feasible(x) || !calls.emplace(x, seed).second) continue;
        queue.calls.push_back({x, seed});
        seeds.insert(seed);
        if (is_exact()) profiles_.insert(x);
      }
    }
  }

  /// False if one of the sample's calls is still to end, or to be tried again.
  bool take(Claim& claim, const Contrast& sample, const FailurePolicy& failures,
            const Findings& found) const {
    const std::optional<Interval>& range = found.stated.range;
    Interval value{sample.constant, sample.constant};
    double variance = std::pow(found.log.rounding(), 2);
    double reach = 0;
    bool is_whole = true;
    for (const auto& [x, weights, seed] : sample.parts) {
      const Record& record = found.log.at(x);
      const Attempts& attempts = record.on(seed);
      const std::optional<Index> place =
          is_exact() && record.works() ? record.results[0] : attempts.result;
      const bool has_failed = attempts.failures.count > 0 || attempts.is_infeasible;
      const bool is_missing =
          !found.space.is_feasible(x) ||
          ((is_exact() || has_failed) && (record.is_infeasible() || failures.is_given_up(record)));
      if (is_missing) claim.missing = x;
      if (failing_.first.contains(x)) claim.censored = x;
      // Even if it works when tried again, a call that failed for its outcome has hidden that.
      const bool is_hidden =
          failing_.first.contains(x) && has_failed && range && !found.stated.skip_failing_seeds;
      if (!place && !is_hidden && !is_missing && !(record.works() && failures.is_lost(attempts)))
        return false;
      is_whole = is_whole && (place || is_hidden);
      if (!is_whole) continue;
      double deviation = 0;
      for (const auto& [i, weight] : weights) {
        const double paid = is_hidden ? 0 : found.log.outcome(*place).utilities[i];
        value.lower += weight * (is_hidden ? (weight > 0 ? range->lower : range->upper) : paid);
        value.upper += weight * (is_hidden ? (weight > 0 ? range->upper : range->lower) : paid);
        reach += range ? std::max(weight, 0.0) * range->width() : 0;
        deviation +=
            range ? 0 : std::abs(weight) * found.stated_noise(found.log.outcome(*place), i);
      }
      variance += deviation * deviation;
    }
    if (is_whole) claim.bet.add(value, range ? reach : std::sqrt(variance));
    claim.trials += sample.is_trial && (is_whole || claim.is_left_out()) ? 1 : 0;
    return true;
  }

  Sampler sampler_;
  CheckTerms terms_;
  Profile base_;
  std::vector<bool> is_free_;
  /// The claims of each round. All the rest follows from these and the log.
  std::vector<std::vector<Index>> members_;
  std::set<Profile> profiles_;
  /// The censored profiles and the count of recoveries, as of the last read.
  std::pair<std::set<Profile>, int> failing_;
  double mean_trials_ = 0;
  double grain_ = 0;
};

}  // namespace arise::detail
