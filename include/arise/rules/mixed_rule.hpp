#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/random.hpp>
#include <arise/games/normal_form.hpp>
#include <arise/search/answer.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/mixed_equilibrium.hpp>
#include <arise/search/search_state.hpp>
#include <arise/search/sharpen.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise {

/// The deviation rule over mixed strategies. Its leader is an equilibrium of the posterior means,
/// and each call goes where it most shrinks the gains that threaten that one.
class MixedRule {
 public:
  static void prepare(const ProfileSpace& space, ModelOptions& /*model*/) {
    require_mixable(space);
  }

  static bool mixes() { return true; }

  Profile next(const SearchState& state, Random& random) {
    if (state.round % 2 == 0) {
      if (std::optional<Profile> again = wild_result(state)) return *again;
    }
    Nominee best = lead(state, state.round % 8 == 1);
    leader_ = std::move(best.play);
    // Now and then, a deviation that the model has all but dismissed gets a look, and so does an
    // action that it has never seen.
    return sharpen(state, leader_, best.gains, state.round % 8 == 7 ? 3 : 1.5, random,
                   state.round % 4 >= 2 ? 100 : 1);
  }

  [[nodiscard]] Answer answer(const SearchState& state) const { return {lead(state, true).play}; }

 private:
  struct Nominee {
    MixedProfile play;
    std::vector<Gains> gains;
  };

  /// The game of the means. Where the simulator seems not to work, everyone does badly.
  static detail::NormalForm predicted_game(const SearchState& state) {
    const Posterior& posterior = state.posterior;
    return {posterior.space(), [&](Index i) -> Eigen::ArrayXd {
              const Eigen::ArrayXd& means = posterior.means(i);
              return state.where_working(posterior.grid(), means)
                  .max(2 * means.minCoeff() - means.maxCoeff());
            }};
  }

  /// A game may have many equilibria. The last leader's stays, unless another has a lower bound.
  [[nodiscard]] Nominee lead(const SearchState& state, bool look_around) const {
    const ProfileSpace& space = state.posterior.space();
    const detail::NormalForm game = predicted_game(state);
    std::vector<MixedProfile> starts;
    if (!leader_.likeliest().empty()) starts.push_back(leader_);
    if (starts.empty() || look_around) starts.emplace_back(shortlist(state).front().profile);
    Nominee best;
    for (const MixedProfile& start : starts) {
      MixedProfile x = detail::equilibrium_near(space, game, start);
      std::vector<Gains> gains = state.gains(x);
      if (best.gains.empty() || paired_bound(gains, 1) < 0.99 * paired_bound(best.gains, 1))
        best = {std::move(x), std::move(gains)};
    }
    return best;
  }

  MixedProfile leader_;
};

}  // namespace arise
