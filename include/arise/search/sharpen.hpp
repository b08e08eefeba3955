#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/search/search_state.hpp>
#include <arise/search/threats.hpp>

namespace arise {
namespace detail {

/// One of a player's threats, or else an action whose gain is uncertain.
inline Profile telling_deviation(const Gains& gains, const std::vector<Threat>& threats,
                                 Index player, Random& random) {
  std::vector<const Threat*> own;
  for (const Threat& threat : threats) {
    if (threat.player == player) own.push_back(&threat);
  }
  if (!own.empty() && random.uniform() < 0.4) return own[random.below(std::ssize(own))]->profile;
  Index chosen = random.below(gains.line.size());
  for (Index tries = random.below(6); tries > 0; --tries) {
    const Index other = random.below(gains.line.size());
    if (gains.deviation[other] > gains.deviation[chosen]) chosen = other;
  }
  return gains.line.profile(chosen);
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
  if (!play.is_pure()) {  // a mixed gain rests on many profiles
    for (const Threat& threat : threats) {
      for (int k = 0; k < 12; ++k)
        queries.push_back(threat.terms[random.below(std::ssize(threat.terms))].profile);
    }
  }
  for (int k = 0; k < 48; ++k) {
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

}  // namespace detail

/// A profile to repeat, if there is one. One wild result passes for noise; if a second agrees, it
/// is a jump.
inline std::optional<Profile> wild_result(const SearchState& state) {
  const std::vector<Profile> outliers = state.posterior.outliers();
  if (!state.are_open(outliers).any()) return std::nullopt;
  return state.best(outliers, detail::filled_array(std::ssize(outliers)));
}

/// The query that most shrinks the threats among the `gains` at `x`, at `z` deviations. Its score
/// is multiplied by `novelty` for each listed action that no call has used; past the grid, where a
/// query moves many players, only once.
inline Profile sharpen(const SearchState& state, const MixedProfile& x,
                       const std::vector<Gains>& gains, double z, Random& random,
                       double novelty = 1) {
  const Posterior& posterior = state.posterior;

  const std::vector<Threat> found = threats(gains, x, z);
  if (state.enumerates()) {
    const Grid& grid = posterior.grid();
    Eigen::ArrayXd score = shrinkage(posterior, found);
    for (Index i = 0; novelty > 1 && i < posterior.players(); ++i) {
      const Mask untried = state.untried(i);
      const Grid::Axis& axis = grid.axes()[i];
      for (Index k = 0; k < grid.size();) {
        for (const bool is_new : untried) {
          for (const Index end = k + axis.stride; k < end; ++k) score[k] *= is_new ? novelty : 1;
        }
      }
    }
    return state.best(grid, std::move(score));
  }

  const std::vector<Profile> queries = detail::promising_queries(x, gains, found, random);
  Eigen::ArrayXd score = shrinkage(posterior, found, queries);
  Mask is_new = Mask::Constant(score.size(), false);
  for (Index i = 0; novelty > 1 && i < posterior.players(); ++i) {
    if (!posterior.space().actions(i).is_finite()) continue;
    const Mask untried = state.untried(i);
    for (Index k = 0; k < score.size(); ++k) is_new[k] = is_new[k] || untried[queries[k].index(i)];
  }
  return state.best(queries, is_new.select(novelty * score, score));
}

}  // namespace arise
