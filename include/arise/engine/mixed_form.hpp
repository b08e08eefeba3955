#pragma once

#include <optional>
#include <utility>

#include <arise/engine/form.hpp>
#include <arise/search/other_equilibria.hpp>
#include <arise/search/predicted_game.hpp>

namespace arise::detail {

class MixedForm final : public Form {
 public:
  [[nodiscard]] const char* name() const override { return "mixed"; }

  /// Players of one role must act alike.
  [[nodiscard]] std::optional<MixedProfile> express(const ProfileSpace& space,
                                                    const MixedProfile& x) const override {
    if (!x.is_pure()) return x;
    if (!is_symmetric(space, x.likeliest())) return std::nullopt;
    Strategies strategies(space.players());
    for (Index i = 0; i < space.players(); ++i) {
      strategies[i] = filled_vector(space.actions(i).size());
      strategies[i][x.likeliest().index(i)] = 1;
    }
    return MixedProfile{space, std::move(strategies)};
  }

  [[nodiscard]] bool draws_calls(const ProfileSpace& space) const override {
    return is_crowd(space);
  }

  /// A mixture's loss falls only as fast as its noise does.
  [[nodiscard]] double longest_search(double /*usual*/) const override { return infinity; }

  [[nodiscard]] std::optional<MixedProfile> nominee(const AnyRule& rule, const SearchState& state,
                                                    double /*target*/) const override {
    const MixedProfile own = rule.answer(state).profile;
    if (state.known.all.empty()) return own;
    const KnownGame game = predicted_game(state);
    if (has_copy(state.known, game, game.crowd().stacked(own.strategies()))) return std::nullopt;
    return own;
  }

  [[nodiscard]] std::optional<Profile> successor(const LossCheck& /*check*/,
                                                 const ProfileSpace& /*space*/) const override {
    return std::nullopt;
  }

  /// Every game has a mixed equilibrium.
  [[nodiscard]] std::optional<Brief> case_against_all(const SearchState& /*state*/,
                                                      const SampleLog& /*log*/,
                                                      double /*target*/) const override {
    return std::nullopt;
  }

  [[nodiscard]] std::optional<MixedProfile> best_of(const KnownTable& table,
                                                    const KnownEquilibria& known) const override {
    const std::optional<Profile> pure =
        known.all.empty() ? std::nullopt : table.best_profile(known);
    const std::optional<MixedProfile> x = pure ? express(table.space(), *pure) : std::nullopt;
    return x ? x : table.equilibrium(known);
  }

  /// The model's utilities at a crowd's mixture, and their slopes there. A guess would take the
  /// samples out of a stated range.
  [[nodiscard]] ControlVariate guess(const Posterior& posterior, const MixedProfile& x,
                                     const Findings& found) const override {
    if (found.stated.range || !is_drawn(found.space, x, found.regime())) return {};
    const Crowd crowd{found.space};
    const Eigen::VectorXd p = crowd.stacked(x.strategies());
    const CrowdUtilities predicted = predicted_utilities(posterior, crowd);
    const Eigen::VectorXd utilities = predicted(p);
    return {utilities, utility_slopes(crowd, predicted, p, utilities, p.array() > 0)};
  }

  void describe_absence(Result& result, const SearchState& /*state*/,
                        bool /*shown*/) const override {
    if (result.no_other_pure_equilibrium)
      result.thoroughness += ", but there may be other mixtures";
  }
};

}  // namespace arise::detail
