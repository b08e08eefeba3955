#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// An interval for each profile of a grid, or for each line.
struct Bounds {
  Eigen::ArrayXd lower{};
  Eigen::ArrayXd upper{};

  [[nodiscard]] Interval at(Index position) const { return {lower[position], upper[position]}; }
};

/// What the bounds need of a model: each player's means and variances, with an entry for each
/// position of a grid. If it also has `direction()`, and that is negative, the means are costs.
template <class M>
concept GridModel = requires(const M& model, Index player) {
  { model.players() } -> std::convertible_to<Index>;
  { model.means(player) } -> std::convertible_to<Eigen::ArrayXd>;
  { model.variances(player) } -> std::convertible_to<Eigen::ArrayXd>;
};

/// L_i, U_i = μ_i ∓ √β·s_i for every player i over a whole grid. They are read a run at a time, so
/// that they need not be stored. It refers to its source, which must outlive it and stay as it is.
///
///     const UtilityBounds utilities{model, 4.0};
class UtilityBounds {
 public:
  /// One a player.
  UtilityBounds(const std::vector<Bounds>& stored) {
    for (const Bounds& each : stored) sources_.emplace_back(view(each.lower), view(each.upper));
  }

  UtilityBounds(std::vector<Bounds>&& stored) {
    for (Bounds& each : stored)
      sources_.emplace_back(view(std::move(each.lower)), view(std::move(each.upper)));
  }

  template <GridModel M>
  UtilityBounds(const M& model, double beta) : beta_{beta} {
    detail::require(std::isfinite(beta) && beta >= 0, "beta is ", beta,
                    "; it must not be negative");
    for (Index i = 0; i < model.players(); ++i) {
      const Values means = view(model.means(i));
      sources_.emplace_back(means, view(model.variances(i)));
      if constexpr (!requires { M::gives_valid_values; }) require_valid(i);
    }
    if constexpr (requires { model.direction(); }) are_costs_ = model.direction() < 0;
  }

  [[nodiscard]] Index players() const { return std::ssize(sources_); }

  [[nodiscard]] Index size(Index player) const {
    return std::min(sources_[player].first->size(), sources_[player].second->size());
  }

  /// Sets `out` to `player`'s bounds at positions first, ..., first + count - 1.
  void read(Index player, Index first, Index count, Bounds& out) const {
    const double* const a = sources_[player].first->data() + first;
    const double* const b = sources_[player].second->data() + first;
    out.lower.resize(count);
    out.upper.resize(count);
    if (beta_) {
      detail::set_intervals(out.lower.data(), out.upper.data(), a, b, *beta_, count,
                            first + 2 * count <= size(player));
    } else {
      std::copy_n(a, count, out.lower.data());
      std::copy_n(b, count, out.upper.data());
    }
    if (are_costs_) out = {-out.upper, -out.lower};
  }

 private:
  using Values = std::shared_ptr<const Eigen::ArrayXd>;

  /// It owns only what is handed over by value.
  static Values view(const Eigen::ArrayXd& values) { return {Values{}, &values}; }
  static Values view(Eigen::ArrayXd&& values) {
    return std::make_shared<const Eigen::ArrayXd>(std::move(values));
  }

  void require_valid(Index player) const {
    const Eigen::ArrayXd& means = *sources_[player].first;
    const Eigen::ArrayXd& variances = *sources_[player].second;
    detail::require(means.size() == variances.size(), "the model gives player ", player, " ",
                    means.size(), " means and ", variances.size(),
                    " variances; it needs one of each for every profile");
    for (Index k = 0; k < means.size(); ++k) {
      detail::require(std::isfinite(means[k]) && std::isfinite(variances[k]) && variances[k] >= 0,
                      "the model gives player ", player, " the mean ", means[k],
                      " and the variance ", variances[k], " at position ", k,
                      "; both must be finite, and the variance not negative");
    }
  }

  /// The means and variances, or without β, the bounds themselves.
  std::vector<std::pair<Values, Values>> sources_;
  std::optional<double> beta_;
  bool are_costs_ = false;
};

/// The same, stored for each player.
template <GridModel M>
std::vector<Bounds> utility_bounds(const M& model, double beta) {
  const UtilityBounds source{model, beta};
  std::vector<Bounds> bounds(source.players());
  for (Index i = 0; i < source.players(); ++i) source.read(i, 0, source.size(i), bounds[i]);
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
