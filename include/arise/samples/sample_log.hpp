#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/games/outcome.hpp>
#include <arise/gp/observations.hpp>
#include <arise/run/call.hpp>
#include <arise/run/query.hpp>
#include <arise/samples/grain.hpp>
#include <arise/samples/ledger.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

/// Failures with no success between them count as one outage.
struct Failures {
  int count = 0;
  int outages = 0;
  /// The run's number of successes at the last one.
  int successes_before = -1;

  void add(int successes) {
    ++count;
    outages += successes != std::exchange(successes_before, successes) ? 1 : 0;
  }
};

/// The calls of one profile on one seed.
struct Attempts {
  int pending = 0;
  Failures failures{};
  /// Where in the log the first success is. A later one would repeat its noise, and never counts.
  std::optional<Index> result{};
  bool is_infeasible = false;
};

/// One player's results at one profile.
struct Payoffs {
  Sample sample{};
  /// Of the results that state their variance: Σ 1 / variance, and the mean by those weights.
  double precision = 0;
  double weighted_mean = 0;

  void add(double value, std::optional<double> variance) {
    sample.add(value);
    if (!variance) return;
    precision += 1 / *variance;
    weighted_mean += (value - weighted_mean) * (1 / *variance / precision);
  }
};

/// The calls of one profile.
struct Record {
  std::map<Seed, Attempts> seeds{};
  /// Places in the log.
  std::vector<Index> results{};
  /// One a player, from the second result on. A crowd's profiles are large, and seldom repeat.
  std::vector<Payoffs> repeated{};
  int pending = 0;
  Failures failures{};
  /// The place of the first call that said so.
  std::optional<Index> infeasible_at{};

  [[nodiscard]] bool works() const { return !results.empty(); }
  /// On every seed so far.
  [[nodiscard]] bool is_infeasible() const { return infeasible_at && !works(); }
  [[nodiscard]] bool only_fails() const { return !works() && !infeasible_at && failures.count > 0; }
  [[nodiscard]] const Attempts& on(Seed seed) const {
    static const Attempts none;
    const auto found = seeds.find(seed);
    return found != seeds.end() ? found->second : none;
  }
};

/// Every call of a run, with no model in between. The records and tallies only index the calls.
class SampleLog {
 public:
  /// Squared differences between repeats, with their degrees of freedom.
  struct Scatter {
    double sum = 0;
    double freedom = 0;
  };

  explicit SampleLog(Index players) : repeats_(players), misfits_(players), grains_(players) {}

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  /// In the order in which they ended.
  [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }
  [[nodiscard]] const Outcome& outcome(Index place) const { return *calls_[place].outcome; }
  [[nodiscard]] const std::map<Profile, Record>& records() const { return records_; }
  [[nodiscard]] const Record& at(const Profile& x) const {
    static const Record nothing;
    const auto found = records_.find(x);
    return found != records_.end() ? found->second : nothing;
  }

  /// Only for a record that works.
  [[nodiscard]] Payoffs payoffs(const Record& record, Index player) const {
    return record.repeated.empty() ? first_payoffs(record, player) : record.repeated[player];
  }

  [[nodiscard]] Index players() const { return std::ssize(repeats_); }
  [[nodiscard]] int successes() const { return successes_; }
  /// The successes, with those that do not count as samples.
  [[nodiscard]] int answers() const { return static_cast<int>(calls_.size() - failures_.size()); }
  [[nodiscard]] int working_profiles() const { return working_profiles_; }
  [[nodiscard]] const std::vector<Index>& failures() const { return failures_; }

  /// How many profiles have been infeasible on every seed.
  [[nodiscard]] int infeasible() const { return infeasible_; }
  /// How many have worked after they had only failed, or only been infeasible.
  [[nodiscard]] int recoveries() const { return recoveries_; }
  /// Whether every call so far has given a result.
  [[nodiscard]] bool is_clean() const { return is_clean_; }

  /// The least and the greatest utility so far.
  [[nodiscard]] Interval values() const { return values_; }

