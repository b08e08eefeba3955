#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <arise/check/loss_check.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/search/gains.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise {

/// What one player would gain by always taking one action, while the others keep to the answer.
struct Gain {
  enum class Source : char {
    model,
    /// A check's fresh samples.
    samples,
    /// A check's samples, of any of the players of this role who act alike.
    role
  };

  Index player = 0;
  /// Where it leads.
  Profile profile{};
  /// How often the answer takes this action.
  double probability = 0;
  double gain = 0;
  double standard_error = 0;
  Source source = Source::model;
  Index samples = 0;

  /// What it may well gain.
  [[nodiscard]] double upper() const { return gain + 2 * standard_error; }
};

constexpr std::string_view name(Gain::Source source) {
  constexpr std::array names{"model", "samples", "role"};
  return names[static_cast<std::size_t>(source)];
}

namespace detail {

/// The gains of the claims that have samples, in place of the model's.
inline void take_samples(std::vector<Gain>& gains, const PlayerClaims& own, const Claims& claims) {
  for (const auto& [k, a] : own.claims) {
    const Claim& claim = claims.all[k];
    if (claim.count() == 0) continue;
    // A continuous player's claims are at actions of their own.
    Gain& gain = own.actions().is_finite()
                     ? gains[a]
                     : gains.emplace_back(Gain{own.player(), own.line.profile(a)});
    const Estimate raw = claims.is_exact() ? Estimate{claim.now.mean}
                                           : claim.sample_mean(claim.now.noise * claim.now.noise);
    gain.gain = raw.mean;
    gain.standard_error = std::sqrt(raw.variance);
    gain.source = own.twins.size() > 1 ? Gain::Source::role : Gain::Source::samples;
    gain.samples = claim.count();
  }
}

/// By player, and in the order of their actions. The first of the players of one role who act alike
/// stands for them all.
inline std::vector<Gain> gain_table(const MixedProfile& x, const Posterior& posterior,
                                    const SampleLog& log, const std::optional<LossCheck>& check) {
  std::vector<Gain> table;
  for (Index i = 0; i < posterior.players(); ++i) {
    if (posterior.space().first_twin(x.likeliest(), i) != i) continue;
    const Gains modelled = gains(posterior, x, i);
    std::vector<Gain> own;
    for (Index a = 0; a < modelled.line.size(); ++a) {
      const Profile moved = modelled.line.profile(a);
      const double pure = moved == x.likeliest() ? 1 : 0;
      own.push_back({i, moved, x.mixes(i) ? x.strategies()[i][a] : pure, modelled.mean[a],
                     modelled.standard_error[a]});
    }
    for (Index k = 0; check && k < std::ssize(check->players()); ++k) {
      if (check->players()[k].player() == i)
        take_samples(own, check->players()[k], check->claims());
    }
    std::erase_if(own, [&](const Gain& each) {
      return log.at(each.profile).is_infeasible || !posterior.space().is_feasible(each.profile);
    });
    // Of two rows for one continuous action, the one with samples stays.
    sort_stably(own, [](const Gain& a, const Gain& b) {
      return a.profile == b.profile ? a.samples > b.samples : a.profile < b.profile;
    });
    std::unique_copy(own.begin(), own.end(), std::back_inserter(table),
                     [](const Gain& a, const Gain& b) { return a.profile == b.profile; });
  }
  return table;
}

}  // namespace detail
}  // namespace arise
