#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <arise/check/bet.hpp>
#include <arise/check/sampler.hpp>
#include <arise/check/statements.hpp>

namespace arise::detail {

/// Tests a space's declarations, by betting that the differences between two series of results have
/// a mean above or below zero. A true role makes them symmetric about zero, so the bets are fair
/// for any noise. A constant sum only equates means, so a rare jump must have time to show.
class SymmetryTest {
 public:
  SymmetryTest(const Findings& found, double delta) {
    const ProfileSpace& space = found.space;
    if (!space.has_shared_roles() && !space.is_constant_sum()) return;
    // The series that are declared to have one mean: by role and position, and the sums.
    std::map<std::pair<Index, std::uint64_t>, std::vector<Series>> groups;
    const std::vector<double> variances = variances_by_role(found);
    Index room = most_lone_payoffs;
    for (const auto& [x, record] : found.log.records()) {
      if (record.works() && space.is_constant_sum())
        groups[{sums, {}}].push_back(series(x, {0, 1}, variances, found));
      if (!record.works() || !space.has_shared_roles()) continue;
      if (record.results.size() == 1 && (room -= space.players()) < 0) continue;
      const std::vector<std::vector<Index>> all = space.twins(x);
      // A sum of hashes is the same for every order of a role's players.
      const auto hash = [&, &y = x](Index i) {
        return Random(space.first_of_role(i)).stream(y.action(i));
      };
      std::uint64_t whole = 0;
      for (const std::vector<Index>& twins : all) whole += hash(twins[0]).stream(twins.size())();
      for (const std::vector<Index>& twins : all) {
        std::vector<Series>& group =
            groups[{space.first_of_role(twins[0]), whole + hash(twins[0])()}];
        const Index step = 1 + (std::ssize(twins) - 1) / most_twins;
        for (Index t = 0; t < std::ssize(twins); t += step)
          group.push_back(series(x, {twins[t]}, variances, found));
      }
    }
    double bets = 0;
    for (const auto& [position, group] : groups) bets += 2 * static_cast<double>(group.size() - 1);
    for (const auto& [position, group] : groups) {
      const auto longest = std::max_element(
          group.begin(), group.end(),
          [](const Series& a, const Series& b) { return a.values.size() < b.values.size(); });
      for (const Series& other : group) {
        if (!differ(*longest, other, position.first == sums ? fewest_sums : 0, bets / delta, found))
          continue;
        contradiction = position.first == sums
                            ? "the sum of the two utilities is not constant"
                            : "the players of role '" + space.role(position.first) +
                                  "' have different utilities in the same position";
      }
    }
  }

  /// What the samples say against a declaration, if anything.
  std::optional<std::string> contradiction;
  /// Where one more call would help to settle the gravest suspicion.
  std::optional<Profile> wanted;

 private:
  /// A difference of this many standard errors is worth more calls, up to this many pairs.
  static constexpr double suspicious = 4;
  static constexpr double most_pairs = 48;
  /// A jump that comes one time in ten seldom misses this many.
  static constexpr double fewest_sums = 36;
  /// In a crowd it compares this many payoffs that have no repeat.
  static constexpr Index most_lone_payoffs = 20'000;
  /// In place of a role.
  static constexpr Index sums = Profile::no_index;

  struct Series {
    Profile x;
    std::vector<double> values;
    double variance = 0;
  };

  /// As stated, or else as the repeats of all a role's players show it, at all profiles.
  static std::vector<double> variances_by_role(const Findings& found) {
    std::vector<double> each(found.space.players());
    std::vector<double> freedom = each;
    for (Index i = 0; i < found.space.players(); ++i) {
      each[found.space.first_of_role(i)] += found.log.repeats(i).sum;
      freedom[found.space.first_of_role(i)] += found.log.repeats(i).freedom;
    }
    for (std::size_t i = 0; i < each.size(); ++i)
      each[i] = found.stated.noise ? std::pow(*found.stated.noise, 2)
                                   : each[i] / std::max(freedom[i], 1.0);
    return each;
  }

  /// The sum of these players' utilities, in each result at `x`.
  static Series series(const Profile& x, const std::vector<Index>& players,
                       const std::vector<double>& variances, const Findings& found) {
    const std::vector<Index>& results = found.log.at(x).results;
    Series out{x, std::vector<double>(results.size())};
    for (const Index i : players) {
      out.variance += variances[found.space.first_of_role(i)];
      for (std::size_t k = 0; k < results.size(); ++k)
        out.values[k] += found.log.outcome(results[k]).utilities[i];
    }
    return out;
  }

  bool differ(const Series& longer, const Series& shorter, double fewest, double goal,
              const Findings& found) {
    // A simulator may work in single precision.
    const double rounding = 1e-6 * found.log.values().width() + 1e3 * found.log.rounding();
    std::vector<double> gaps;
    double size = 0;
    for (std::size_t k = 0; k < shorter.values.size(); ++k) {
      const double gap = longer.values[k] - shorter.values[k];
      if (std::abs(gap) > rounding) size += std::abs(gaps.emplace_back(gap));
    }
    if (gaps.empty() || found.is_exact()) return !gaps.empty();
    // Stakes that depend only on the gaps' sizes are as fair as fixed ones.
    Bet bet{Assumption::no_rare_jump, size / static_cast<double>(gaps.size()) / 4};
    for (const double gap : gaps) bet.add({gap, gap});
    const auto pairs = static_cast<double>(shorter.values.size());
    const double errors = std::abs(bet.mean()) * bet.count() /
                          std::sqrt(pairs * (longer.variance + shorter.variance));
    if (errors > gravest_ && pairs < most_pairs)
      std::tie(gravest_, wanted) = std::pair{errors, shorter.x};
    return pairs >= fewest && std::max(bet.wealth(0, 1), bet.wealth(0, -1)) >= goal;
  }

  double gravest_ = suspicious;
};

}  // namespace arise::detail