  /// Differences this small may be the simulator's rounding.
  [[nodiscard]] double rounding() const {
    if (successes_ == 0) return 0;
    return 1e-12 * values_.width() + 1e-15 * std::max(-values_.lower, values_.upper) + 1e-140;
  }

  /// The coarsest step in which some player's noisy payoff moves; 0 if each moves finely, or never.
  [[nodiscard]] double grain() const {
    double coarsest = 0;
    for (Index i = 0; i < players(); ++i) {
      if (std::sqrt(repeats_[i].sum) > rounding())
        coarsest = std::max(coarsest, grains_[i].step(rounding()));
    }
    return coarsest;
  }

  [[nodiscard]] const Scatter& repeats(Index player) const { return repeats_[player]; }
  /// Whether they scatter far more than this noise, or the results' own variances, would make them.
  [[nodiscard]] bool belies_noise(double deviation) const {
    return are_too_wide(repeats_, std::pow(deviation + rounding(), 2));
  }
  [[nodiscard]] bool belies_variances() const { return are_too_wide(misfits_, 1); }
  /// The same, or whether the variances rise or fall with the values, as those do that are
  /// estimated from skewed plays. A mean that they weigh is then biased.
  [[nodiscard]] bool doubts_variances() const {
    constexpr double beyond_chance = 3.5;
    return belies_variances() || std::abs(trend_.sum) > beyond_chance * std::sqrt(trend_.freedom);
  }
  [[nodiscard]] bool all_state_variances() const { return unstated_ == 0; }

  /// Whether the call at this place is a sample: a result, and no repeat of a profile on a seed.
  [[nodiscard]] bool counts(Index place) const {
    const Query& query = calls_[place].query;
    return query.id == Call::earlier || at(query.profile).on(query.seed).result == place;
  }

  /// Whether the call at this place is the first to rule out a profile that had not worked.
  [[nodiscard]] bool rules_out(Index place) const {
    const Record& record = at(calls_[place].query.profile);
    return record.infeasible_at == place && (!record.works() || record.results[0] > place);
  }

  Query ask(const Query& query) {
    Record& record = records_[query.profile];
    ++record.pending;
    ++record.seeds[query.seed].pending;
    return ledger_.open(query);
  }

  void skip_to(int id) { ledger_.skip_to(id); }

  void tell(int id, Reply reply) {
    const Query query = ledger_.close(ledger_.find(id).id);
    const Index place = std::ssize(calls_);
    const Call& call = calls_.emplace_back(Call{std::move(reply), query});
    Record& record = records_[query.profile];
    Attempts& attempts = record.seeds[query.seed];
    --record.pending;
    --attempts.pending;
    is_clean_ = is_clean_ && call.outcome;
    if (call.has_failed()) {
      failures_.push_back(place);
      attempts.failures.add(answers());
      record.failures.add(answers());
    } else if (call.is_infeasible()) {
      attempts.is_infeasible = true;
      infeasible_ += record.infeasible_at || record.works() ? 0 : 1;
      record.infeasible_at = record.infeasible_at.value_or(place);
    } else if (!attempts.result) {
      attempts.result = place;
      count_result(place);
    }
  }

  void add_earlier(Profile x, Outcome outcome) {
    calls_.push_back({Reply::of(std::move(outcome)), {Call::earlier, std::move(x)}});
    count_result(std::ssize(calls_) - 1);
  }

 private:
  /// By the Chernoff bound on the tail of χ², chance makes this true once in 10⁵ times.
  static bool are_too_wide(const std::vector<Scatter>& players, double variance) {
    return std::any_of(players.begin(), players.end(), [&](const Scatter& each) {
      const double ratio = std::min(each.sum / variance, max_utility) / std::max(each.freedom, 1.0);
      return ratio > 1 && each.freedom * (1 + std::log(ratio) - ratio) / 2 < std::log(1e-5);
    });
  }

