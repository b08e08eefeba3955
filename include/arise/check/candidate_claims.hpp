#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/check/allowances.hpp>
#include <arise/check/claim.hpp>
#include <arise/check/claims.hpp>
#include <arise/check/deviations.hpp>
#include <arise/check/verdict.hpp>
#include <arise/core/types.hpp>
#include <arise/search/gains.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/roles.hpp>

namespace arise::detail {

/// The claims about one player's deviations. In an audit, they stand for the player's twins too.
struct PlayerClaims {
  /// The players whom it stands for, its own first.
  std::vector<Index> twins;
  Grid line;
  /// For each claim, its number in the check and its position on the line.
  std::vector<std::pair<Index, Index>> claims{};
  /// For a continuous player: how many actions were added on the way, and the model's bound on the
  /// gain of any action.
  Index added = 0;
  double model_bound = 0;
  double allowance = 0;

  [[nodiscard]] Index player() const { return twins.front(); }
  [[nodiscard]] double players() const { return static_cast<double>(twins.size()); }
  [[nodiscard]] const ActionSet& actions() const { return line.space().actions(player()); }
  [[nodiscard]] const Eigen::MatrixXd& rows() const { return line.axes().front().actions.rows(); }
};

/// Turns a candidate's deviations into claims, and gives them the model's predictions.
class CandidateClaims {
 public:
  /// How many actions a continuous player may have added, and how many more for each coordinate.
  static constexpr Index most_added = 12;
  static constexpr Index most_added_a_coordinate = 6;

  CandidateClaims(MixedProfile x, Check::Kind kind, const Posterior& posterior,
                  const Findings& found, const std::optional<Draws>& draws, Random random,
                  std::vector<Claim>& claims)
      : x_{std::move(x)},
        pools_roles_{kind != Check::Kind::verification || !can_try_all(posterior.space(), x_)},
        sorts_{pools_roles_ && found.is_exact()},
        tests_roles_{x_.strategies().empty() &&
                     !found.failures.covers(found.space, found.space.distinct_size())} {
    const SampleLog& log = found.log;
    const ProfileSpace& space = posterior.space();
    std::vector<std::vector<Index>> twins(space.players());
    for (Index i = 0; i < space.players(); ++i)
      twins[pools_roles_ ? space.first_twin(x_.likeliest(), i) : i].push_back(i);
    for (Index i = 0; i < space.players(); ++i) {
      if (twins[i].empty() || space.actions(i).count() == 1) continue;
      const Gains predicted = gains(posterior, x_, i);
      const bool quick = kind == Check::Kind::quick_audit;
      PlayerClaims& own = players_.emplace_back(PlayerClaims{twins[i], predicted.line});
      if (!own.actions().is_finite()) own.line = sampled_line(own, predicted, quick, random);
      std::vector<bool> optional(own.line.size(), quick && own.actions().is_finite());
      for (const Index a : optional[0] ? likely_spoilers(predicted) : std::vector<Index>{})
        optional[a] = false;
      for (const Index a : x_.mixes(i) ? x_.support(i) : std::vector<Index>{}) optional[a] = false;
      draws ? add_drawn_claims(own, *draws, !found.stated.range, claims)
            : add_claims(own, 0, claims);
      for (const auto& [k, a] : own.claims)
        claims[k].optional = optional[a] || (quick && !draws && claims[k].is_simulated(log));
    }
  }

  [[nodiscard]] const MixedProfile& candidate() const { return x_; }
  [[nodiscard]] std::vector<PlayerClaims>& players() { return players_; }
  [[nodiscard]] const std::vector<PlayerClaims>& players() const { return players_; }

  void record(Tape& tape) {
    for (PlayerClaims& own : players_) {
      tape.new_row();
      if (!own.actions().is_finite()) {
        const auto others = tape.echo<Eigen::MatrixXd>(own.rows().bottomRows(own.line.size() - 1));
        own.line = Grid::line(own.line.space(), x_.likeliest(), own.player(), others);
      }
      tape(own.claims, own.added, own.model_bound, own.allowance);
    }
  }

  /// Gives the model's latest word to the claims that have no wager yet.
  void predict(const Posterior& posterior, const Findings& found,
               std::vector<Claim>& claims) const {
    for (const PlayerClaims& own : players_) {
      const auto is_new = [&](const auto& each) { return claims[each.first].wagers.empty(); };
      if (std::none_of(own.claims.begin(), own.claims.end(), is_new)) continue;
      const Gains predicted =
          x_.is_pure() ? gains_along(posterior, own.line,
                                     posterior.covariance_with(own.player(), {{x_.likeliest(), 1}}))
                       : gains(posterior, x_, own.player());
      const Eigen::ArrayXd unshared = posterior.unshared_noise(own.player(), own.line);
      for (const auto& [k, a] : own.claims) {
        if (!claims[k].wagers.empty()) continue;
        // A smooth model overrates pairing, and a rash bet costs more than a timid one.
        if (x_.is_pure()) claims[k].modelled_share = std::sqrt(unshared[a]);
        claims[k].set_prior({predicted.mean[a], std::pow(predicted.standard_error[a], 2)},
                            found.log, found.noise);
      }
    }
  }

