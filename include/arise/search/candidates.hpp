#pragma once

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/search/descent.hpp>
#include <arise/search/gains.hpp>
#include <arise/search/other_equilibria.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/lines.hpp>
#include <arise/surrogate/initial_design.hpp>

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

/// Whether no step to the next number of any one player lowers the loss.
inline bool is_local_minimum(const Grid& grid, const Eigen::ArrayXd& loss, Index position) {
  return std::none_of(grid.axes().begin(), grid.axes().end(), [&](const Grid::Axis& axis) {
    if (axis.actions.is_named() || axis.actions.dimension() > 1) return false;
    const Index step = axis.step_at(position);
    return (step > 0 && loss[position - axis.stride] < loss[position]) ||
           (step + 1 < axis.actions.size() && loss[position + axis.stride] < loss[position]);
  });
}

/// The least of the local minima that are no copies of known equilibria.
inline std::vector<Candidate> other_minima(const SearchState& state, const Eigen::ArrayXd& loss,
                                           Index count) {
  constexpr Index most_tried = 500;
  const Grid& grid = state.posterior.grid();
  Eigen::ArrayXd minima = loss;
  for (Index k = 0; k < loss.size(); ++k)
    minima[k] = is_local_minimum(grid, loss, k) ? loss[k] : infinity;
  std::vector<Candidate> found;
  for (const Index position : least(minima, most_tried)) {
    if (minima[position] == infinity || std::ssize(found) == count) break;
    if (!has_copy(state.known, grid.space(), grid.profile(position),
                  [&](const Profile& x) { return loss[grid.position(x)]; }))
      found.push_back({grid.profile(position), loss[position]});
  }
  return found;
}

/// With no candidate left, any profile, and a loss that rules it out.
inline std::vector<Candidate> or_any(std::vector<Candidate> found, const SearchState& state) {
  Random random = state.random;
  if (found.empty()) found.push_back({state.posterior.space().random_profile(random), infinity});
  return found;
}

inline std::vector<Candidate> least_on_grid(const SearchState& state, const Eigen::ArrayXd& loss,
                                            Index count) {
  const Grid& grid = state.posterior.grid();
  const Eigen::ArrayXd working = -state.where_working(grid, -loss);
  if (!state.known.all.empty()) return or_any(other_minima(state, working, count), state);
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
  const Eigen::ArrayXd working = state.fails(profiles).select(infinity, loss);
  std::vector<Candidate> found;
  const auto loss_at = [&](const Profile& x) { return paired_bound(state.gains(x), 0); };
  for (const Index k : least(working, state.known.all.empty() ? count : 4 * count)) {
    if ((found.empty() || working[k] < infinity) && std::ssize(found) < count &&
        !has_copy(state.known, state.posterior.space(), profiles[k], loss_at))
      found.push_back({std::move(profiles[k]), loss[k]});
  }
  return or_any(std::move(found), state);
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

/// The profile of least paired bound at `z` standard errors in the better half of the shortlist. It
/// is empty if no bound is below `ceiling`.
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

/// A profile in which each role acts alike, and whose bound is below `ceiling`, or else `best`.
inline Leader symmetric_leader(const SearchState& state, Leader best, double z, double ceiling) {
  constexpr Index most_tried = 64;
  const ProfileSpace& space = state.posterior.space();
  if (best.profile.empty() || is_symmetric(space, best.profile)) return best;
  const std::vector<std::vector<Index>> groups = space.twins(best.profile);
  Random random = state.random;
  std::set<Profile> tried;
  for (Index k = 0; k < most_tried; ++k) {
    // Each role follows one of its own players, or else takes any action.
    const Profile source = k % 2 == 0 ? best.profile : space.random_profile(random);
    std::vector<Index> models(space.players());
    for (const Index g : random.permutation(std::ssize(groups)))
      models[space.first_of_role(groups[g][0])] = groups[g][0];
    Profile x = source;
    for (Index i = 0; i < space.players(); ++i)
      x = ProfileSpace::imitate(std::move(x), i, source, models[space.first_of_role(i)]);
    if (!tried.insert(x).second || state.refuted.contains(x) || state.fails({x})[0]) continue;
    std::vector<Gains> gains = state.gains(x);
    if (const double bound = paired_bound(gains, z); bound < ceiling && state.known.all.empty())
      best = {x, ceiling = bound, std::move(gains)};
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
    const Eigen::ArrayXd loss = losses(posterior.grid(), [&](Index i) {
      return posterior.evaluate(drawn[posterior.space().first_of_role(i)], posterior.grid(), i);
    });
    return least_on_grid(state, loss, 1).front().profile;
  }
  const std::vector<Candidate>& likely = shortlist(state);
  Descent descent{posterior, std::move(drawn)};
  descent.run(likely[random.below(std::ssize(likely))].profile, CandidateTuning::steps, random);
  return least_visited(state, descent, 1).front().profile;
}

}  // namespace arise::detail