  void count_result(Index place) {
    const Outcome& result = outcome(place);
    Record& record = records_[calls_[place].query.profile];
    ++successes_;
    working_profiles_ += record.works() ? 0 : 1;
    recoveries_ += record.only_fails() || record.is_infeasible() ? 1 : 0;
    infeasible_ -= record.is_infeasible() ? 1 : 0;
    unstated_ += result.variances.size() == 0 ? 1 : 0;
    for (Index i = 0; i < players(); ++i) {
      widen(values_, result.utilities[i]);
      grains_[i].add(result.utilities[i]);
    }
    if (record.works()) count_repeat(record, place);
    record.results.push_back(place);
  }

  void count_repeat(Record& record, Index place) {
    const Outcome& result = outcome(place);
    if (record.repeated.empty()) {
      for (Index i = 0; i < players(); ++i) record.repeated.push_back(first_payoffs(record, i));
    }
    for (Index i = 0; i < players(); ++i) {
      Payoffs& own = record.repeated[i];
      const Payoffs before = own;
      const std::optional<double> variance = stated_variance(result, i);
      own.add(result.utilities[i], variance);
      repeats_[i].sum += own.sample.scatter - before.sample.scatter;
      ++repeats_[i].freedom;
      if (!variance || before.precision == 0) continue;
      const double step = result.utilities[i] - before.weighted_mean;
      misfits_[i].sum += std::min(step * step / (*variance + 1 / before.precision), max_utility);
      ++misfits_[i].freedom;
      const Outcome& last = outcome(record.results.back());
      const double together =
          (result.utilities[i] - last.utilities[i]) *
          (*result.variance(i) - last.variance(i).value_or(*result.variance(i)));
      trend_.sum += together != 0 ? std::copysign(1, together) : 0;
      trend_.freedom += together != 0 ? 1 : 0;
    }
  }

  [[nodiscard]] Payoffs first_payoffs(const Record& record, Index player) const {
    const Outcome& first = outcome(record.results.front());
    Payoffs own;
    own.add(first.utilities[player], stated_variance(first, player));
    return own;
  }

  [[nodiscard]] std::optional<double> stated_variance(const Outcome& result, Index player) const {
    const std::optional<double> stated = result.variance(player);
    return stated ? std::optional{*stated + rounding() * rounding()} : std::nullopt;
  }

  Ledger ledger_;
  std::vector<Call> calls_;
  std::map<Profile, Record> records_;
  std::vector<Index> failures_;
  std::vector<Scatter> repeats_;
  /// The same in units of the stated variances: χ², if they are true.
  std::vector<Scatter> misfits_;
  /// The signs of the changes in value times those in variance, from one repeat to the next.
  Scatter trend_;
  std::vector<Grain> grains_;
  Interval values_{infinity, -infinity};
  int successes_ = 0;
  int working_profiles_ = 0;
  int unstated_ = 0;
  int infeasible_ = 0;
  int recoveries_ = 0;
  bool is_clean_ = true;
};

/// The mean of `player`'s results at `x`, or else at the profile with each role's actions in order.
inline std::optional<double> raw_mean(const ProfileSpace& space, const SampleLog& log,
                                      const Profile& x, Index player) {
  if (const Record& own = log.at(x); own.works()) return log.payoffs(own, player).sample.mean;
  if (!space.has_shared_roles()) return std::nullopt;
  const auto [sorted, seat] = in_order(space, x, player);
  const Record& record = log.at(sorted);
  return record.works() ? std::optional{log.payoffs(record, seat).sample.mean} : std::nullopt;
}

/// Each deviation from `x` that has a result, with its player and the gain of the raw means.
inline std::vector<std::tuple<Profile, Index, double>> raw_gains(const ProfileSpace& space,
                                                                 const SampleLog& log,
                                                                 const Profile& x) {
  std::vector<std::tuple<Profile, Index, double>> all;
  for (const auto& [moved, record] : log.records()) {
    const std::optional<Index> i = record.works() ? deviator(x, moved) : std::nullopt;
    if (const std::optional<double> own = i ? raw_mean(space, log, x, *i) : std::nullopt)
      all.emplace_back(moved, *i, log.payoffs(record, *i).sample.mean - *own);
  }
  return all;
}

}  // namespace arise::detail
