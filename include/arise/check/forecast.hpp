#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include <arise/check/loss_check.hpp>

namespace arise::detail {

/// The further calls that a check needs, if each gain is `z` standard errors above its estimate;
/// without `z`, the fewest. A bet with the slack s and the variance v earns s² / 2v nats a sample,
/// and wastes about one and a half on its other stakes.
inline double calls_lacking(const LossCheck& check, const Findings& found,
                            std::optional<double> z) {
  const Rounds& rounds = check.rounds();
  std::vector<double> needed(rounds.claims().size());
  const std::vector<Temptations> all = check.temptations(z.value_or(0));
  const std::vector<double> split = allowances(all, check.aim(all), check.terms().by_regret);
  for (std::size_t g = 0; g < all.size() && z; ++g) {
    for (const auto& [k, mean, variance] : all[g].gains)
      needed[k] = 2 * (std::log(check.goal()) + 1.5) * variance /
                  (std::pow(std::max(split[g] - mean, 0.0), 2) + 1e-300);
  }
  // No factor is above 2, unless the noise is stated.
  const bool is_clipped =
      rounds.assumption() == Assumption::no_rare_jump || rounds.assumption() == Assumption::range;
  std::map<Profile, double> calls;
  for (Index k = 0; k < std::ssize(needed); ++k) {
    const Claim& claim = rounds.claims()[k];
    const double samples =
        std::max({needed[k], check.fewest(claim, found), is_clipped ? std::log2(check.goal()) : 1});
    const double lacking = std::max(std::ceil(samples - claim.trials), check.open()[k] ? 1.0 : 0.0);
    for (const Contrast::Part& part : rounds.contrast(k, 0).parts)
      calls[part.profile] = std::max(calls[part.profile], lacking);
  }
  double total = 0;
  for (const auto& [x, count] : calls) total += count;
  return total < max_utility ? std::max(total, 1.0) : infinity;
}

struct Forecast {
  Interval range;
  std::optional<double> likeliest{};
};

/// Of the further calls, after a review. The range allows for gains that are a little lower or
/// higher, and for luck in the whole check's length. Both were set so that it holds four times in
/// five.
inline Forecast forecast(const LossCheck& check, const Findings& found) {
  constexpr double z = 0.3;
  constexpr double luck = 1.5;
  const double fewest = calls_lacking(check, found, std::nullopt);
  const auto made = static_cast<double>(check.rounds().queue.asked);
  const double most = std::ceil(luck * (made + calls_lacking(check, found, z)) - made);
  if (check.is_early() || most == infinity) return {{fewest, infinity}};
  const Interval range{
      std::clamp(std::floor(calls_lacking(check, found, -z) / luck / luck), fewest, most), most};
  return {range, std::clamp(calls_lacking(check, found, 0), range.lower, range.upper)};
}

}  // namespace arise::detail
