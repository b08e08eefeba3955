#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <arise/check/bet.hpp>
#include <arise/run/outcomes.hpp>
#include <arise/space/profile_space.hpp>

// From samples of an answer to intervals for what it pays, by the check's bet from either side.
namespace arise::detail {

/// One number from each sample, with the standard deviation that is stated for it.
struct Series {
  std::vector<std::pair<double, double>> values{};
  Sample moments{};

  void add(double value, double deviation = 0) {
    values.emplace_back(value, deviation);
    moments.add(value);
  }

  /// Of their mean.
  [[nodiscard]] double standard_error() const {
    return std::sqrt(moments.scatter / std::max(moments.count - 1, 1.0) / moments.count);
  }

  /// With nothing stated, the stakes follow the values' own scatter. Where the noise is symmetric,
  /// stakes that depend only on its sizes are as fair as fixed ones.
  [[nodiscard]] Interval interval(Assumption assumption, Interval range, double delta) const {
    if (values.empty()) return {};
    if (assumption == Assumption::exact) return {moments.mean, moments.mean};
    const bool has_range = assumption == Assumption::range;
    const double centre = has_range ? (range.lower + range.upper) / 2 : moments.mean;
    const double rounding = 1e-14 * std::abs(centre) + 1e-140;
    const auto end = [&](double side) {
      Bet bet{assumption, std::sqrt(moments.scatter / moments.count) + rounding};
      for (const auto& [value, deviation] : values) {
        const double moved = side * (value - centre);
        bet.add({moved, moved}, has_range ? range.width() / 2 : deviation + rounding);
      }
      return centre + side * bet.upper_bound(2 / delta, bet.mean());
    };
    const Interval both{end(-1), end(1)};
    if (has_range) return {std::max(both.lower, range.lower), std::min(both.upper, range.upper)};
    // Equal values leave only the allowance for rounding.
    return moments.scatter == 0 && both.width() < 1e3 * rounding ? Interval{centre, centre} : both;
  }
};

/// `weight` times the sum of these players' utilities.
inline Series series_of(const Samples& samples, const std::vector<Index>& players, double weight) {
  Series series;
  for (const Evaluation& each : samples.each) {
    double value = 0;
    double deviation = 0;
    for (const Index i : players) {
      value += weight * each.outcome.utilities[i];
      deviation += weight * std::sqrt(each.outcome.variance(i).value_or(0));
    }
    series.add(value, deviation);
  }
  return series;
}

/// Each of the `groups` of players gets one interval, for their mean.
inline Outcomes outcomes_of(const Samples& samples, const std::vector<std::vector<Index>>& groups,
                            double delta) {
  Outcomes out{.samples = std::ssize(samples.each), .calls = samples.calls};
  std::vector<Index> everyone;
  for (const std::vector<Index>& group : groups)
    everyone.insert(everyone.end(), group.begin(), group.end());
  out.utilities.resize(everyone.size());
  if (out.samples == 0) return out;
  const auto players = static_cast<double>(everyone.size());
  const Interval& range = samples.range;
  out.welfare =
      series_of(samples, everyone, 1)
          .interval(samples.assumption, {players * range.lower, players * range.upper}, delta);
  for (const std::vector<Index>& group : groups) {
    const Interval each = series_of(samples, group, 1 / static_cast<double>(group.size()))
                              .interval(samples.assumption, range, delta);
    for (const Index i : group) out.utilities[i] = each;
  }
  std::map<std::string, Series> measures;
  for (const Evaluation& each : samples.each) {
    for (const auto& [name, value] : each.outcome.measures) measures[name].add(value);
  }
  // Nothing is ever stated of a measure's noise.
  const bool is_exact = samples.assumption == Assumption::exact;
  for (const auto& [name, series] : measures)
    out.measures[name] =
        series.interval(is_exact ? Assumption::exact : Assumption::no_rare_jump, {}, delta);
  out.rarest = samples.assumption == Assumption::no_rare_jump
                   ? rarest_seen(static_cast<double>(out.samples), delta)
                   : 0;
  return out;
}

}  // namespace arise::detail
