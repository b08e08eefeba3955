#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>

#include <arise/check/claims.hpp>
#include <arise/check/loss_check.hpp>
#include <arise/check/sampling.hpp>
#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/search/gains.hpp>
#include <arise/search/other_equilibria.hpp>

namespace arise::detail {

/// Shows that every profile's loss is above ε. Each has one claim: that the deviations which the
/// model thinks best gain more than ε together. If some profile is within ε its claim is false, so
/// each is tested at the whole δ.
class TableCheck {
 public:
  TableCheck(const CheckTerms& terms, const Posterior& posterior, const Findings& found,
             const KnownEquilibria& known, Random random)
      : opened_under_{found.noise.assumption()}, claims_{{random, Profile{}}} {
    // It ends a search for good, so it looks twice as long for a rare jump as an audit does.
    claims_.rigour = {.nats = -std::log(terms.delta),
                      .fewest_calls = 2 * CheckTuning::fewest_audit_calls};
    for (Index k = 0; k < posterior.grid().size(); ++k) {
      const Profile x = posterior.grid().profile(k);
      if (found.is_infeasible(x) || known.has_copy(posterior.space(), x, [&](const Profile& y) {
            return paired_bound(gains(posterior, y), 0);
          }))
        continue;
      Claim claim{{Contrast{}}, -*terms.epsilon};
      Estimate loss;
      for (const Gains& player : gains(posterior, x)) {
        const Index i = player.line.axes().front().player;
        const Index best = argmax(player.bound(-1));
        if (player.bound(-1)[best] <= 0 || (terms.by_regret && player.mean[best] <= -loss.mean))
          continue;
        if (terms.by_regret) std::tie(claim.contrasts[0], loss) = std::pair{Contrast{}, Estimate{}};
        claim.contrasts[0].push_back({player.line.profile(best), i, -1});
        claim.contrasts[0].push_back({x, i, 1});
        loss = {loss.mean - player.mean[best],
                loss.variance + std::pow(player.standard_error[best], 2)};
      }
      claim.set_prior(loss, found.log, found.noise);
      if (claim.prior.mean >= claim.allowance) standing_ = Standing::dropped;
      if (standing_ == Standing::open) claims_.all.push_back(std::move(claim));
    }
    claims_.read(found);
    planned_calls_ = claims_.calls_lacking();
  }

  [[nodiscard]] Standing standing() const { return standing_; }
  [[nodiscard]] Claims& claims() { return claims_; }
  [[nodiscard]] const Claims& claims() const { return claims_; }

  void record(Tape& tape) { tape(opened_under_, planned_calls_, standing_, claims_); }

  /// As for a `LossCheck`.
  void review(const Findings& found, bool plans) {
    claims_.read(found);
    const auto is_hopeless = [&](const Claim& claim) {
      const double slack = claim.allowance - Claims::hoped_mean(claim);
      return claim.samples.censored ||
             claims_.samples_for(claim, slack, claims_.rigour.nats) > planned_calls_;
    };
    if (claims_.assumption != opened_under_ ||
        std::any_of(claims_.all.begin(), claims_.all.end(), is_hopeless))
      standing_ = Standing::dropped;
    if (standing_ != Standing::open) return;
    SamplingPlan plan{claims_, found};
    if (plan.is_complete()) standing_ = Standing::passed;
    if (plans) plan.carry_out();
  }

 private:
  Assumption opened_under_;
  Claims claims_;
  double planned_calls_ = 0;
  Standing standing_ = Standing::open;
};

}  // namespace arise::detail
