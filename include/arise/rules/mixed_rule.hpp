#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/space/tape.hpp>
#include <arise/core/random.hpp>
#include <arise/games/normal_form.hpp>
#include <arise/search/answer.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/gains.hpp>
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

  void record(Tape& tape) { tape(leader_); }

  Proposal next(const SearchState& state, Random& random) {
    if (state.round % 2 == 0) {
      if (std::optional<Profile> again = detail::wild_result(state)) return *again;
    }
    Nominee best = lead(state, state.round % Tuning::period == 1);
    leader_ = std::move(best.play);
    const double z = (state.round + 1) % Tuning::period == 0 ? Tuning::wide_z : Tuning::z;
    const bool explore = state.round / Tuning::explore_run % 2 == 1;
    return detail::sharpen(state, leader_, best.gains, z, random, explore);
  }

  [[nodiscard]] Answer answer(const SearchState& state) const { return {lead(state, true).play}; }

 private:
  struct Tuning {
    static constexpr double z = 1.5;     // as for a pure leader
    static constexpr double wide_z = 3;  // reaches gains that the model has all but dismissed
    static constexpr int period = 8;     // rounds between wide looks, and between costly new starts
    static constexpr int explore_run = 2;  // rounds that favour untried actions, then as many not
    static constexpr double improvement = 0.99;  // keeps rounding from swapping equal equilibria
  };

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
    if (starts.empty() || look_around)
      starts.emplace_back(detail::shortlist(state).front().profile);
    Nominee best;
    for (const MixedProfile& start : starts) {
      MixedProfile x = detail::equilibrium_near(space, game, start);
      std::vector<Gains> gains = state.gains(x);
      if (best.gains.empty() || detail::paired_bound(gains, 1) <
                                    Tuning::improvement * detail::paired_bound(best.gains, 1))
        best = {std::move(x), std::move(gains)};
    }
    return best;
  }

  MixedProfile leader_;
};

}  // namespace arise
