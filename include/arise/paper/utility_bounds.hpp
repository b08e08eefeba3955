#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>

namespace arise {

/// An interval for each profile of a grid, or for each line.
struct Bounds {
  Eigen::ArrayXd lower{};
  Eigen::ArrayXd upper{};

  [[nodiscard]] Interval at(Index position) const { return {lower[position], upper[position]}; }
};

/// L_i, U_i = μ_i ∓ √β·s_i for every player i over a whole grid. They are read a run at a time, so
/// that they need not be stored. It refers to its source, which must outlive it.
///
///     const UtilityBounds utilities{posterior, 4.0};
class UtilityBounds {
 public:
  /// One a player.
  UtilityBounds(const std::vector<Bounds>& stored) : stored_{&stored} {}

  UtilityBounds(const Posterior& posterior, double beta) : posterior_{&posterior}, beta_{beta} {
    detail::require(std::isfinite(beta) && beta >= 0, "beta is ", beta,
                    "; it must not be negative");
    for (Index i = 0; i < posterior.players(); ++i) {  // now, rather than on several threads
      static_cast<void>(posterior.means(i));
      static_cast<void>(posterior.variances(i));
    }
  }

  [[nodiscard]] Index players() const {
    return stored_ != nullptr ? std::ssize(*stored_) : posterior_->players();
  }

  [[nodiscard]] Index size(Index player) const {
    if (stored_ == nullptr) return posterior_->grid().size();
    return std::min((*stored_)[player].lower.size(), (*stored_)[player].upper.size());
  }

  /// Sets `out` to `player`'s bounds at positions first, ..., first + count - 1.
  void read(Index player, Index first, Index count, Bounds& out) const {
    if (stored_ != nullptr) {
      out.lower = (*stored_)[player].lower.segment(first, count);
      out.upper = (*stored_)[player].upper.segment(first, count);
      return;
    }
    const Eigen::ArrayXd& means = posterior_->means(player);
    const Eigen::ArrayXd& variances = posterior_->variances(player);
    out.lower.resize(count);
    out.upper.resize(count);
    detail::set_intervals(out.lower.data(), out.upper.data(), &means[first], &variances[first],
                          beta_, count, first + 2 * count <= means.size());
    if (posterior_->direction() < 0) out = {-out.upper, -out.lower};
  }

 private:
  const std::vector<Bounds>* stored_ = nullptr;
  const Posterior* posterior_ = nullptr;
  double beta_ = 0;
};

/// The same, stored for each player.
inline std::vector<Bounds> utility_bounds(const Posterior& posterior, double beta) {
  const UtilityBounds source{posterior, beta};
  std::vector<Bounds> bounds(posterior.players());
  for (Index i = 0; i < posterior.players(); ++i) source.read(i, 0, source.size(i), bounds[i]);
  return bounds;
}

/// Narrows `latest` to its overlap with `earlier`. An interval that would be empty, as happens
/// after a refit, starts afresh.
inline void nest(Bounds& latest, const Bounds& earlier) {
  for (Index k = 0; k < earlier.lower.size(); ++k) {
    const double lower = std::max(latest.lower[k], earlier.lower[k]);
    const double upper = std::min(latest.upper[k], earlier.upper[k]);
    if (lower > upper) continue;
    latest.lower[k] = lower;
    latest.upper[k] = upper;
  }
}

}  // namespace arise
