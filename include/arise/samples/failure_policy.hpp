#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/run/query.hpp>
#include <arise/samples/call_queue.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

/// What a log's failures mean, and which calls they ask for. It lasts only while the log stands
/// still.
class FailurePolicy {
 public:
  /// Chance may fail a sound call in so many outages that it is given up, in about one run of a
  /// hundred.
  static constexpr double tolerated_chance = 0.01;
  /// No machine that is worth using needs more outages than this.
  static constexpr int most_outages = 12;
  /// After this many failures in a row, the simulator itself is in doubt.
  static constexpr int long_run = 10;
  /// It is broken once profiles that used to work have failed this often in that run.
  static constexpr int failed_probes = 8;
  /// The log likelihood ratio at which one profile fails more often than the others.
  static constexpr double uneven_failures = 10;
  /// From this ratio on it is worth more calls, up to this many for each failure.
  static constexpr double suspicious_failures = 2;
  static constexpr Index calls_a_failure = 30;

  explicit FailurePolicy(const SampleLog& log) : log_{log} {
    double cured = 0;
    for (const Index place : log.failures()) {
      const Query& query = log.calls()[place].query;
      cured += log.at(query.profile).on(query.seed).result ? 1 : 0;
    }
    // The machine's own rate is that of the failures that a retry cured, from a prior of 1 in 20.
    const double calls = cured + log.successes() + 20;
    // The first outage only raises the question.
    const double outages = 1 + std::log(tolerated_chance / calls) / std::log((cured + 1) / calls);
    fatal_outages_ = std::min(static_cast<int>(std::ceil(outages)), most_outages);
  }

  /// The profile has only failed, more often than the machine would explain.
  [[nodiscard]] bool is_given_up(const Record& record) const {
    return record.only_fails() && record.failures.outages >= fatal_outages_;
  }

  /// This seed has no result at this profile, whatever the machine does.
  [[nodiscard]] bool is_lost(const Attempts& attempts) const {
    return !attempts.result &&
           (attempts.is_infeasible || attempts.failures.outages >= fatal_outages_);
  }

  /// The profiles that work, but have failures of their own making, which may hide bad outcomes:
  /// they lose seeds, or they fail far more often than the others.
  [[nodiscard]] std::set<Profile> censored() const {
    std::set<Profile> found;
    for (const auto& [x, evidence] : unevenness()) {
      const Record& record = log_.at(x);
      if (evidence > uneven_failures ||
          std::any_of(record.seeds.begin(), record.seeds.end(),
                      [&](const auto& entry) { return is_lost(entry.second); }))
        found.insert(x);
    }
    return found;
  }

  /// A profile that failed on one of these `seeds`, and needs more calls to tell whether it is
  /// censored. A retry that works may have replaced the very outcome that made it fail.
  [[nodiscard]] std::optional<Profile> suspect(const std::set<Seed>& seeds) const {
    for (const auto& [x, evidence] : unevenness()) {
      const Record& record = log_.at(x);
      const auto is_among_them = [&](const auto& entry) {
        return entry.second.failures.count > 0 && seeds.contains(entry.first);
      };
      if (evidence > suspicious_failures && evidence <= uneven_failures &&
          std::ssize(record.results) < calls_a_failure * record.failures.count &&
          std::any_of(record.seeds.begin(), record.seeds.end(), is_among_them))
        return x;
    }
    return std::nullopt;
  }

  /// Each of this many profiles has a result, is infeasible or has been given up, and some work.
  [[nodiscard]] bool covers(const ProfileSpace& space, double profiles) const {
    if (static_cast<double>(log_.records().size()) < profiles) return false;
    std::set<Profile> distinct;
    for (const auto& [x, record] : log_.records()) {
      if (space.has_shared_roles()) distinct.insert(others_in_order(space, x, std::nullopt));
    }
    return log_.successes() > 0 &&
           (!space.has_shared_roles() || static_cast<double>(distinct.size()) >= profiles) &&
           std::all_of(log_.records().begin(), log_.records().end(), [&](const auto& entry) {
             return entry.second.works() || entry.second.is_infeasible() ||
                    is_given_up(entry.second);
           });
  }

