#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/search/gains.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/situations.hpp>

namespace arise::detail {
struct SharpenTuning {
  static constexpr Index threats = 4;  // a player; each costs a pass over the grid
  static constexpr double temperature =
      0.5;  // in standard errors: gains that close may swap places
  static constexpr double least_log_weight = -200;  // far above the slow subnormal numbers
  static constexpr double novelty =
      100;  // an untried action wins unless it teaches next to nothing
  static constexpr int joint_moves =
      48;  // queries weighed past the grid, at the square of that cost
  static constexpr int terms_a_threat = 12;    // a mixed gain rests on too many profiles for all
  static constexpr double threat_share = 0.4;  // of moves; the rest seek threats not yet seen
  static constexpr Index paired_queries =
      8;  // the best on a new seed, which are weighed on old ones too
};

/// A gain that may spoil a candidate, and that a simulator call could make more certain.
struct Threat {
  Index player;
  /// Where the deviation leads.
  Profile profile;
  /// The gain, as a sum of utilities.
  std::vector<Term> terms;
  double standard_error;
  double weight;
};

/// The few uncertain gains of greatest bound, each weighed by how near it is to the greatest of
/// all.
inline std::vector<std::pair<Index, double>> most_threatening(
    const Eigen::ArrayXd& bound, const Eigen::ArrayXd& standard_error) {
  std::vector<std::pair<Index, double>> chosen;
  double widest = 0;
  for (const Index a : least(-bound, SharpenTuning::threats)) {
    if (standard_error[a] > 0) chosen.emplace_back(a, 0);
    widest = std::max(widest, standard_error[a]);
  }
  const double top = bound.maxCoeff();
  double total = 0;
  for (auto& [a, weight] : chosen) {
    weight = std::exp(std::max((bound[a] - top) / (SharpenTuning::temperature * widest),
                               SharpenTuning::least_log_weight));
    total += weight;
  }
  for (auto& [a, weight] : chosen) weight /= std::max(total, 1.0);
  return chosen;
}

/// Each player's gains at `x` with the greatest bounds at `z` standard errors. A player stands for
/// their twins.
inline std::vector<Threat> threats(const std::vector<Gains>& gains, const MixedProfile& x,
                                   double z) {
  const ProfileSpace& space = gains.front().line.space();
  std::vector<double> twins(gains.size());
  for (Index i = 0; i < space.players(); ++i) ++twins[space.first_twin(x.likeliest(), i)];
  std::vector<Threat> found;
  for (Index i = 0; i < space.players(); ++i) {
    if (twins[i] == 0) continue;
    const std::vector<Term> faced = situations(space, x, i, true);
    for (const auto& [a, weight] : most_threatening(gains[i].bound(z), gains[i].standard_error)) {
      const Profile moved = gains[i].line.profile(a);
      found.push_back({i, moved, gain_terms(space, x, i, moved, faced), gains[i].standard_error[a],
                       twins[i] * weight});
    }
  }
  return found;
}

/// weight·(s - √(s² - cov² / (variance + noise))), where `precision` is 1 / (variance + noise).
inline void add_shrinkage(Eigen::ArrayXd& score, const Threat& threat,
                          const Eigen::ArrayXd& covariance, const Eigen::ArrayXd& precision) {
  const double s = threat.standard_error;
  score += threat.weight * (s - (s * s - covariance.square() * precision).max(0.0).sqrt());
}

/// For each profile of the space, how far one call there would shrink the deviations of the
/// threats.
inline Eigen::ArrayXd shrinkage(const Posterior& posterior, const std::vector<Threat>& threats) {
  Eigen::ArrayXd score = filled_array(posterior.grid().size());
  for (Index i = 0; i < posterior.players(); ++i) {
    const Eigen::ArrayXd precision = 1 / (posterior.variances(i) + posterior.noise_variance(i));
    for (const Threat& threat : threats) {
      if (threat.player != i) continue;
      const Expansion covariance = posterior.covariance_with(i, threat.terms);
      add_shrinkage(score, threat, posterior.evaluate(covariance, posterior.grid()), precision);
    }
  }
  return score;
}

/// The same for each of `queries`, on its seed if they have `seeds`.
inline Eigen::ArrayXd shrinkage(const Posterior& posterior, const std::vector<Threat>& threats,
                                const std::vector<Profile>& queries,
                                const std::vector<std::optional<Seed>>& seeds = {}) {
  const Index count = std::ssize(queries);
  Eigen::ArrayXd score = filled_array(count);
  for (auto first = threats.begin(); first != threats.end();) {
    const Index i = first->player;
    std::vector<Profile> all = queries;
    std::map<Profile, Index> places;
    for (auto each = first; each != threats.end() && each->player == i; ++each) {
      for (const Term& term : each->terms) {
        if (places.try_emplace(term.profile, std::ssize(all)).second) all.push_back(term.profile);
      }
    }
    const Eigen::MatrixXd joint = posterior.covariance(i, all, seeds);
    Eigen::ArrayXd precision(count);
    for (Index k = 0; k < count; ++k)
      precision[k] = 1 / (std::max(joint(k, k), 0.0) +
                          (seeds.empty() ? posterior.noise_variance(i) : posterior.least_noise(i)));
    for (; first != threats.end() && first->player == i; ++first) {
      Eigen::ArrayXd covariance = filled_array(count);
      for (const Term& term : first->terms)
        add_scaled(covariance.data(), term.weight, &joint(0, places.at(term.profile)), count);
      add_shrinkage(score, *first, covariance, precision);
    }
  }
  return score;
}

/// One of a player's threats, or else any action.
inline Profile telling_deviation(const Gains& gains, const std::vector<Threat>& threats,
                                 Index player, Random& random) {
  std::vector<const Threat*> own;
  for (const Threat& threat : threats) {
    if (threat.player == player) own.push_back(&threat);
  }
  if (!own.empty() && random.uniform() < SharpenTuning::threat_share)
    return own[random.below(std::ssize(own))]->profile;
  return gains.line.profile(random.below(gains.line.size()));
}

/// Queries worth weighing when there are too many to weigh all: the candidate, its threats, and
/// profiles where several players deviate at once, so that one call teaches each of them.
inline std::vector<Profile> promising_queries(const MixedProfile& play,
                                              const std::vector<Gains>& gains,
                                              const std::vector<Threat>& threats, Random& random) {
  const Profile& x = play.likeliest();
  const ProfileSpace& space = gains.front().line.space();
  std::vector<Profile> queries{x};
  for (const Threat& threat : threats) queries.push_back(threat.profile);
  if (!play.is_pure()) {
    for (const Threat& threat : threats) {
      for (int k = 0; k < SharpenTuning::terms_a_threat; ++k)
        queries.push_back(threat.terms[random.below(std::ssize(threat.terms))].profile);
    }
  }
  for (int k = 0; k < SharpenTuning::joint_moves; ++k) {
    const double rate = random.uniform();
    const Index surely = random.below(x.players());
    // The players of one role who move, move together: each action is one more point for their
    // model.
    std::vector<std::pair<Profile, Index>> moves(x.players());
    Profile query = x;
    for (Index i = 0; i < x.players(); ++i) {
      if (i != surely && random.uniform() > rate) continue;
      auto& [move, mover] = moves[space.first_of_role(i)];
      if (move.empty()) {
        mover = space.first_twin(x, i);
        move = telling_deviation(gains[mover], threats, mover, random);
      }
      query = ProfileSpace::imitate(std::move(query), i, move, mover);
    }
    queries.push_back(std::move(query));
  }
  return queries;
}

/// Raises the score of each profile of the grid for each of its actions that no call has used.
inline void favour_untried(Eigen::ArrayXd& score, const SearchState& state) {
  for (const Grid::Axis& axis : state.posterior.grid().axes()) {
    const Eigen::ArrayXd factor =
        1 + (SharpenTuning::novelty - 1) * state.untried(axis.player).cast<double>();
    for (Index first = 0; first < score.size(); first += axis.stride * factor.size())
      Eigen::ArrayXXd::Map(&score[first], axis.stride, factor.size()).rowwise() *=
          factor.transpose();
  }
}

/// The same for `queries`, which may move many players, and so only once.
inline void favour_untried(Eigen::ArrayXd& score, const SearchState& state,
                           const std::vector<Profile>& queries) {
  Mask is_new = Mask::Constant(score.size(), false);
  for (Index i = 0; i < state.posterior.players(); ++i) {
    if (!state.posterior.space().actions(i).is_finite()) continue;
    const Mask untried = state.untried(i);
    for (Index k = 0; k < score.size(); ++k) is_new[k] = is_new[k] || untried[queries[k].index(i)];
  }
  score = is_new.select(SharpenTuning::novelty * score, score);
}

inline bool has_untried(const SearchState& state, const Profile& x) {
  Eigen::ArrayXd score = filled_array(1, 1);
  favour_untried(score, state, {x});
  return score[0] > 1;
}

/// The pair of one of the `queries` and a recent or new seed that most shrinks the threats.
inline Proposal on_best_seed(const SearchState& state, const std::vector<Threat>& threats,
                             const std::vector<Profile>& queries) {
  constexpr Seed new_seed = ~Seed{0};
  const Mask open = state.are_open(queries);
  std::vector<Profile> profiles;
  std::vector<std::optional<Seed>> seeds;
  for (Index k = 0; k < open.size(); ++k) {
    if (k > 0 &&
        (!open[k] || std::find(profiles.begin(), profiles.end(), queries[k]) != profiles.end()))
      continue;
    for (const auto& [seed, made] : state.seeds) {
      if (std::find(made.begin(), made.end(), queries[k]) == made.end()) seeds.emplace_back(seed);
    }
    seeds.emplace_back(new_seed);
    profiles.resize(seeds.size(), queries[k]);
  }
  const Index best = argmax(shrinkage(state.posterior, threats, profiles, seeds));
  return {profiles[best], seeds[best] == new_seed ? std::nullopt : seeds[best]};
}

/// A profile to repeat, if there is one. One wild result passes for noise; if a second agrees, it
/// is a jump.
inline std::optional<Profile> wild_result(const SearchState& state) {
  const std::vector<Profile> outliers = state.posterior.outliers();
  if (!state.are_open(outliers).any()) return std::nullopt;
  return state.best(outliers, filled_array(std::ssize(outliers)));
}

/// The query that most shrinks the threats among the `gains` at `x`, at `z` standard errors. To
/// `explore`, it favours untried actions.
inline Proposal sharpen(const SearchState& state, const MixedProfile& x,
                        const std::vector<Gains>& gains, double z, Random& random,
                        bool explore = false) {
  const Posterior& posterior = state.posterior;
  const std::vector<Threat> found = threats(gains, x, z);
  std::vector<Profile> best;
  const Index wanted = posterior.shares_noise() ? SharpenTuning::paired_queries : 0;
  if (state.enumerates()) {
    const Grid& grid = posterior.grid();
    Eigen::ArrayXd score = shrinkage(posterior, found);
    if (explore) favour_untried(score, state);
    best.push_back(state.best(grid, score));
    for (const Index k : wanted > 0 ? least(-score, wanted) : std::vector<Index>{})
      best.push_back(grid.profile(k));
  } else {
    const std::vector<Profile> queries = promising_queries(x, gains, found, random);
    Eigen::ArrayXd score = shrinkage(posterior, found, queries);
    if (explore) favour_untried(score, state, queries);
    best.push_back(state.best(queries, score));
    for (const Index k : least(-score, wanted)) best.push_back(queries[k]);
  }
  if (wanted == 0) return best.front();
  if (!explore || !has_untried(state, best.front())) {
    best.push_back(x.likeliest());
    for (const Threat& threat : found) best.push_back(threat.profile);
  }
  return on_best_seed(state, found, best);
}

}  // namespace arise::detail
