#pragma once

#include <algorithm>

#include <arise/check/rounds.hpp>

// Shows that every profile's loss is above ε. Each has one claim: that some deviations, which the
// search has picked, gain more than ε together. If any profile is within ε its claim is false, so
// each bet need only reach 1 / δ.
namespace arise::detail {

inline Rounds table_rounds(const Brief& brief, const ProfileSpace& space) {
  const auto sampler = [space, table = brief.table](Index claim, int /*round*/) {
    const auto& [x, moves] = table[claim];
    Contrast out{{{x, {}}}};
    for (const Move& move : moves) {
      out.parts[0].weights.emplace_back(move.player, -1);
      out.parts.push_back({move.from(space, x, move.player), {{move.player, 1}}});
    }
    return out;
  };
  return {sampler, std::ssize(brief.table), brief.terms.made_under, brief.terms};
}

/// The check is dropped once any profile seems to be within ε after all.
inline Ruling review_table(Rounds& rounds, const CheckTerms& terms, const Findings& found) {
  rounds.read(found);
  if (found.assumption() != terms.made_under) return Ruling::dropped;
  for (Claim& claim : rounds.claims) {
    const bool is_tried =
        claim.trials >= std::max(rounds.fewest(claim), CheckTuning::fewest_samples);
    if (claim.missing || claim.censored || (is_tried && claim.bet.mean() <= *terms.epsilon))
      return Ruling::dropped;
    claim.is_open = claim.trials < rounds.fewest(claim) ||
                    claim.bet.wealth(*terms.epsilon, -1) < 1 / terms.level();
  }
  return rounds.is_open() ? Ruling::open : Ruling::passed;
}

}  // namespace arise::detail