  /// A failed call to make again. It waits until some other call has succeeded, unless `at_once`.
  /// Calls on the `needed` seeds are retried until they work or are lost, and others once.
  [[nodiscard]] std::optional<Request> retry(const std::set<Seed>& needed, bool at_once) const {
    for (const Index place : log_.failures()) {
      const Query& query = log_.calls()[place].query;
      const Record& record = log_.at(query.profile);
      const Attempts& attempts = record.on(query.seed);
      if (query.seed >= first_foreign_seed || record.is_infeasible() || attempts.is_infeasible)
        continue;
      if (attempts.result || (record.works() ? attempts.pending : record.pending) > 0) continue;
      const Failures& failures = record.works() ? attempts.failures : record.failures;
      if (!at_once && failures.successes_before == log_.answers()) continue;
      if (failures.count == 1) return Request{query.profile, query.seed};
      if (!record.works() && !is_given_up(record)) return Request{query.profile};
      if (record.works() && needed.contains(query.seed) && !is_lost(attempts))
        return Request{query.profile, query.seed};
    }
    return std::nullopt;
  }

  /// The call that worked last, on its seed: if it works again, the failures since were no outage.
  [[nodiscard]] std::optional<Request> probe() const {
    const Index run = failures_in_a_row(0);
    if (run == std::ssize(log_.calls())) return std::nullopt;
    const Query& query = log_.calls().rbegin()[run].query;
    return query.seed < first_foreign_seed ? Request{query.profile, query.seed}
                                           : Request{query.profile};
  }

  /// Here and below, the first `forgiven` calls of the log are left out.
  [[nodiscard]] bool doubts_simulator(Index forgiven) const {
    return failures_in_a_row(forgiven) >= long_run;
  }

  [[nodiscard]] bool simulator_is_broken(Index forgiven) const {
    const auto last = log_.calls().rbegin();
    const auto used_to_work = [&](const Call& call) { return log_.at(call.query.profile).works(); };
    return doubts_simulator(forgiven) &&
           (log_.successes() == 0 ||
            std::count_if(last, last + failures_in_a_row(forgiven) - long_run, used_to_work) >=
                failed_probes);
  }

 private:
  /// Of the seeds that were tried at profiles that work, how many failed at least once.
  struct Tally {
    double failed = 0;
    double seeds = 0;

    void add(const Record& record) {
      for (const auto& [seed, attempts] : record.seeds) {
        if (!record.works() || (!attempts.result && attempts.failures.count == 0)) continue;
        ++seeds;
        failed += attempts.failures.count > 0 ? 1 : 0;
      }
    }

    [[nodiscard]] double log_likelihood() const {
      const auto part = [&](double count) {
        return count > 0 ? count * std::log(count / seeds) : 0;
      };
      return part(failed) + part(seeds - failed);
    }
  };

  /// For each profile that works and has also failed or been infeasible, the log likelihood ratio
  /// that it fails more often than the others.
  [[nodiscard]] std::map<Profile, double> unevenness() const {
    std::map<Profile, double> evidence;
    if (log_.is_clean()) return evidence;
    Tally all;
    for (const auto& [x, record] : log_.records()) all.add(record);
    for (const auto& [x, record] : log_.records()) {
      if (!record.works() || (record.failures.count == 0 && !record.infeasible_at)) continue;
      Tally own;
      own.add(record);
      const Tally others{all.failed - own.failed, all.seeds - own.seeds};
      const bool fails_more = own.failed * others.seeds > others.failed * own.seeds;
      evidence[x] =
          fails_more ? own.log_likelihood() + others.log_likelihood() - all.log_likelihood() : 0;
    }
    return evidence;
  }

  [[nodiscard]] Index failures_in_a_row(Index forgiven) const {
    const auto last = log_.calls().rbegin();
    return std::find_if(last, log_.calls().rend() - forgiven,
                        [](const Call& call) { return !call.has_failed(); }) -
           last;
  }

  const SampleLog& log_;
  int fatal_outages_ = 0;
};

}  // namespace arise::detail
