#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/solver/records.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/space/roles.hpp>

// Tests declared symmetry against the raw samples, by analysis of variance.
namespace arise::detail {

/// Groups of samples that a declaration says have one mean.
class SameMeans {
 public:
  void add(const std::vector<Sample>& group) {
    double count = 0;
    double total = 0;
    for (const Sample& each : group) {
      count += each.count;
      total += each.count * (each.mean - group.front().mean);
      within_.scatter += each.scatter;
      within_.count += each.count - 1;
    }
    const double mean = group.front().mean + total / count;
    for (const Sample& each : group) between_.scatter += each.count * std::pow(each.mean - mean, 2);
    between_.count += static_cast<double>(group.size()) - 1;
  }

  /// Whether the means differ by more than `rounding`, by over twice the noise variance, and beyond
  /// chance, by the Chernoff bound on the F ratio's tail. `noise` is a variance.
  [[nodiscard]] bool differ(std::optional<double> noise, double rounding) const {
    if (between_.scatter <= rounding * rounding * between_.count || between_.count == 0)
      return false;
    if (!noise && within_.scatter == 0) return within_.count >= 2;
    const double seen = within_.scatter / std::max(within_.count, 1.0);
    const double ratio = between_.scatter / between_.count / std::max(noise.value_or(0), seen);
    const double f = std::min(ratio, 1e100);
    const double a = between_.count;
    const double b = noise ? 1e9 : within_.count;
    const double log_tail = (a * std::log(f) - (a + b) * std::log1p(a * (f - 1) / (a + b))) / 2;
    return f > 2 && log_tail < std::log(1e-3);
  }

 private:
  /// `count` holds degrees of freedom.
  Sample within_;
  Sample between_;
};

inline bool role_is_contradicted(const ProfileSpace& space, const Records& records, Index first,
                                 std::optional<double> variance) {
  std::map<Profile, std::vector<Sample>> groups;
  for (const auto& [x, record] : records.all()) {
    std::map<Index, std::vector<Sample>*> of_twin;
    for (Index i = first; i < space.players() && record.count() > 0; ++i) {
      if (space.first_of_role(i) != first) continue;
      std::vector<Sample>*& group = of_twin[space.first_twin(x, i)];
      if (group == nullptr) group = &groups[seen_by(space, x, i)];
      group->push_back(record.utilities[i]);
    }
  }
  SameMeans test;
  for (const auto& [seen, group] : groups) test.add(group);
  return test.differ(variance, records.rounding());
}

/// What the samples say against the space's declarations, if anything.
inline std::optional<std::string> contradiction(const ProfileSpace& space, const Records& records,
                                                std::optional<double> noise) {
  if (records.distinct_successes() == 0) return std::nullopt;
  const std::optional<double> variance = noise ? std::optional{*noise * *noise} : std::nullopt;
  for (Index i = 0; i < space.players() && space.has_shared_roles(); ++i) {
    if (space.first_of_role(i) == i && role_is_contradicted(space, records, i, variance)) {
      return "the players of role '" + space.role(i) +
             "' have different utilities in the same position";
    }
  }
  if (!space.is_constant_sum()) return std::nullopt;
  std::vector<Sample> sums;
  for (const auto& [x, record] : records.all()) {
    if (record.count() > 0) sums.push_back(record.sum);
  }
  SameMeans test;
  test.add(sums);
  if (!test.differ(variance ? std::optional{2 * *variance} : std::nullopt, records.rounding()))
    return std::nullopt;
  return "the sum of the two utilities is not constant";
}

}  // namespace arise::detail
