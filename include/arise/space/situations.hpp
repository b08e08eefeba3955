#pragma once

#include <utility>
#include <vector>

#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise::detail {

/// What the others may do while `player` keeps to their likeliest action, and how likely each is.
/// With `pool_roles`, profiles that differ only by swaps within a role count as one.
inline std::vector<Term> situations(const ProfileSpace& space, const MixedProfile& x, Index player,
                                    bool pool_roles) {
  if (pool_roles && !x.is_pure() && space.has_shared_roles()) {
    const Crowd crowd{space};
    const Situations faced = crowd.situations(player, crowd.stacked(x.strategies()));
    std::vector<Term> all(faced.weights.size());
    for (Index s = 0; s < faced.weights.size(); ++s)
      all[s] = {crowd.seated(faced.counts.col(s), player, x.likeliest().index(player)),
                faced.weights[s]};
    return all;
  }
  std::vector<Term> all{{x.likeliest(), 1}};
  for (Index i = 0; i < space.players(); ++i) {
    if (i == player || !x.mixes(i)) continue;
    std::vector<Term> grown;
    for (const Index a : x.support(i)) {
      for (const Term& each : all)
        grown.push_back({space.deviate(each.profile, i, a), each.weight * x.strategies()[i][a]});
    }
    all = std::move(grown);
  }
  return all;
}

/// `player`'s gain from always acting as in `moved`, where they face `faced`, their `situations`.
inline std::vector<Term> gain_terms(const ProfileSpace& space, const MixedProfile& x, Index player,
                                    const Profile& moved, const std::vector<Term>& faced) {
  const double already = x.mixes(player) ? x.strategies()[player][moved.index(player)] : 0;
  std::vector<Term> terms;
  terms.reserve(2 * faced.size());
  for (const Term& each : faced)
    terms.push_back(
        {ProfileSpace::imitate(each.profile, player, moved, player), each.weight * (1 - already)});
  if (!x.mixes(player)) {
    for (const Term& each : faced) terms.push_back({each.profile, -each.weight});
    return terms;
  }
  for (const Index a : x.support(player)) {
    if (a == moved.index(player)) continue;
    for (const Term& each : faced)
      terms.push_back(
          {space.deviate(each.profile, player, a), -each.weight * x.strategies()[player][a]});
  }
  return terms;
}

}  // namespace arise::detail
