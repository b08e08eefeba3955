#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <arise/check/loss_check.hpp>
#include <arise/core/error.hpp>

// Says what a check has found, and what that rests on.
namespace arise::detail {

/// The calls behind the few samples of a claim that lie far above the rest, if it has such samples.
inline void name_outliers(std::vector<int>& ids, const Rounds& rounds, Index k,
                          const SampleLog& log) {
  constexpr Index few = 3;
  constexpr double far = 10;  // times the range of the rest
  const Claim& claim = rounds.claims()[k];
  std::vector<std::pair<double, int>> sorted;
  for (const int round : claim.sampled)
    sorted.emplace_back(claim.bet.values()[sorted.size()].upper, round);
  std::sort(sorted.rbegin(), sorted.rend());
  Index wild = std::min(few, std::ssize(sorted) / 4);
  while (wild > 0 && sorted[wild - 1].first - sorted[wild].first <=
                         far * (sorted[wild].first - sorted.end()[-wild - 1].first))
    --wild;
  for (Index w = 0; w < wild; ++w) {
    std::pair<double, int> culprit{-infinity, Call::earlier};
    for (const Contrast::Part& part : rounds.contrast(k, sorted[w].second).parts) {
      const Record& record = log.at(part.profile);
      const std::optional<Index> place = record.on(part.seed).result;
      for (const auto& [player, weight] : place ? part.weights : decltype(part.weights){}) {
        const double excess =
            log.outcome(*place).utilities[player] - log.payoffs(record, player).sample.mean;
        culprit = std::max(culprit, {weight * excess, log.calls()[*place].query.id});
      }
    }
    if (culprit.second != Call::earlier && std::count(ids.begin(), ids.end(), culprit.second) == 0)
      ids.push_back(culprit.second);
  }
}

inline std::string coverage_in_words(const LossCheck& check, const Findings& found) {
  Index sampled = 0;
  Index failing = 0;
  Index infeasible = 0;
  Index skipped = 0;
  for (const Claim& claim : check.rounds().claims()) {
    if (claim.is_left_out()) ++(found.log.at(*claim.missing).only_fails() ? failing : infeasible);
    sampled += claim.bet.count() > 0 ? 1 : 0;
    skipped += claim.is_left_out() ? 0 : claim.read - std::ssize(claim.sampled);
  }
  std::string words =
      text(sampled, " of ", std::ssize(check.moves()) - infeasible, " deviations by samples");
  if (infeasible > 0) words += text("; ", infeasible, " more are infeasible");
  if (failing > 0) words += text("; not the ", failing, " that only fail");
  if (skipped > 0) words += text("; not the seeds that fail, which cost it ", skipped, " samples");
  if (std::any_of(check.groups().begin(), check.groups().end(),
                  [](const auto& each) { return each.size() > 1; }))
    words += "; each stands for all the players of one role who act alike";
  if (found.space.deviation_count() == infinity)
    words += "; of the continuous actions, only those that were tried";
  return words;
}

/// `standing` is that of the check's last review.
inline Verdict verdict_of(const LossCheck& check, Standing standing, const Findings& found) {
  const CheckTerms& terms = check.terms();
  const Rounds& rounds = check.rounds();
  Verdict out{check.candidate(), terms, check.made_under()};
  out.standing = standing;
  out.check.assumption = rounds.assumption();
  out.check.covers = coverage_in_words(check, found);
  out.check.obstacle = check.obstacle();
  for (const Call& call : found.log.calls()) {
    if (call.query.id != Call::earlier && rounds.has(call.query))
      out.evidence.push_back(call.query.id);
  }
  const bool is_sound = standing != Standing::blocked && standing != Standing::dropped;
  double fewest = infinity;
  for (Index k = 0; k < std::ssize(check.moves()); ++k) {
    const Claim& claim = rounds.claims()[k];
    fewest = claim.is_left_out() ? fewest : std::min(fewest, claim.trials);
    if (is_sound && check.open()[k]) name_outliers(out.check.outliers, rounds, k, found.log);
  }
  out.check.fewest_calls = fewest < infinity ? static_cast<Index>(fewest) : 0;
  out.check.rarest =
      rounds.assumption() == Assumption::no_rare_jump ? rarest_seen(fewest, terms.delta) : 0;
  if (rounds.assumption() == Assumption::no_rare_jump && check.candidate().is_pure() &&
      found.repeats_are_equal())
    out.check.assumption = Assumption::equal_repeats;
  const std::vector<Temptations> all = check.temptations();
  for (const Temptations& each : all) {
    for (const Temptations::Gain& gain : each.gains) {
      const Bet& bet = rounds.claims()[gain.claim].bet;
      const double error = bet.count() > 1 || rounds.assumption() == Assumption::stated_noise
                               ? bet.standard_error()
                               : infinity;
      out.gains.push_back({check.moves()[gain.claim], bet.mean(),
                           rounds.assumption() == Assumption::exact ? 0 : error,
                           static_cast<Index>(bet.count()), each.players > 1});
    }
  }
  if (!is_sound) return out;

  const auto [lower, surest] = check.lower_bound();
  if (surest >= 0 && rounds.claims()[surest].bet.mean() > found.log.rounding()) {
    const Move& move = check.moves()[surest];
    out.check.witness = {move.player, move.from(found.space, out.x.likeliest(), move.player),
                         rounds.claims()[surest].bet.mean()};
  }
  out.bounds.resize(found.space.players());
  const std::vector<double> bounds = check.bounds();
  for (std::size_t g = 0; g < bounds.size(); ++g) {
    for (const Index i : check.groups()[g]) out.bounds[i] = bounds[g];
  }
  const double upper = *out.bound(terms.by_regret);
  out.check.raw_loss = {std::min(lower, upper), upper};
  if (standing == Standing::open && upper < infinity) out.check.bound_so_far = upper;
  if (upper == infinity || standing == Standing::refuted ||
      out.check.rarest > terms.rarest.value_or(1))
    out.bounds.clear();
  return out;
}

}  // namespace arise::detail
