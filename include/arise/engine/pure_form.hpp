#pragma once

#include <optional>
#include <vector>

#include <arise/engine/form.hpp>
#include <arise/engine/nomination.hpp>
#include <arise/paper/region.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/handover.hpp>

namespace arise::detail {

class PureForm final : public Form {
 public:
  [[nodiscard]] const char* name() const override { return "search"; }

  [[nodiscard]] std::optional<MixedProfile> express(const ProfileSpace& /*space*/,
                                                    const MixedProfile& x) const override {
    return x.is_pure() ? std::optional<MixedProfile>{x.likeliest()} : std::nullopt;
  }

  [[nodiscard]] bool draws_calls(const ProfileSpace& /*space*/) const override { return false; }
  [[nodiscard]] double longest_search(double usual) const override { return usual; }

  /// One that seems within half the target is good enough.
  [[nodiscard]] std::optional<MixedProfile> nominee(const AnyRule& rule, const SearchState& state,
                                                    double target) const override {
    const ProfileSpace& space = state.posterior.space();
    std::optional<MixedProfile> best;
    if (shortlist(state).front().loss < infinity) {
      const Profile x = symmetric_leader(state, leader(state), 1, target / 2).profile;
      if (!x.empty()) best = x;
    }
    if (!state.known.all.empty()) return best;
    const MixedProfile own = rule.answer(state).profile;
    const bool is_plainer =
        best && is_symmetric(space, best->likeliest()) && !is_symmetric(space, own.likeliest());
    return !best || (!is_plainer && believed_loss(own, state, 1) < target / 2) ? own : best;
  }

  /// Where the surest gain leads, if the player's twins follow.
  [[nodiscard]] std::optional<Profile> successor(const LossCheck& check,
                                                 const ProfileSpace& space) const override {
    const Move& move = check.moves[check.surest()];
    Profile x = check.x.likeliest();
    for (const LossCheck::Group& group : check.groups) {
      for (const Index i : group.twins)
        x = group.twins[0] == move.player ? move.from(space, x, i) : x;
    }
    return x;
  }

  /// The deviations from each profile that seem to gain most. Nothing until all have been tried,
  /// and the model is sure that even the best misses the target.
  [[nodiscard]] std::optional<Brief> case_against_all(const SearchState& state,
                                                      const SampleLog& log,
                                                      double target) const override {
    const Posterior& posterior = state.posterior;
    if (log.working_profiles() + log.infeasible() < posterior.space().size()) return std::nullopt;
    const Candidate& best = shortlist(state).front();
    if (best.loss < infinity &&
        believed_loss(best.profile, state, -NominationTuning::doubt) <= target)
      return std::nullopt;
    Brief brief;
    for (Index k = 0; k < posterior.grid().size(); ++k) {
      const Profile x = posterior.grid().profile(k);
      const auto loss_at = [&](const Profile& y) { return paired_bound(gains(posterior, y), 0); };
      if (!log.at(x).works() || has_copy(state.known, posterior.space(), x, loss_at)) continue;
      std::vector<Move>& moves = brief.table.emplace_back(x, std::vector<Move>{}).second;
      double loss = 0;
      for (const Gains& player : gains(posterior, x)) {
        const Index a = argmax(player.bound(-1));
        const double raised = with_gain(state.criterion, loss, player.mean[a]);
        if (player.bound(-1)[a] <= 0 || raised <= loss) continue;
        if (raised == player.mean[a]) moves.clear();  // this gain makes the total by itself
        moves.push_back({player.line.axes().front().player, a});
        loss = raised;
      }
      if (loss <= target) return std::nullopt;
    }
    return brief;
  }

  [[nodiscard]] std::optional<MixedProfile> best_of(const KnownTable& table,
                                                    const KnownEquilibria& known) const override {
    return table.best_profile(known);
  }

  [[nodiscard]] ControlVariate guess(const Posterior& /*posterior*/, const MixedProfile& /*x*/,
                                     const Findings& /*found*/) const override {
    return {};
  }

  /// The model sees none if it rules out each profile at two standard errors.
  void describe_absence(Result& result, const SearchState& state, bool shown) const override {
    if (!result.equilibria.empty()) return;
    result.no_pure_equilibrium = shown;
    const Posterior& posterior = state.posterior;
    result.model_sees_no_pure_equilibrium =
        result.region ? result.region->no_equilibrium
                      : state.enumerates() &&
                            paired_bound(state.gains(result.profile), -2) > resolution(posterior) &&
                            RegionOfInterest{posterior.grid(), {posterior, 4}}.no_equilibrium;
  }
};

}  // namespace arise::detail