  /// For each continuous player, adds the action where a gain above the allowance may still hide:
  /// at the edge of a drop in the samples, or else where the model fears one. False if none is.
  bool add_threats(const Posterior& posterior, std::vector<Claim>& claims) {
    const std::size_t before = claims.size();
    for (PlayerClaims& own : players_) {
      if (own.actions().is_finite()) continue;
      const Gains predicted = gains(posterior, x_, own.player());
      own.model_bound = predicted.top(Claims::model_is_sure);
      if (own.added >= most_added + most_added_a_coordinate * own.actions().dimension()) continue;
      std::optional<Eigen::VectorXd> action = beside_a_drop(own, claims);
      const Eigen::VectorXd feared =
          predicted.line.profile(predicted.line.size() - 1).action(own.player());
      if (!action && own.model_bound > own.allowance) action = feared;
      if (!action || (own.rows().rowwise() - action->transpose()).rowwise().norm().minCoeff() == 0)
        continue;
      const Index size = own.line.size();
      own.line = Grid::line(posterior.space(), x_.likeliest(), own.player(),
                            stacked(own.rows().bottomRows(size - 1), as_row(*action)));
      ++own.added;
      add_claims(own, size, claims);
    }
    return claims.size() > before;
  }

 private:
  /// Of a role that acts alike, at most this many are tried, and a verification tries them all up
  /// to this many players.
  static constexpr Index most_twins = 8;
  static constexpr Index most_verified_players = 32;

  static bool can_try_all(const ProfileSpace& space, const MixedProfile& x) {
    return x.is_pure() ? space.players() <= most_verified_players : !is_crowd(space);
  }

  /// A sample from all who drew an action can lie far outside the values' range.
  void add_drawn_claims(PlayerClaims& own, const Draws& draws, bool may_use_all,
                        std::vector<Claim>& claims) const {
    const Index i = own.player();
    for (Index a = 0; a < own.line.size(); ++a) {
      if (!x_.mixes(i) && a == x_.likeliest().index(i)) continue;
      own.claims.emplace_back(std::ssize(claims), a);
      const bool is_common = may_use_all && draws.takers(i, a) >= Draws::fewest_takers;
      claims.push_back(
          {.contrasts = {{{x_.likeliest(), i, -1}}}, .drawn = DrawnGain{i, a, is_common}});
      if (!is_common) claims.back().contrasts[0].push_back({own.line.profile(a), i, 1});
    }
  }

  /// The corners and the model's best action, with random actions or else the likely spoilers.
  [[nodiscard]] Grid sampled_line(const PlayerClaims& own, const Gains& predicted, bool quick,
                                  Random& random) const {
    const Eigen::MatrixXd& rows = predicted.line.axes().front().actions.rows();
    Eigen::MatrixXd others = stacked(corners(own.actions()), rows.bottomRows(2));
    if (!quick) others = stacked(others, random_actions(own.actions(), random));
    return Grid::line(own.line.space(), x_.likeliest(), own.player(), others);
  }

  static std::optional<Eigen::VectorXd> beside_a_drop(const PlayerClaims& own,
                                                      const std::vector<Claim>& claims) {
    std::vector<Prediction> sampled(own.line.size());
    for (const auto& [k, a] : own.claims) {
      sampled[a] = claims[k].now;
      if (claims[k].count() > 0 && sampled[a].noise > 0)
        sampled[a].mean = claims[k].sample_mean(1).mean;
    }
    const ActionSet& actions = own.actions();
    const auto unit = unexplained_drop(actions.to_unit(own.rows()), sampled, own.allowance);
    if (!unit) return std::nullopt;
    return actions.nearest(actions.from_unit(*unit));
  }

  /// Twins take a claim's samples in turn, which tests their role: two of them as a rule, and all
  /// of them on the first claim.
  void add_claims(PlayerClaims& own, Index first, std::vector<Claim>& claims) const {
    const ProfileSpace& space = own.line.space();
    std::vector<std::vector<Term>> faced;
    for (Index a = first; a < own.line.size(); ++a) {
      const Profile moved = own.line.profile(a);
      if (moved == x_.likeliest() && !x_.mixes(own.player())) continue;
      const bool all_twins = own.claims.empty() && x_.is_pure();
      own.claims.emplace_back(std::ssize(claims), a);
      Claim& claim = claims.emplace_back(Claim{.allowance = own.allowance});
      for (Index t = 0; t < (sorts_ && !(all_twins && tests_roles_) ? 1 : std::ssize(own.twins)) &&
                        t < (all_twins ? most_twins : 2);
           ++t) {
        const Index twin = own.twins[t];
        if (t == std::ssize(faced)) faced.push_back(x_.situations(space, twin, pools_roles_));
        Contrast& contrast = claim.contrasts.emplace_back();
        const Profile by_twin = ProfileSpace::imitate(x_.likeliest(), twin, moved, own.player());
        for (const Term& term : x_.gain(space, twin, by_twin, faced[t])) {
          const auto [profile, seat] = sorts_ && t == 0 ? in_order(space, term.profile, twin)
                                                        : std::pair{term.profile, twin};
          contrast.push_back({profile, seat, term.weight});
        }
      }
    }
  }

  MixedProfile x_;
  bool pools_roles_;
  /// An exact simulator is asked only one of the profiles that differ by swaps.
  bool sorts_;
  /// Even so, twins repeat one deviation to test their role, unless every count has been tried.
  bool tests_roles_;
  std::vector<PlayerClaims> players_;
};

}  // namespace arise::detail
