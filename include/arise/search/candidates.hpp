#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/model/expansion.hpp>
#include <arise/search/descent.hpp>
#include <arise/search/gains.hpp>
#include <arise/search/initial_design.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/lines.hpp>

// Profiles of low loss: by enumeration where that is affordable, and otherwise by descent along
// lines.
namespace arise::detail {

struct CandidateTuning {
  static constexpr Index listed = 96;            // on a grid: enough to hold a flat optimum
  static constexpr Index listed_by_descent = 8;  // for each unit of effort; each costs n lines
  static constexpr int steps = 12;        // of one descent; the next round goes on from its end
  static constexpr int most_actions = 3;  // in a role at a random start; each is a new site
  static constexpr Index anchors = 96;    // a draw costs their cube
  static constexpr Index anchors_by_descent = 48;  // fewer, as no table of the kernel helps
  static constexpr Index likely_one_in = 4;  // anchors; the rest are random, to cover the space
};

/// The loss of every profile if the posterior means were the utilities.
inline Eigen::ArrayXd predicted_losses(const Posterior& posterior) {
  return losses(posterior.grid(),
                [&](Index i) -> const Eigen::ArrayXd& { return posterior.means(i); });
}

inline std::vector<Candidate> least_on_grid(const SearchState& state, const Eigen::ArrayXd& loss,
                                            Index count) {
  const Grid& grid = state.posterior.grid();
  const Eigen::ArrayXd working = -state.where_working(grid, -loss);
  std::vector<Candidate> found;
  for (const Index position : least(working, count)) {
    if (found.empty() || working[position] < infinity)
      found.push_back({grid.profile(position), loss[position]});
  }
  return found;
}

inline std::vector<Candidate> least_visited(const SearchState& state, const Descent& descent,
                                            Index count) {
  std::vector<Profile> profiles;
  Eigen::ArrayXd loss(std::ssize(descent.visits()));
  for (const auto& [x, visit] : descent.visits()) {
    loss[std::ssize(profiles)] = visit.loss;
    profiles.push_back(x);
  }
  const Eigen::ArrayXd working =
      state.failing.covers(state.posterior.space(), profiles).select(infinity, loss);
  std::vector<Candidate> found;
  for (const Index k : least(working, count)) {
    if (found.empty() || working[k] < infinity) found.push_back({std::move(profiles[k]), loss[k]});
  }
  return found;
}

inline std::vector<Candidate> descend_on_means(const SearchState& state, Index count) {
  const ProfileSpace& space = state.posterior.space();
  Random random = state.random;
  Descent descent{state.posterior};
  for (Index k = 0; k < std::ssize(state.starts); ++k)
    descent.run(state.starts[k], k == 0 ? CandidateTuning::steps * state.effort : 0, random);
  for (int k = 0; k < state.effort; ++k)
    descent.run(with_few_actions(space, space.random_profile(random),
                                 1 + k % CandidateTuning::most_actions, random),
                CandidateTuning::steps, random);
  return least_visited(state, descent, count);
}

inline Index shortlist_size(const SearchState& state) {
  return state.enumerates() ? CandidateTuning::listed
                            : CandidateTuning::listed_by_descent * state.effort;
}

/// The profiles of least predicted loss, best first.
inline const std::vector<Candidate>& shortlist(const SearchState& state) {
  if (state.shortlist.empty()) {
    const Index count = shortlist_size(state) + std::ssize(state.refuted);
    state.shortlist = state.enumerates()
                          ? least_on_grid(state, predicted_losses(state.posterior), count)
                          : descend_on_means(state, count);
  }
  return state.shortlist;
}

struct Leader {
  Profile profile{};
  /// Its paired bound.
  double loss = infinity;
  std::vector<Gains> gains{};
};

/// The profile of least paired bound at `z` deviations in the better half of the shortlist. It is
/// empty if no bound is below `ceiling`.
inline Leader leader(const SearchState& state, double z = 1, double ceiling = infinity) {
  Leader best{.loss = ceiling};
  Index left = shortlist_size(state) / 2 + std::ssize(state.refuted);
  for (const Candidate& each : shortlist(state)) {
    if (left-- == 0 || each.loss >= best.loss) break;  // a bound is never below the predicted loss
    std::vector<Gains> gains = state.gains(each.profile, z, best.loss - each.loss);
    if (std::ssize(gains) < each.profile.players()) continue;
    const auto shown = state.refuted.find(each.profile);
    const double bound =
        std::max(paired_bound(gains, z), shown != state.refuted.end() ? shown->second : 0);
    if (bound < best.loss) best = {each.profile, bound, std::move(gains)};
  }
  return best;
}

/// Where a posterior draw is exact: the likeliest equilibria, and a random sample of the rest.
inline std::vector<Profile> draw_anchors(const SearchState& state, Random& random) {
  const ProfileSpace& space = state.posterior.space();
  const Index count =
      state.enumerates() ? CandidateTuning::anchors : CandidateTuning::anchors_by_descent;
  const bool all = space.size() <= count;
  std::vector<Profile> anchors;
  for (const Candidate& each : shortlist(state)) {
    if (all || std::ssize(anchors) < count / CandidateTuning::likely_one_in)
      anchors.push_back(each.profile);
  }
  while (!all && std::ssize(anchors) < count) anchors.push_back(space.random_profile(random));
  return anchors;
}

/// The profile of least loss in one posterior draw.
inline Profile challenger(const SearchState& state, Random& random) {
  const Posterior& posterior = state.posterior;
  std::vector<Expansion> drawn = posterior.draw(draw_anchors(state, random), random);
  if (state.enumerates()) {
    const Eigen::ArrayXd loss = losses(
        posterior.grid(), [&](Index i) { return posterior.evaluate(drawn[posterior.space().first_of_role(i)], posterior.grid(), i); });
    return least_on_grid(state, loss, 1).front().profile;
  }
  const std::vector<Candidate>& likely = shortlist(state);
  Descent descent{posterior, std::move(drawn)};
  descent.run(likely[random.below(std::ssize(likely))].profile, CandidateTuning::steps, random);
  return least_visited(state, descent, 1).front().profile;
}

}  // namespace arise::detail
