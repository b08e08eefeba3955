#pragma once

#include <vector>

#include <Eigen/Core>

#include <arise/bounds/loss_bounds.hpp>
#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/posterior.hpp>
#include <arise/search/mixed_equilibrium.hpp>
#include <arise/search/search_state.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/records.hpp>
#include <arise/solver/standards.hpp>
#include <arise/space/lines.hpp>

// What the raw samples say of a whole game, once every profile has been simulated.
namespace arise::detail {

/// A player's raw mean at each profile, or `missing`.
inline Eigen::ArrayXd raw_means(const Grid& grid, const Records& records, Index player,
                                double missing) {
  Eigen::ArrayXd means = filled_array(grid.size(), missing);
  for (const auto& [x, record] : records.all()) {
    if (record.count() > 0) means[grid.position(x)] = record.utilities[player].mean;
  }
  return means;
}

/// The profile of least loss on the raw means, among those that have any.
inline Profile least_raw_loss(const Grid& grid, const Records& records) {
  const Eigen::ArrayXd loss =
      losses(grid, [&](Index i) { return raw_means(grid, records, i, -1e200); });
  Candidate best;
  for (const auto& [x, record] : records.all()) {
    if (record.count() > 0 && loss[grid.position(x)] < best.loss)
      best = {x, loss[grid.position(x)]};
  }
  return best.profile;
}

/// An equilibrium of the raw means. Where there are none, everyone does badly.
inline MixedProfile raw_equilibrium(const Grid& grid, const Records& records) {
  const double bad = records.values().lower - records.values().width();
  return equilibrium_near(grid.space(),
                          {grid.space(), [&](Index i) { return raw_means(grid, records, i, bad); }},
                          least_raw_loss(grid, records));
}

/// Every profile's loss is above the target, by both of an audit's margins on every utility.
inline bool is_out_of_reach(const Posterior& posterior, const Records& records,
                            const Options& options) {
  constexpr double fewest_repeats = 10;
  if (!options.epsilon || records.distinct_successes() < posterior.space().size() ||
      records.within_repeats(0).count < fewest_repeats)
    return false;
  const Grid& grid = posterior.grid();
  const Standard standard = audit_standard(records, posterior, options, 1);
  std::vector<Bounds> utilities(posterior.players());
  for (Index i = 0; i < posterior.players(); ++i) {
    utilities[i].lower = utilities[i].upper = raw_means(grid, records, i, 0);
    for (const auto& [x, record] : records.all()) {
      const Margins margins = standard.margins(record, i);
      utilities[i].lower[grid.position(x)] -= margins.passing + margins.rejecting;
      utilities[i].upper[grid.position(x)] += margins.passing + margins.rejecting;
    }
  }
  return loss_bounds(grid, utilities).lower.minCoeff() > *options.epsilon;
}

}  // namespace arise::detail
