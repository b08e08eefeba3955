#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include <arise/check/terms.hpp>
#include <arise/core/ranking.hpp>
#include <arise/gp/observations.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>
#include <arise/samples/call_queue.hpp>
#include <arise/space/roles.hpp>
#include <arise/space/situations.hpp>

// What an equilibrium is worth, from raw samples.
namespace arise::detail {

/// The t that Student's |T| exceeds with this chance. With t = √ν·tan θ, the density of θ is
/// proportional to cos^(ν - 1) θ.
inline double student_quantile(double freedom, double chance) {
  constexpr int slices = 20'000;
  constexpr double width = std::numbers::pi / 2 / slices;
  std::vector<double> tail(slices + 1);
  for (int k = slices - 1; k >= 0; --k)
    tail[k] = tail[k + 1] + std::pow(std::cos((k + 0.5) * width), freedom - 1);
  const auto beyond =
      std::find_if(tail.begin(), tail.end(), [&](double mass) { return mass <= chance * tail[0]; });
  return std::sqrt(freedom) * std::tan(static_cast<double>(beyond - tail.begin()) * width);
}

/// Results, with their weights if those are exact chances, and else with 1.
using WeighedResults = std::vector<std::pair<const Outcome*, double>>;

/// An exact simulator's results at every profile that `x` may play.
inline WeighedResults exact_results(const MixedProfile& x, const Findings& found) {
  WeighedResults results;
  for (const Term& each : situations(found.space, x, 0, true)) {
    for (const Index a : x.support(0)) {
      const Profile played = x.mixes(0) ? found.space.deviate(each.profile, 0, a) : each.profile;
      const Record& record = found.log.at(played).works()
                                 ? found.log.at(played)
                                 : found.log.at(others_in_order(found.space, played, std::nullopt));
      if (record.works())
        results.emplace_back(&found.log.outcome(record.results[0]),
                             each.weight * (x.mixes(0) ? x.strategies()[0][a] : 1));
    }
  }
  return results;
}

/// Fresh calls of a candidate that has passed: enough for Student's interval to be about right for
/// noise that is not Gaussian.
inline std::vector<Request> welfare_calls(const Verdict& verdict, const ProfileSpace& space,
                                          std::uint64_t seed) {
  constexpr int count = 30;
  if (verdict.check.assumption == Assumption::exact) return {};
  Random random = verdict.x.likeliest().stream(
      Random{seed}.stream(verdict.evidence.empty() ? 0 : verdict.evidence.back()));
  std::vector<Request> calls(count, {verdict.x.likeliest()});
  for (Request& call : calls) {
    if (!verdict.x.is_pure())
      call.profile = Crowd{space}.draw(Crowd{space}.stacked(verdict.x.strategies()), random);
    call.seed = draw_seed(Random{random()});
  }
  return calls;
}

inline CheckedEquilibrium welfare_of(const Verdict& verdict, const Findings& found,
                                     const Options& options) {
  const MixedProfile& x = verdict.x;
  const bool is_exact = verdict.check.assumption == Assumption::exact;
  WeighedResults results = is_exact ? exact_results(x, found) : WeighedResults{};
  for (const Request& call : welfare_calls(verdict, found.space, options.seed)) {
    if (const auto place = found.log.at(call.profile).on(*call.seed).result)
      results.emplace_back(&found.log.outcome(*place), 1);
  }
  std::map<Index, double> quantiles;
  // `value` gives NaN for a result that lacks it.
  const auto interval = [&](const std::function<double(const Outcome&)>& value) -> Interval {
    Sample sample;
    double sum = 0;
    for (const auto& [outcome, weight] : results) {
      sum += weight * value(*outcome);
      if (!std::isnan(value(*outcome))) sample.add(value(*outcome));
    }
    if (is_exact) return std::isnan(sum) ? Interval{} : Interval{sum, sum};
    if (sample.count < 2) return {};
    const auto [known, is_new] = quantiles.try_emplace(static_cast<Index>(sample.count));
    if (is_new) known->second = student_quantile(sample.count - 1, options.delta);
    const double reach =
        known->second * std::sqrt(sample.scatter / (sample.count - 1) / sample.count);
    return {sample.mean - reach, sample.mean + reach};
  };
  const double sign = options.minimise ? -1 : 1;
  CheckedEquilibrium out{x.likeliest(), x.strategies(), verdict.bound(Criterion::loss),
                         verdict.bound(Criterion::regret), interval([&](const Outcome& outcome) {
                           return sign * outcome.utilities.sum();
                         })};
  out.utilities.resize(found.space.players());
  for (const std::vector<Index>& twins : found.space.twins(x.likeliest())) {
    const Interval each = interval([&](const Outcome& outcome) {
      Sample paid;
      for (const Index i : twins) paid.add(sign * outcome.utilities[i]);
      return paid.mean;
    });
    for (const Index i : twins) out.utilities[i] = each;
  }
  for (const auto& [result, weight] : results) {
    for (const auto& measure : result->measures) {
      if (out.measures.contains(measure.first)) continue;
      out.measures[measure.first] = interval([&](const Outcome& outcome) {
        return outcome.measures.contains(measure.first) ? outcome.measures.at(measure.first)
                                                        : std::nan("");
      });
    }
  }
  out.calls = std::ssize(results);
  return out;
}

/// The best for the players first.
inline std::vector<Verdict> best_first(const std::vector<Verdict>& passed, const Findings& found,
                                       const Options& options) {
  Eigen::ArrayXd cost(std::ssize(passed));
  for (Index k = 0; k < cost.size(); ++k) {
    const Interval welfare = welfare_of(passed[k], found, options).welfare;
    cost[k] = welfare.width() < infinity
                  ? (options.minimise ? 1 : -1) * (welfare.lower + welfare.upper)
                  : infinity;
  }
  std::vector<Verdict> sorted;
  for (const Index k : least(cost, cost.size())) sorted.push_back(passed[k]);
  return sorted;
}

}  // namespace arise::detail
