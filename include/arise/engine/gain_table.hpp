#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <arise/check/terms.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/engine/model_errors.hpp>
#include <arise/model/posterior.hpp>
#include <arise/run/result.hpp>
#include <arise/search/gains.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise::detail {

/// Puts the gains that a check has sampled in place of the model's.
inline void take_samples(std::vector<Gain>& gains, const MixedProfile& x, Index player,
                         const ProfileSpace& space, const std::vector<Verdict::Gain>& sampled,
                         std::optional<double> learnt_noise) {
  for (const Verdict::Gain& each : sampled) {
    if (each.move.player != player) continue;
    // The model's line may lack the action.
    Gain& gain =
        space.actions(player).is_dense()
            ? gains.emplace_back(Gain{player, each.move.from(space, x.likeliest(), player)})
            : gains[each.move.action];
    gain.gain = each.mean;
    gain.standard_error =
        learnt_noise ? ModelErrors::of_samples(each.standard_error,
                                               static_cast<double>(each.samples), *learnt_noise)
                     : each.standard_error;
    gain.source = each.is_pooled ? Gain::Source::role : Gain::Source::samples;
    gain.samples = each.samples;
  }
  if (!x.mixes(player)) return;
  // The played gains average 0, so the mean of their estimates is an error that they share. Each
  // takes a part of it in proportion to its variance.
  double mean = 0;
  double variance = 0;
  for (const Gain& each : gains) {
    mean += each.probability * each.gain;
    variance += std::pow(each.probability * each.standard_error, 2);
  }
  for (Gain& each : gains) {
    if (variance > 0)
      each.gain -= mean * each.probability * std::pow(each.standard_error, 2) / variance;
  }
}

/// By player, and in the order of their actions. The first of the players of one role who act alike
/// stands for them all.
inline std::vector<Gain> gain_table(const MixedProfile& x, const Posterior& posterior,
                                    const Findings& found,
                                    const std::vector<Verdict::Gain>& sampled) {
  const ModelErrors errors{posterior, found, x};
  std::vector<Gain> table;
  for (Index i = 0; i < posterior.players(); ++i) {
    if (posterior.space().first_twin(x.likeliest(), i) != i) continue;
    Gains modelled = gains(posterior, x, i);
    errors.widen(modelled, x, i);
    std::vector<Gain> own;
    for (Index a = 0; a < modelled.line.size(); ++a) {
      const Profile moved = modelled.line.profile(a);
      const double pure = moved == x.likeliest() ? 1 : 0;
      own.push_back({i, moved, x.mixes(i) ? x.strategies()[i][a] : pure, modelled.mean[a],
                     modelled.standard_error[a]});
    }
    const bool is_stated = found.is_exact() || found.assumption() == Assumption::stated_noise;
    take_samples(own, x, i, posterior.space(), sampled,
                 is_stated ? std::nullopt : std::optional{std::sqrt(posterior.noise_variance(i))});
    std::erase_if(own, [&](const Gain& each) {
      return found.log.at(each.profile).is_infeasible() ||
             !posterior.space().is_feasible(each.profile);
    });
    // Of two rows for one action, the one with samples stays.
    sort_stably(own, [](const Gain& a, const Gain& b) {
      return a.profile == b.profile ? a.samples > b.samples : a.profile < b.profile;
    });
    std::unique_copy(own.begin(), own.end(), std::back_inserter(table),
                     [](const Gain& a, const Gain& b) { return a.profile == b.profile; });
  }
  return table;
}

}  // namespace arise::detail
