#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/check/bet.hpp>
#include <arise/check/sampler.hpp>
#include <arise/check/statements.hpp>
#include <arise/core/types.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

/// Tests a space's declarations against the samples, by betting that the differences between two
/// series have a mean above or below zero. A true role makes them symmetric about zero, so the bets
/// are fair for any noise. A constant sum only equates means, so a rare jump must have time to
/// show.
class SymmetryTest {
 public:
  /// A difference of this many standard errors is worth more calls, up to this many pairs.
  static constexpr double suspicious = 4;
  static constexpr double most_pairs = 24;
  /// In a crowd it compares this many payoffs that have no repeat.
  static constexpr Index most_lone_payoffs = 20'000;
  /// A jump that comes one time in ten seldom misses this many.
  static constexpr Index fewest_sums = 36;

  SymmetryTest(const Findings& found, double delta) : found_{found}, is_exact_{found.is_exact()} {
    const ProfileSpace& space = found.space;
    if (!space.has_shared_roles() && !space.is_constant_sum()) return;
    std::map<std::pair<Index, Profile>, Group> roles;
    Index room = most_lone_payoffs;
    Group sums{"the sum of the two utilities is not constant", fewest_sums};
    for (const auto& [x, record] : found.log.records()) {
      if (record.works() && space.is_constant_sum()) sums.series.push_back({&x, &record, {0, 1}});
      if (!record.works() || !space.has_shared_roles()) continue;
      if (record.results.size() == 1 && (room -= space.players()) < 0) continue;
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
    for (const Group& group : groups) test(group, 2 * comparisons / delta);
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
    Index fewest = 0;
    std::vector<Series> series{};
  };

  [[nodiscard]] double value(const Series& series, Index k) const {
    double sum = 0;
    for (const Index i : series.players)
      sum += found_.log.outcome(series.record->results[k]).utilities[i];
    return sum;
  }

  /// Of one value, as stated, or else as the repeats at all profiles show it.
  [[nodiscard]] double variance(const Series& series) const {
    double sum = 0;
    for (const Index i : series.players) {
      const SampleLog::Scatter& repeats = found_.log.repeats(i);
      sum += found_.stated.noise ? std::pow(*found_.stated.noise, 2)
                                 : repeats.sum / std::max(repeats.freedom, 1.0);
    }
    return sum;
  }

  void test(const Group& group, double threshold) {
    const auto longest =
        std::max_element(group.series.begin(), group.series.end(),
                         [](const Series& a, const Series& b) { return a.size() < b.size(); });
    for (const Series& other : group.series) {
      if (&other != &*longest && differ(*longest, other, group.fewest, threshold))
        contradiction_ = group.denial;
    }
  }

  bool differ(const Series& longer, const Series& shorter, Index fewest, double goal) {
    // A simulator may work in single precision.
    const double rounding = 1e-6 * found_.log.values().width() + 1e3 * found_.log.rounding();
    std::vector<double> gaps;
    double size = 0;
    for (Index k = 0; k < shorter.size(); ++k) {
      const double gap = value(longer, k) - value(shorter, k);
      if (std::abs(gap) > rounding) size += std::abs(gaps.emplace_back(gap));
    }
    if (gaps.empty() || is_exact_) return !gaps.empty();
    // Stakes that depend only on the gaps' sizes are as fair as fixed ones.
    Bet bet{Assumption::no_rare_jump, size / static_cast<double>(gaps.size()) / 4};
    for (const double gap : gaps) bet.add({gap, gap});
    if (shorter.size() >= fewest && std::max(bet.wealth(0, 1), bet.wealth(0, -1)) >= goal)
      return true;
    const auto pairs = static_cast<double>(shorter.size());
    const double errors = std::abs(bet.mean()) * bet.count() /
                          std::sqrt(pairs * (variance(longer) + variance(shorter)));
    if (errors > gravest_ && pairs < most_pairs * static_cast<double>(shorter.players.size())) {
      gravest_ = errors;
      wanted_ = *shorter.profile;
    }
    return false;
  }

  Findings found_;
  bool is_exact_;
  std::optional<std::string> contradiction_;
  std::optional<Profile> wanted_;
  double gravest_ = suspicious;
};

}  // namespace arise::detail
