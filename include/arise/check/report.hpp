#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <tuple>

#include <arise/check/loss_check.hpp>
#include <arise/check/verdict.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>

// Says what a check has found, and what that rests on.
namespace arise::detail {

inline std::string coverage_in_words(const LossCheck& check, double delta) {
  Index sampled = 0;
  Index by_model = 0;
  Index failing = 0;
  Index infeasible = 0;
  Index skipped = 0;
  for (const Claim& claim : check.claims().all) {
    (claim.is_void ? infeasible : failing) += claim.fails ? 1 : 0;
    sampled += !claim.fails && claim.count() > 0 ? 1 : 0;
    by_model += !claim.fails && claim.count() == 0 && claim.optional ? 1 : 0;
    skipped += claim.samples.read - claim.count();
  }
  const Index all = std::ssize(check.claims().all) - infeasible;
  const bool quick = check.is_quick();
  std::string words = text(sampled, " of ", all, " deviations by samples");
  if (by_model > 0) words += text(", and ", by_model, " by the model alone");
  if (quick) words += "; it rests on the model, which a lone spike fools";
  if (infeasible > 0) words += text("; ", infeasible, " more are infeasible");
  if (check.claims().glitches > 0)
    words += text("; not the ", check.claims().glitches,
                  " wild results that their own seeds did not give again");
  if (failing > 0) words += text("; not the ", failing, " that only fail");
  if (skipped > 0) words += text("; not the seeds that fail, which cost it ", skipped, " samples");
  Index fewest_random = 0;
  bool has_twins = false;
  for (const PlayerClaims& own : check.players()) {
    has_twins = has_twins || own.twins.size() > 1;
    if (own.actions().is_finite()) continue;
    const Index count = random_action_count(own.actions());
    fewest_random = fewest_random > 0 ? std::min(fewest_random, count) : count;
  }
  if (has_twins) words += "; each stands for all the players of one role who act alike";
  if (fewest_random > 0) words += "; these are only a sample of the continuous actions";
  if (fewest_random > 0 && !quick) {
    const double share = std::ceil(-100 * std::log(delta) / static_cast<double>(fewest_random));
    words += text(", of which up to ", share, "% could pay more unseen");
  }
  return words;
}

/// `delta` is that of the whole run, of which a search's check has a share.
inline Check report(const LossCheck& check, const Findings& found, double delta) {
  Check out{.kind = check.terms().kind,
            .delta = delta,
            .assumption = check.claims().assumption,
            .covers = coverage_in_words(check, delta),
            .obstacle = check.obstacle()};
  if (out.assumption == Assumption::no_rare_jump && !check.claims().rounds.draws &&
      repeats_are_equal(found.log))
    out.assumption = Assumption::equal_repeats;
  constexpr Index none = std::numeric_limits<Index>::max();
  out.fewest_calls = none;
  for (const Claim& claim : check.claims().all) {
    if (!claim.fails && (claim.count() > 0 || !claim.optional))
      out.fewest_calls = std::min(out.fewest_calls, claim.count());
  }
  if (out.fewest_calls == none) out.fewest_calls = 0;
  std::tie(out.raw_loss.lower, out.witness) = check.shown_loss(found);
  out.raw_loss.upper = std::min(check.earned_bound(true), check.bound().value_or(infinity));
  out.raw_loss.lower = std::min(out.raw_loss.lower, out.raw_loss.upper);
  if (check.standing() != Standing::open) return out;
  if (const double bound = check.earned_bound(false); bound < infinity) out.bound_so_far = bound;
  out.calls_lacking = static_cast<Index>(std::clamp(check.claims().calls_lacking(), 1.0, 1e15));
  return out;
}

}  // namespace arise::detail
