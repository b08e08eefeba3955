#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/check/bets.hpp>
#include <arise/check/noise.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

/// Tests a space's declarations against the samples. A true role makes the difference between
/// certain samples symmetric about zero, whatever the noise, so a bet on its sign is fair. A
/// constant sum only equates means, so its bets are small enough for a rare jump to show first.
class SymmetryTest {
 public:
  /// A difference of this many standard errors is worth more calls, up to this many pairs.
  static constexpr double suspicious = 4;
  static constexpr double most_pairs = 24;
  /// In a crowd it compares this many who act alike, and this many payoffs that have no repeat.
  static constexpr Index most_twins = 8;
  static constexpr Index most_glances = 20'000;
  /// The share of its wealth that a bet on a sum may win at once.
  static constexpr double sum_stake = 0.2;
  /// A jump that comes one time in ten seldom misses this many.
  static constexpr Index fewest_sums = 36;

  SymmetryTest(const ProfileSpace& space, const SampleLog& log, const Noise& noise, double delta)
      : log_{log}, noise_{noise} {
    std::map<std::pair<Index, Profile>, Group> roles;
    Index glances = most_glances;
    Group sums{"the sum of the two utilities is not constant", sum_stake};
    for (const auto& [x, record] : log.records()) {
      if (record.works() && space.is_constant_sum()) sums.series.push_back({&x, &record, {0, 1}});
      if (!record.works() || !space.has_shared_roles()) continue;
      if (record.results.size() == 1 && (glances -= space.players()) < 0) continue;
      for (const std::vector<Index>& twins : space.twins(x)) {
        Group& group = roles[{space.first_of_role(twins[0]), seen_by(space, x, twins[0])}];
        const Index step = 1 + (std::ssize(twins) - 1) / most_twins;
        for (Index t = 0; t < std::ssize(twins); t += step)
          group.series.push_back({&x, &record, {twins[t]}});
      }
    }
    std::vector<Group> groups{std::move(sums)};
    for (auto& [position, group] : roles) {
      if (group.series.size() < 2) continue;
      group.denial = "the players of role '" + space.role(position.first) +
                     "' have different utilities in the same position";
      groups.push_back(std::move(group));
    }
    double comparisons = 0;
    for (const Group& group : groups)
      comparisons += std::max(static_cast<double>(group.series.size()) - 1, 0.0);
    for (const Group& group : groups) test(group, comparisons / delta);
  }

  /// What the samples say against a declaration, if anything.
  [[nodiscard]] const std::optional<std::string>& contradiction() const { return contradiction_; }

  /// Where one more call would help to settle the gravest suspicion.
  [[nodiscard]] const std::optional<Profile>& wanted() const { return wanted_; }

 private:
  /// The sum of these players' utilities, in each result at one profile.
  struct Series {
    const Profile* profile;
    const Record* record;
    std::vector<Index> players;

    [[nodiscard]] Index size() const { return std::ssize(record->results); }
  };

  /// Series that are declared to have one mean.
  struct Group {
    std::string denial{};
    double at_risk = BetTuning::most_at_risk;
    std::vector<Series> series{};
  };

  [[nodiscard]] double value(const Series& series, Index k) const {
    double sum = 0;
    for (const Index i : series.players)
      sum += log_.outcome(series.record->results[k]).utilities[i];
    return sum;
  }

  [[nodiscard]] double variance(const Series& series) const {
    double sum = 0;
    for (const Index i : series.players) sum += noise_.variance(*series.profile, i);
    return sum;
  }

  void test(const Group& group, double threshold) {
    const auto longest =
        std::max_element(group.series.begin(), group.series.end(),
                         [](const Series& a, const Series& b) { return a.size() < b.size(); });
    for (const Series& other : group.series) {
      if (&other != &*longest && differ(*longest, other, group.at_risk, threshold))
        contradiction_ = group.denial;
    }
  }

  bool differ(const Series& longer, const Series& shorter, double at_risk, double threshold) {
    const double rounding = 1e-6 * log_.values().width() +
                            1e3 * log_.rounding();  // a simulator may work in single precision
    Sample gaps;
    double wealth = 1;
    for (Index k = 0; k < shorter.size(); ++k) {
      const double gap = value(longer, k) - value(shorter, k);
      if (std::abs(gap) <= rounding) continue;
      if (noise_.assumption() == Assumption::exact) return true;
      if (gaps.count > 0) {
        const double stake = gaps.mean / (gaps.mean * gaps.mean + gaps.scatter / gaps.count);
        const double worst = shorter.players.size() > 1 ? -1 / at_risk : -1;
        wealth *= 1 + at_risk * std::clamp(stake * gap, worst, 1.0);
      }
      if (wealth >= threshold && (shorter.players.size() == 1 || k >= fewest_sums)) return true;
      gaps.add(gap);
    }
    const auto pairs = static_cast<double>(shorter.size());
    const double errors = std::abs(gaps.mean) * gaps.count /
                          std::sqrt(pairs * (variance(longer) + variance(shorter)));
    if (errors > gravest_ && pairs < most_pairs * static_cast<double>(shorter.players.size())) {
      gravest_ = errors;
      wanted_ = *shorter.profile;
    }
    return false;
  }

  const SampleLog& log_;
  const Noise& noise_;
  std::optional<std::string> contradiction_;
  std::optional<Profile> wanted_;
  double gravest_ = suspicious;
};

}  // namespace arise::detail
