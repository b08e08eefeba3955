#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include <arise/check/terms.hpp>
#include <arise/search/handover.hpp>
#include <arise/search/search_state.hpp>

// The quick audit is no bet. It is the model's own bound, once the likeliest gains have been
// simulated.
namespace arise::detail {

/// It is open while more calls could decide the target, or with none in reach, bring the bound
/// within the noise of the loss.
inline Verdict quick_verdict(const Scouting& scouting, const CheckTerms& terms,
                             const SearchState& state, const Findings& found) {
  const MixedProfile& x = scouting.x;
  Verdict out{x, terms};
  out.check.covers =
      "every deviation by the model, with the likeliest gains simulated once; it rests on the "
      "model, which a lone spike fools";
  for (const Call& call : found.log.calls()) {
    if (call.query.id != Call::earlier) out.evidence.push_back(call.query.id);
  }
  double noise = 0;
  for (const Gains& gains : state.gains(x)) {
    const Index i = std::ssize(out.bounds);
    const double variance = state.posterior.noise_variance(i);
    noise = with_gain(terms.criterion, noise, ScoutingTuning::z * std::sqrt(variance));
    // A model explains a jump away as noise, so the raw gains count too.
    const double raw =
        x.is_pure() ? RawLine{found.space, x.likeliest(), found.space.first_twin(x.likeliest(), i),
                              scouting.tried, found.log}
                          .sure_gain(found.regime().variance(variance))
                    : 0;
    out.bounds.push_back(
        std::max(state.where_working(gains.line, gains.bound(ScoutingTuning::z)).maxCoeff(), raw));
    out.bounds.back() = std::max(out.bounds.back(), 0.0);
  }
  const double bound = out.bound(terms.criterion);
  out.check.raw_loss = {scouting.raw_loss(state.posterior, found, terms.criterion).first, infinity};
  const double least =
      std::max(believed_loss(x, state, -ScoutingTuning::z), out.check.raw_loss.lower);
  if (bound <= (least <= terms.epsilon ? *terms.epsilon : believed_loss(x, state, 0) + noise))
    out.ruling = Ruling::passed;
  if (const std::optional<std::string> cause = hangs_on_failure(x, found.log)) out.block(*cause);
  return out;
}

/// Queues each player's most threatening deviation.
inline void try_threats(Scouting& scouting, const SearchState& state, const Findings& found,
                        CallQueue& queue) {
  Random random = state.random;
  const std::vector<Gains> all = state.gains(scouting.x);
  for (const std::vector<Index>& twins : found.space.twins(scouting.x.likeliest())) {
    const Gains& gains = all[twins[0]];
    const Index a = argmax(state.where_working(gains.line, gains.bound(ScoutingTuning::z)));
    if (gains.standard_error[a] > 0)
      scouting.try_deviation(twins[0], gains.line.profile(a), true, found, queue, random);
  }
}

}  // namespace arise::detail
