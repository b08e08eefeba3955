#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>
#include <arise/gp/outcome.hpp>
#include <arise/search/failing_region.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

/// The raw results at one profile.
struct Record {
  /// 1 for the first profile that gave a result, 2 for the second, and so on.
  int ordinal = 0;
  /// One a player; empty until a call has succeeded.
  std::vector<Sample> utilities{};
  std::vector<Sample> stated_variances{};
  /// Of all the players' utilities.
  Sample sum{};
  /// How often each player's value equalled the one before it.
  std::vector<double> ties{};
  /// The greatest change of each player's value from one call to the next.
  std::vector<double> widest_change{};
  Eigen::VectorXd latest{};
  /// Since the last success.
  int failures = 0;

  [[nodiscard]] double count() const { return utilities.empty() ? 0 : utilities.front().count; }
};

/// Everything the simulator has returned, with no model in between. Its size follows the number of
/// distinct profiles, not of calls.
class Records {
 public:
  explicit Records(Index players) : within_(players) {}

  [[nodiscard]] const std::map<Profile, Record>& all() const { return records_; }
  [[nodiscard]] int distinct_successes() const { return distinct_; }
  [[nodiscard]] int failures() const { return failures_; }
  [[nodiscard]] const std::string& last_error() const { return last_error_; }

  [[nodiscard]] const Record& at(const Profile& x) const {
    static const Record nothing;
    const auto found = records_.find(x);
    return found != records_.end() ? found->second : nothing;
  }

  /// The squared differences between repeats, and their degrees of freedom in `count`.
  [[nodiscard]] const Sample& within_repeats(Index player) const { return within_[player]; }

  /// The least and the greatest utility so far.
  [[nodiscard]] Interval values() const { return values_; }

  /// Differences this small may be the simulator's rounding.
  [[nodiscard]] double rounding() const {
    return 1e-6 * values_.width() +
           1e-12 * std::max(std::abs(values_.lower), std::abs(values_.upper));
  }

  /// The user says that there is no noise, and no repeat says otherwise.
  [[nodiscard]] bool is_exact(std::optional<double> noise) const {
    return noise == 0.0 && std::all_of(within_.begin(), within_.end(), [&](const Sample& each) {
             return each.count == 0 || std::sqrt(each.scatter) <= 1e-3 * rounding();
           });
  }

  void add(const Profile& x, const Outcome& outcome) {
    Record& record = records_[x];
    if (record.count() == 0) {
      record.ordinal = ++distinct_;
      record.utilities.resize(within_.size());
      record.stated_variances.resize(within_.size());
      record.ties.resize(within_.size());
      record.widest_change.resize(within_.size());
    }
    for (Index i = 0; i < std::ssize(within_); ++i) {
      Sample& sample = record.utilities[i];
      const double before = sample.scatter;
      if (sample.count > 0) {
        const double change = std::abs(outcome.utilities[i] - record.latest[i]);
        record.ties[i] += change == 0 ? 1 : 0;
        record.widest_change[i] = std::max(record.widest_change[i], change);
      }
      sample.add(outcome.utilities[i]);
      values_ = {std::min(values_.lower, outcome.utilities[i]),
                 std::max(values_.upper, outcome.utilities[i])};
      within_[i].scatter += sample.scatter - before;
      within_[i].count += sample.count > 1 ? 1 : 0;
      if (const auto stated = outcome.variance(i)) record.stated_variances[i].add(*stated);
    }
    record.latest = outcome.utilities;
    record.sum.add(outcome.utilities.sum());
    ++successes_;
    passing_failures_ += std::exchange(record.failures, 0);
    latest_failures_.clear();
    failures_where_it_worked_ = 0;
    last_working_ = x;
  }

  void add_failure(const Profile& x, std::string message) {
    Record& record = records_[x];
    ++record.failures;
    ++failures_;
    latest_failures_.push_back(x);
    failures_where_it_worked_ += record.count() > 0 ? 1 : 0;
    last_error_ = std::move(message);
  }

  /// A profile is given up after so many failures in a row that chance would explain them less than
  /// once in a thousand, at the rate of the failures that went away on a retry.
  [[nodiscard]] bool given_up(const Record& record) const {
    if (record.failures < 2) return false;
    const double rate = (passing_failures_ + 1.0) / (passing_failures_ + successes_ + 10.0);
    return record.failures >= most_attempts || std::pow(rate, record.failures) < 1e-3;
  }

  /// Every profile has a result or has been given up, and not all the latter.
  [[nodiscard]] bool covers(const ProfileSpace& space) const {
    return distinct_ > 0 && static_cast<double>(records_.size()) >= space.size() &&
           std::all_of(records_.begin(), records_.end(), [&](const auto& entry) {
             return entry.second.count() > 0 || given_up(entry.second);
           });
  }

  /// The calls that failures ask for. After a long run of them, that is a profile that has worked:
  /// is the simulator itself broken? Until something has worked, new profiles are the better test.
  [[nodiscard]] std::vector<Profile> retries() const {
    if (failures_ == 0 || successes_ == 0) return {};
    if (std::ssize(latest_failures_) >= long_run) return {last_working_};
    std::vector<Profile> profiles;
    for (const auto& [x, record] : records_) {
      if (record.failures > 0 && !given_up(record)) profiles.push_back(x);
    }
    return profiles;
  }

  [[nodiscard]] bool simulator_is_broken() const {
    return std::ssize(latest_failures_) >= long_run &&
           (successes_ == 0 || failures_where_it_worked_ >= most_attempts);
  }

  /// If the simulator as a whole was broken, its failures say nothing about their profiles.
  void forgive_outage() {
    if (!simulator_is_broken()) return;
    for (const Profile& x : latest_failures_) records_[x].failures = 0;
    latest_failures_.clear();
    failures_where_it_worked_ = 0;
  }

  /// `doubtful` adds the profiles that have only failed so far, though they may be tried again.
  [[nodiscard]] FailingRegion failing_region(const ProfileSpace& space, bool doubtful) const {
    if (failures_ == 0) return {};
    std::vector<Profile> failing;
    std::vector<Profile> working;
    for (const auto& [x, record] : records_) {
      if (doubtful ? record.count() == 0 : given_up(record)) {
        failing.push_back(x);
      } else if (record.count() > 0) {
        working.push_back(x);
      }
    }
    return {space, failing, working};
  }

 private:
  static constexpr int most_attempts = 8;
  static constexpr int long_run = 10;

  std::map<Profile, Record> records_;
  std::vector<Sample> within_;
  Interval values_{infinity, -infinity};
  int distinct_ = 0;
  int successes_ = 0;
  int failures_ = 0;
  int passing_failures_ = 0;
  /// Since the last success anywhere.
  std::vector<Profile> latest_failures_;
  int failures_where_it_worked_ = 0;
  Profile last_working_;
  std::string last_error_;
};

}  // namespace arise::detail
