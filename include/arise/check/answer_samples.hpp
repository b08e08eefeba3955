#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/check/sampler.hpp>
#include <arise/check/statements.hpp>
#include <arise/run/outcomes.hpp>
#include <arise/samples/failure_policy.hpp>
#include <arise/samples/measuring.hpp>

namespace arise::detail {

/// Σ weight·result. The variances allow for noises that move together, and a measure that any
/// result lacks is left out.
inline Outcome weighted_sum(const std::vector<std::pair<const Outcome*, double>>& parts) {
  const Outcome& first = *parts.front().first;
  Outcome sum{filled_vector(first.utilities.size()), filled_vector(first.utilities.size())};
  std::map<std::string, std::size_t> counts;
  for (const auto& [part, weight] : parts) {
    for (Index i = 0; i < sum.utilities.size(); ++i) {
      sum.utilities[i] += weight * part->utilities[i];
      sum.variances[i] += std::abs(weight) * std::sqrt(part->variance(i).value_or(0));
    }
    for (const auto& [name, value] : part->measures) {
      sum.measures[name] += weight * value;
      ++counts[name];
    }
  }
  for (double& each : sum.variances) each *= each;
  std::erase_if(sum.measures, [&](const auto& each) { return counts[each.first] < parts.size(); });
  return sum;
}

/// Gathers the samples of an answer from the calls that checked it, and those that measured it.
class AnswerSamples {
 public:
  /// `checked` has the ids of the calls that its checks planned.
  AnswerSamples(const MixedProfile& x, const Findings& found, const std::set<int>& checked,
                std::uint64_t run_seed)
      : x_{x}, found_{found}, failures_{found.log} {
    const bool draws = is_drawn(found.space, x, found.regime());
    samples.assumption = found.assumption();
    if (found.is_exact() && !draws) {
      add_sum([&](const Profile& y) {
        const Record& record = found.log.at(found.log.at(y).works() ? y : in_order(y));
        return record.works() ? record.results[0] : -1;
      });
      return;
    }
    std::map<int, Seed> by_id;
    std::set<Seed> known;
    for (const Call& call : found.log.calls()) {
      if (checked.contains(call.query.id)) by_id[call.query.id] = call.query.seed;
      known.insert(call.query.seed);
    }
    std::vector<Seed> seeds;
    std::set<Seed> seen;
    for (const auto& [id, seed] : by_id) {
      if (seen.insert(seed).second) seeds.push_back(seed);
    }
    draws || x.is_pure() ? add_draws(seeds) : add_rounds(seeds);
    const std::size_t of_checks = samples.each.size();
    seeds.clear();
    for (int k = 0; k < found.log.ledger().next_id(); ++k) {
      if (const Seed seed = measuring_seed(run_seed, k);
          known.contains(seed) && !seen.contains(seed))
        seeds.push_back(seed);
    }
    add_draws(seeds);
    // What is stated of the noise says nothing of a draw from a mixture.
    if (!x.is_pure() && (draws || samples.each.size() > of_checks))
      samples.assumption = found.stated.range ? Assumption::range : Assumption::no_rare_jump;
    if (is_censored_ && !found.stated.skip_failing_seeds) samples = {};
  }

  Samples samples;

 private:
  /// Each seed's own draw from the answer, up to the first that is still to end.
  void add_draws(const std::vector<Seed>& seeds) {
    for (const Seed seed : seeds) {
      const Profile played = played_on(found_.space, x_, seed);
      const Attempts& attempts = found_.log.at(played).on(seed);
      const bool is_lost =
          failures_.is_lost(attempts) ||
          (!attempts.result && attempts.failures.count >= FailurePolicy::most_outages);
      is_censored_ = is_censored_ || is_lost;
      if (attempts.result) {
        samples.each.push_back({played, found_.log.outcome(*attempts.result), seed});
        ++samples.calls;
      } else if (!is_lost && attempts.pending + attempts.failures.count > 0) {
        return;
      }
    }
  }

  /// A check of a small mixture calls every profile in it in each round.
  void add_rounds(const std::vector<Seed>& seeds) {
    std::map<Seed, std::size_t> turns;
    for (const Seed seed : seeds) turns.emplace(seed, turns.size());
    std::map<Profile, std::map<std::size_t, Index>> results;
    for (const auto& [y, record] : found_.log.records()) {
      for (const auto& [seed, attempts] : record.seeds) {
        if (attempts.result && turns.contains(seed))
          results[in_order(y)].emplace(turns[seed], *attempts.result);
      }
    }
    const auto take_next = [&](const Profile& y) -> Index {
      std::map<std::size_t, Index>& left = results[in_order(y)];
      return left.empty() ? -1 : left.extract(left.begin()).mapped();
    };
    while (add_sum(take_next)) continue;
  }

  /// One sample, from a result of each profile that the answer may play. `result` gives its place
  /// in the log, or -1 if there is none.
  bool add_sum(const std::function<Index(const Profile&)>& result) {
    if (chances_.empty()) chances_ = chances();
    std::vector<std::pair<const Outcome*, double>> parts;
    for (const auto& [y, chance] : chances_) {
      const Index place = result(y);
      if (place < 0) return false;
      parts.emplace_back(&found_.log.outcome(place), chance);
    }
    Outcome sum = weighted_sum(parts);
    // The results may be of another order of a role's players.
    for (Index i = 0; x_.is_pure() && i < found_.space.players(); ++i)
      sum.utilities[i] = *raw_mean(found_.space, found_.log, x_.likeliest(), i);
    samples.each.push_back({x_.likeliest(), std::move(sum)});
    samples.calls += std::ssize(parts);
    return true;
  }

  [[nodiscard]] std::map<Profile, double> chances() const {
    if (x_.is_pure()) return {{x_.likeliest(), 1}};
    std::map<Profile, double> all;
    for (const Term& each : situations(found_.space, x_, 0, true)) {
      for (const Index a : x_.support(0))
        all[in_order(found_.space.deviate(each.profile, 0, a))] +=
            each.weight * x_.strategies()[0][a];
    }
    return all;
  }

  [[nodiscard]] Profile in_order(const Profile& y) const {
    return others_in_order(found_.space, y, std::nullopt);
  }

  const MixedProfile& x_;
  const Findings& found_;
  FailurePolicy failures_;
  std::map<Profile, double> chances_;
  bool is_censored_ = false;
};

}  // namespace arise::detail
