#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/games/normal_form.hpp>
#include <arise/search/answer.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/crowd_model.hpp>
#include <arise/search/gains.hpp>
#include <arise/search/mixed_equilibrium.hpp>
#include <arise/search/search_state.hpp>
#include <arise/search/sharpen.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/tape.hpp>

namespace arise {

/// The deviation rule over mixed strategies. Its leader is an equilibrium of the posterior means,
/// and each call goes where it most shrinks the gains that threaten that one.
class MixedRule {
 public:
  static void prepare(const ProfileSpace& space, ModelOptions& /*model*/) {
    require_mixable(space);
  }

  static bool mixes() { return true; }

  void record(Tape& tape) { tape(leader_, safest_, appeal_, led_at_); }

  Proposal next(const SearchState& state, Random& random) {
    if (detail::is_crowd(state.posterior.space())) return near_leader(state, random);
    if (state.round % 2 == 0) {
      if (std::optional<Profile> again = detail::wild_result(state)) return *again;
    }
    Nominee best = lead(state, state.round % Tuning::period == 1);
    leader_ = std::move(best.play);
    const double z = (state.round + 1) % Tuning::period == 0 ? Tuning::wide_z : Tuning::z;
    const bool explore = state.round / Tuning::explore_run % 2 == 1;
    return detail::sharpen(state, leader_, best.gains, z, random, explore);
  }

  [[nodiscard]] Answer answer(const SearchState& state) const {
    return {safer(state, lead(state, true))};
  }

 private:
  struct Tuning {
    static constexpr double z = 1.5;     // as for a pure leader
    static constexpr double wide_z = 3;  // reaches gains that the model has all but dismissed
    static constexpr int period = 8;     // rounds between wide looks, and between costly new starts
    static constexpr int explore_run = 2;  // rounds that favour untried actions, then as many not
    static constexpr int starts = 8;  // for a crowd's equilibrium, or one that is not yet known
    static constexpr double lead_growth =
        1.04;  // one call moves a crowd's leader too little to solve again
    static constexpr double blur =
        1;  // in standard errors of a share: the leader may yet move that far
    static constexpr double explorers =
        0.02;  // the share of a crowd that tries an action that may gain
    static constexpr double least_appeal = 0.05;  // the model may be wrong to dismiss an action
    static constexpr double improvement = 0.99;   // keeps rounding from swapping equal equilibria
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
    if (detail::is_crowd(space) || !state.known.all.empty()) {
      MixedProfile x = lead_by_roles(state, look_around);
      return {x, state.gains(x)};
    }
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

  /// A crowd's leader may leap to where the model knows little. That suits the search, but an
  /// earlier leader with a lower bound is the better answer.
  [[nodiscard]] MixedProfile safer(const SearchState& state, const Nominee& nominee) const {
    if (safest_.strategies().empty() || !state.known.all.empty()) return nominee.play;
    return detail::paired_bound(state.gains(safest_), 1) < detail::paired_bound(nominee.gains, 1)
               ? safest_
               : nominee.play;
  }

  /// Where every equilibrium of the means is known, a random mixture, which leads the search on.
  [[nodiscard]] MixedProfile lead_by_roles(const SearchState& state, bool look_around) const {
    const ProfileSpace& space = state.posterior.space();
    const detail::Crowd crowd{space};
    detail::CrowdUtilities utilities;
    if (detail::is_crowd(space)) {
      utilities = detail::predicted_utilities(state.posterior, crowd);
    } else {
      utilities = detail::tabulated_by_profile(crowd, [&](const Profile& x, Index i) {
        return state.posterior.means(i)[state.posterior.grid().position(x)];
      });
    }
    detail::SymmetricSolver solver{crowd, std::move(utilities)};
    const Eigen::VectorXd start = leader_.strategies().empty()
                                      ? detail::filled_vector(crowd.size(), 1)
                                      : crowd.stacked(leader_.strategies());
    Random random = state.random;
    if (state.known.all.empty())
      return {space, crowd.strategies(solver.solve(start, Tuning::starts / 2, random).p)};
    const std::optional<Eigen::VectorXd> other =
        state.known.another(crowd, solver, start, look_around ? Tuning::starts : 2, random);
    return {space, crowd.strategies(other.value_or(
                       crowd.normalised(crowd.counts(detail::random_counts(space, random)))))};
  }

  /// A crowd's call teaches every action in it, so the players draw from the leader, blurred, and a
  /// few try the other actions that may gain.
  Profile near_leader(const SearchState& state, Random& random) {
    const detail::Crowd crowd{state.posterior.space()};
    if (state.round >= Tuning::lead_growth * led_at_) {
      const Nominee best = lead(state, true);
      leader_ = best.play;
      safest_ = safer(state, best);
      led_at_ = state.round;
      appeal_.resize(crowd.size());
      for (const detail::Crowd::Role& role : crowd.roles()) {
        const Gains& gains = best.gains[role.first()];
        const Eigen::ArrayXd z =
            gains.mean.min(0.0) / (Tuning::wide_z * gains.standard_error + 1e-300);
        appeal_.segment(role.offset, role.actions) = (-z.square()).exp().max(Tuning::least_appeal);
      }
    }
    Eigen::VectorXd p = crowd.stacked(leader_.strategies());
    for (const detail::Crowd::Role& role : crowd.roles()) {
      const double explorers =
          std::max(Tuning::explorers, 0.5 / static_cast<double>(role.members.size()));
      for (Index a = role.offset; a < role.offset + role.actions; ++a) {
        const double spread =
            Tuning::blur * std::sqrt(std::max(p[a], explorers) / (state.round + 1));
        p[a] = std::max(p[a] + appeal_[a] * spread * random.normal(), appeal_[a] * explorers);
      }
    }
    return crowd.draw(crowd.normalised(std::move(p)), random);
  }

  MixedProfile leader_;
  /// For a crowd: the leader of lowest bound so far.
  MixedProfile safest_;
  /// For a crowd: how well each action may do, from 0 to 1, as of this round.
  Eigen::VectorXd appeal_;
  int led_at_ = 0;
};

}  // namespace arise
