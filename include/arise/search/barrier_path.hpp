#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/random.hpp>
#include <arise/core/tableau.hpp>
#include <arise/core/types.hpp>
#include <arise/games/normal_form.hpp>

namespace arise::detail {

/// Follows a curve from random strategies w to an equilibrium of any finite game. Each role has a
/// value v, and each action a probability p and a shortfall s, with
///
///     (1 - τ)·u(p) + s = v,    p·s = τ²·w,    Σ p = 1.
///
/// At τ = 1, p is w; as τ falls, no player can gain more than τ² / (1 - τ). For almost every w the
/// curve is smooth, but τ may turn back along it, so steps go by its length. The unknowns are
/// x = p - s for each action, then each v, then τ.
class BarrierPath {
 public:
  BarrierPath(const NormalForm& game, Random& random) : game_{game}, offsets_(game.players()) {
    for (const Index i : game.representatives()) {
      offsets_[i] = std::ssize(weights_);
      double total = 0;
      for (Index a = 0; a < game.size(i); ++a)
        total += weights_.emplace_back(0.5 + random.uniform());
      for (Index a = 0; a < game.size(i); ++a) weights_[offsets_[i] + a] /= total;
    }
    last_ = std::ssize(weights_) + std::ssize(game.representatives());
    point_ = filled_vector(last_ + 1, 1);
    for (Index k = 0; k < std::ssize(weights_); ++k) point_[k] = weights_[k] - 1;
    tangent_ = filled_vector(last_ + 1);
    tangent_[last_] = -1;
    tangent_ = tangent_at(point_).value_or(tangent_);
  }

  [[nodiscard]] double barrier() const { return point_[last_]; }

  /// With `rounded`, the actions whose shortfall is above their probability are left out.
  [[nodiscard]] Strategies strategies(bool rounded) const {
    Strategies all = probabilities(point_);
    for (const Index i : game_.representatives()) {
      for (Index a = 0; rounded && a < game_.size(i); ++a)
        all[i][a] *= point_[offsets_[i] + a] > 0 ? 1 : 0;
      all[i] /= all[i].sum();
    }
    return all;
  }

  /// Takes one step, as long a one as stays on the curve. False if none does.
  bool advance() {
    if (tangent_[last_] < 0)
      length_ = std::min(length_, -Tuning::most_fall * barrier() / tangent_[last_]);
    for (; length_ > Tuning::shortest * barrier(); length_ /= 2) {
      const std::optional<Eigen::VectorXd> next = corrected(point_ + length_ * tangent_);
      const std::optional<Eigen::VectorXd> turned = next ? tangent_at(*next) : std::nullopt;
      if (!turned || !(turned->dot(tangent_) > Tuning::least_cosine)) continue;
      point_ = *next;
      tangent_ = *turned;
      length_ = std::min(2 * length_, Tuning::longest);
      return true;
    }
    return false;
  }

 private:
  struct Tuning {
    static constexpr double longest = 0.5;    // step: half the range of a probability
    static constexpr double shortest = 1e-6;  // step, as a share of τ; below it the curve is lost
    static constexpr double most_fall = 0.9;  // of τ in one step, which keeps it positive
    static constexpr double least_cosine = 0.9;  // a sharper turn may be a jump to another branch
    static constexpr double first_correction = 0.3;  // of the step; so may a longer one
    static constexpr double contraction = 0.5;       // Newton's method does better when it is close
    static constexpr int corrections = 6;            // enough for quadratic convergence
    static constexpr double tolerance = 1e-4;  // of the step or τ; the next step mends the rest
  };

  struct Split {
    double probability;
    double shortfall;
    /// ∂p/∂x, which is 1 + ∂s/∂x.
    double by_x;
    /// ∂p/∂τ = ∂s/∂τ
    double by_barrier;
  };

  [[nodiscard]] Split split(const Eigen::VectorXd& at, Index k) const {
    const double product = at[last_] * at[last_] * weights_[k];
    const double sum = std::sqrt(at[k] * at[k] + 4 * product);
    const double large = (sum + std::abs(at[k])) / 2;
    const double p = at[k] > 0 ? large : product / large;
    return {p, product / p, p / sum, 2 * at[last_] * weights_[k] / sum};
  }

