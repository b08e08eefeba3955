#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <arise/check/loss_check.hpp>

// Says what a check has found, what that rests on, and what it still needs.
namespace arise::detail {

/// The further calls that a check needs, if each gain is `z` standard errors above its estimate;
/// without `z`, the fewest. A bet with the slack s and the variance v earns s² / 2v nats a sample,
/// and wastes about one and a half on its other stakes.
inline double calls_lacking(const LossCheck& check, std::optional<double> z) {
  const Rounds& rounds = check.rounds;
  const std::vector<double> split = check.allowances(z.value_or(0));
  const bool only_doubles = rounds.assumption == Assumption::range || !rounds.is_stated();
  std::map<Profile, double> calls;
  for (std::size_t g = 0; g < split.size(); ++g) {
    for (Index k = check.groups[g].first; k < check.groups[g].end; ++k) {
      const Claim& claim = rounds.claims[k];
      const double slack = z ? std::max(split[g] - claim.bet.mean(*z), 1e-150) : infinity;
      const double samples =
          std::max({2 * (std::log(check.goal()) + 1.5) * claim.bet.variance() / slack / slack,
                    rounds.fewest(claim), only_doubles ? std::log2(check.goal()) : 1});
      for (const Contrast::Part& part : rounds.contrast(k, 0).parts)
        calls[part.profile] = std::max(
            {calls[part.profile], std::ceil(samples - claim.trials), claim.is_open ? 1.0 : 0.0});
    }
  }
  double total = 0;
  for (const auto& [x, count] : calls) total += count;
  return total < max_utility ? std::max(total, 1.0) : infinity;
}

/// Names the calls behind a few samples of a claim, if those lie far above the rest.
inline void name_outliers(std::vector<int>& ids, const Rounds& rounds, Index k,
                          const SampleLog& log) {
  constexpr double far = 10;  // times the range of the rest
  const Claim& claim = rounds.claims[k];
  std::vector<std::pair<double, int>> sorted;
  for (const Interval& value : claim.bet.values())
    sorted.emplace_back(value.upper, claim.rounds[sorted.size()]);
  std::sort(sorted.rbegin(), sorted.rend());
  Index few = claim.censored || claim.missing ? 0 : std::min<Index>(3, claim.read / 4);
  while (few > 0 && sorted[few - 1].first - sorted[few].first <=
                        far * (sorted[few].first - sorted.end()[-few - 1].first))
    --few;
  while (few-- > 0) {
    std::pair<double, int> culprit{-infinity, 0};
    for (const auto& [x, weights, seed] : rounds.contrast(k, sorted[few].second).parts) {
      const Call& call = log.calls()[*log.at(x).on(seed).result];
      for (const auto& [i, weight] : weights)
        culprit = std::max(
            culprit, {weight * (call.outcome->utilities[i] - log.payoffs(log.at(x), i).sample.mean),
                      call.query.id});
    }
    if (std::count(ids.begin(), ids.end(), culprit.second) == 0) ids.push_back(culprit.second);
  }
}

inline std::string coverage_in_words(const LossCheck& check, const Findings& found) {
  Index sampled = 0;
  Index failing = 0;
  Index infeasible = 0;
  double skipped = 0;
  for (const Claim& claim : check.rounds.claims) {
    if (claim.is_left_out()) ++(found.log.at(*claim.missing).only_fails() ? failing : infeasible);
    sampled += claim.bet.count() > 0 ? 1 : 0;
    skipped += claim.is_left_out() ? 0 : static_cast<double>(claim.read) - claim.bet.count();
  }
  std::string words =
      text(sampled, " of ", std::ssize(check.moves) - infeasible, " deviations by samples");
  if (infeasible > 0) words += text("; ", infeasible, " more are infeasible");
  if (failing > 0) words += text("; not the ", failing, " that only fail");
  if (skipped > 0) words += text("; not the seeds that fail, which cost it ", skipped, " samples");
  const auto is_pooled = [](const LossCheck::Group& each) { return each.twins.size() > 1; };
  if (std::any_of(check.groups.begin(), check.groups.end(), is_pooled))
    words += "; each stands for all the players of one role who act alike";
  if (found.space.deviation_count() == infinity)
    words += "; of the continuous actions, only those that were tried";
  return words;
}

/// `ruling` is that of the check's last review.
inline Verdict verdict_of(const LossCheck& check, Ruling ruling, const Findings& found) {
  const Rounds& rounds = check.rounds;
  Verdict out{check.x, check.terms};
  out.ruling = ruling;
  out.check.covers = coverage_in_words(check, found);
  const bool seems_exact = !rounds.is_stated() && check.x.is_pure() && found.repeats_are_equal();
  out.check.assumption = seems_exact ? Assumption::equal_repeats : rounds.assumption;
  for (const Call& call : found.log.calls()) {
    if (call.query.id != Call::earlier && rounds.has(call.query))
      out.evidence.push_back(call.query.id);
  }
  if (!out.evidence.empty())
    out.fresh_from = *std::min_element(out.evidence.begin(), out.evidence.end());
  out.bounds.resize(found.space.players());
  const std::vector<double> bounds = check.bounds();
  double fewest = infinity;
  for (std::size_t g = 0; g < bounds.size(); ++g) {
    const LossCheck::Group& group = check.groups[g];
    for (const Index i : group.twins) out.bounds[i] = bounds[g];
    for (Index k = group.first; k < group.end; ++k) {
      const Claim& claim = rounds.claims[k];
      const Bet& bet = claim.bet;
      fewest = claim.is_left_out() ? fewest : std::min(fewest, claim.trials);
      if (bet.wealth(group.allowance) < check.goal())
        name_outliers(out.check.outliers, rounds, k, found.log);
      if (bet.count() > 1 || (bet.count() > 0 && found.stated.noise))
        out.gains.push_back({check.moves[k], bet.mean(), bet.mean(1) - bet.mean(),
                             static_cast<Index>(bet.count()), group.twins.size() > 1});
    }
  }
  out.check.fewest_calls = fewest < infinity ? static_cast<Index>(fewest) : 0;
  out.check.rarest = rounds.is_stated() ? 0 : rarest_seen(fewest, check.terms.delta);
  const double upper = out.bound(check.terms.criterion);
  out.check.raw_loss = {std::min(check.lower_bound(), upper), upper};
  if (out.check.raw_loss.lower > found.log.rounding() && check.shown() > 0) {
    const Move& move = check.moves[check.surest()];
    out.check.witness = {move.player, move.from(found.space, out.x.likeliest(), move.player),
                         rounds.claims[check.surest()].bet.mean()};
  }
  if (ruling == Ruling::open && upper < infinity) out.check.bound_so_far = upper;
  if (upper == infinity || ruling == Ruling::refuted ||
      out.check.rarest > check.terms.rarest.value_or(1))
    out.bounds.clear();
  if (ruling == Ruling::blocked || ruling == Ruling::dropped) out.block(check.obstacle);
  return out;
}

}  // namespace arise::detail
