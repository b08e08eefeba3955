#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/expansion.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/lines.hpp>

namespace arise {

struct Candidate {
  Profile profile{};
  double loss = infinity;
};

/// The loss of every profile if the posterior means were the utilities.
inline Eigen::ArrayXd predicted_losses(const Posterior& posterior) {
  return losses(posterior.grid(),
                [&](Index i) -> const Eigen::ArrayXd& { return posterior.means(i); });
}

namespace detail {

inline std::vector<Candidate> least_of(const SearchState& state, const Eigen::ArrayXd& loss,
                                       Index count) {
  const Grid& grid = state.posterior.grid();
  const Eigen::ArrayXd working = -state.where_working(grid, -loss);
  std::vector<Candidate> found;
  for (const Index position : least(working, count)) {
    if (found.empty() || working[position] < infinity) {
      found.push_back({grid.profile(position), loss[position]});
    }
  }
  return found;
}

}  // namespace detail

/// Up to `count` profiles of least predicted loss, best first.
inline std::vector<Candidate> shortlist(const SearchState& state, Index count) {
  return detail::least_of(state, predicted_losses(state.posterior), count);
}

/// The profile of least paired bound at `z` deviations among a shortlist, with that bound. It is
/// empty if no bound is below `ceiling`.
inline Candidate leader(const SearchState& state, double z = 1, double ceiling = infinity) {
  Candidate best{.loss = ceiling};
  const Index count = 48 + std::ssize(state.refuted);
  for (Candidate& each : shortlist(state, count)) {
    if (each.loss >= best.loss) break;  // a bound is never below the predicted loss
    each.loss = paired_bound(state.gains(each.profile), z);
    if (const auto shown = state.refuted.find(each.profile); shown != state.refuted.end()) {
      each.loss = std::max(each.loss, shown->second);
    }
    if (each.loss < best.loss) best = std::move(each);
  }
  return best;
}

/// Where a posterior draw is exact: the likeliest equilibria, and a random sample of the rest.
inline std::vector<Profile> draw_anchors(const SearchState& state, Random& random) {
  const ProfileSpace& space = state.posterior.space();
  constexpr Index count = 96;
  std::vector<Profile> anchors;
  for (Candidate& each : shortlist(state, space.size() <= count ? count : count / 4)) {
    anchors.push_back(std::move(each.profile));
  }
  while (space.size() > count && std::ssize(anchors) < count) {
    anchors.push_back(space.random_profile(random));
  }
  return anchors;
}

/// The profile of least loss in one posterior draw.
inline Profile challenger(const SearchState& state, Random& random) {
  const Posterior& posterior = state.posterior;
  const std::vector<Profile> anchors = draw_anchors(state, random);
  const Eigen::ArrayXd loss = losses(posterior.grid(), [&](Index i) {
    return posterior.evaluate(posterior.draws(i, anchors, 1, random).front(), posterior.grid());
  });
  return detail::least_of(state, loss, 1).front().profile;
}

}  // namespace arise