  [[nodiscard]] Strategies probabilities(const Eigen::VectorXd& at) const {
    Strategies all(game_.players());
    for (const Index i : game_.representatives()) {
      all[i].resize(game_.size(i));
      for (Index a = 0; a < game_.size(i); ++a) all[i][a] = split(at, offsets_[i] + a).probability;
    }
    return all;
  }

  /// Adds how the utilities of player `i` move with player `j`'s strategy.
  void add_influence(Tableau& system, const Eigen::VectorXd& at, const Strategies& p, Index i,
                     Index j) const {
    const Eigen::ArrayXd both = game_.expected(p, i, j);
    for (Index b = 0; b < game_.size(j); ++b) {
      const Index k = offsets_[game_.first_of_role(j)] + b;
      const Split moved = split(at, k);
      for (Index a = 0; a < game_.size(i); ++a) {
        const double slope =
            (1 - at[last_]) * both[i < j ? a * game_.size(j) + b : b * game_.size(i) + a];
        system(offsets_[i] + a, k) += slope * moved.by_x;
        system(offsets_[i] + a, last_) += slope * moved.by_barrier;
      }
    }
  }

  /// Newton's equations at `at`, and a last one that keeps the step square to the tangent.
  [[nodiscard]] Tableau linearised(const Eigen::VectorXd& at) const {
    Tableau system{last_ + 1, last_ + 1};
    const Strategies p = probabilities(at);
    Index value = std::ssize(weights_);
    for (const Index i : game_.representatives()) {
      const Eigen::ArrayXd utility = game_.expected(p, i, i);
      for (Index a = 0; a < game_.size(i); ++a) {
        const Index k = offsets_[i] + a;
        const Split own = split(at, k);
        system(k, k) = own.by_x - 1;
        system(k, value) = -1;
        system(k, last_) = own.by_barrier - utility[a];
        system(k, last_ + 1) = at[value] - own.shortfall - (1 - at[last_]) * utility[a];
        system(value, k) = own.by_x;
        system(value, last_) += own.by_barrier;
      }
      system(value++, last_ + 1) = 1 - p[i].sum();
      for (Index j = 0; j < game_.players(); ++j) {
        if (j != i) add_influence(system, at, p, i, j);
      }
    }
    for (Index k = 0; k <= last_; ++k) system(last_, k) = tangent_[k];
    return system;
  }

  [[nodiscard]] std::optional<Eigen::VectorXd> tangent_at(const Eigen::VectorXd& at) const {
    Tableau system = linearised(at);
    for (Index e = 0; e <= last_; ++e) system(e, last_ + 1) = e == last_ ? 1 : 0;
    std::optional<Eigen::VectorXd> direction = system.solve();
    if (direction) *direction /= std::sqrt(direction->dot(*direction));
    return direction;
  }

  /// Newton's method back to the curve.
  [[nodiscard]] std::optional<Eigen::VectorXd> corrected(Eigen::VectorXd at) const {
    double allowed = Tuning::first_correction * length_;
    for (int iteration = 0; iteration < Tuning::corrections; ++iteration) {
      const std::optional<Eigen::VectorXd> step = linearised(at).solve();
      const double size = step ? std::sqrt(step->dot(*step)) : infinity;
      if (!(size <= allowed)) break;
      at += *step;
      if (at[last_] <= 0) break;
      if (size <= Tuning::tolerance * std::min(length_, at[last_])) return at;
      allowed = Tuning::contraction * size;
    }
    return std::nullopt;
  }

  const NormalForm& game_;
  /// Where each role's actions begin among the unknowns.
  std::vector<Index> offsets_;
  std::vector<double> weights_;
  /// The place of τ.
  Index last_ = 0;
  Eigen::VectorXd point_;
  Eigen::VectorXd tangent_;
  double length_ = Tuning::longest / 2;
};

}  // namespace arise::detail
