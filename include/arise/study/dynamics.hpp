#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

#include <arise/search/known_game.hpp>

// The replicator dynamics: each action's probability p grows at the rate p·gain.
namespace arise {

enum class Stability : char {
  /// Every small change dies away.
  stable,
  /// To first order, some change neither grows nor dies away, as on a closed orbit.
  neutral,
  unstable
};

constexpr std::string_view name(Stability stability) {
  constexpr std::array names{"stable", "neutral", "unstable"};
  return names[static_cast<std::size_t>(stability)];
}

namespace detail {

/// By the eigenvalues of the Jacobian at the equilibrium `p`. An unplayed action's is its gain.
inline Stability stability_at(const KnownGame& game, const Eigen::VectorXd& p) {
  // Of the rates, as a share of the greatest. The slopes are differences, and no more exact.
  constexpr double rounding = 1e-5;
  const Crowd& crowd = game.crowd();
  const Eigen::VectorXd paid = game.utilities()(p);
  const Eigen::VectorXd gains = crowd.gains(p, paid);
  const Eigen::MatrixXd slopes = utility_slopes(crowd, game.utilities(), p, paid, p.array() > 0);
  std::vector<Index> played;
  double fastest = -infinity;
  Eigen::MatrixXd jacobian = slopes;
  for (Index b = 0; b < p.size(); ++b) {
    jacobian.col(b) = p.cwiseProduct(crowd.gains(p, slopes.col(b)));
    if (p[b] > 0) played.push_back(b);
    if (p[b] == 0) fastest = std::max(fastest, gains[b]);
  }
  const double scale = std::max({jacobian.cwiseAbs().maxCoeff(), gains.cwiseAbs().maxCoeff(),
                                 1e-4 * paid.cwiseAbs().maxCoeff(), 1e-300});
  // Each role's total never changes. This turns its eigenvalue from 0 to -scale.
  for (const Crowd::Role& role : crowd.roles())
    jacobian.block(role.offset, role.offset, role.actions, role.actions).colwise() -=
        scale * p.segment(role.offset, role.actions);
  const Eigen::EigenSolver<Eigen::MatrixXd> within{Eigen::MatrixXd{jacobian(played, played)},
                                                   false};
  fastest = std::max(fastest, within.eigenvalues().real().maxCoeff());
  if (std::abs(fastest) <= rounding * scale) return Stability::neutral;
  return fastest < 0 ? Stability::stable : Stability::unstable;
}

/// A path of the dynamics, by the midpoint rule in the logarithms, with steps that adapt.
class Orbit {
 public:
  Orbit(const KnownGame& game, Eigen::VectorXd start, double tolerance)
      : p{std::move(start)}, game_{game}, tolerance_{tolerance} {}

  Eigen::VectorXd p;

  /// False once it stands still.
  bool advance() {
    const Eigen::VectorXd gains = gains_at(p);
    const double speed = p.dot(gains.cwiseAbs());
    if (!(speed > 0)) return false;
    // A rare action must not leap to prominence unseen.
    const double growth = (p.array() > 0).select(gains, 0).maxCoeff();
    for (time_ = std::min({2 * time_, longest_move / speed, 1 / growth}); time_ > 0; time_ /= 2) {
      const Eigen::VectorXd midway = gains_at(moved(gains, time_ / 2));
      if (time_ * p.dot((midway - gains).cwiseAbs()) > tolerance_) continue;
      p = moved(midway, time_);
      return true;
    }
    return false;
  }

 private:
  static constexpr double longest_move = 0.3;

  [[nodiscard]] Eigen::VectorXd gains_at(const Eigen::VectorXd& q) const {
    return game_.crowd().gains(q, game_.utilities()(q));
  }

  [[nodiscard]] Eigen::VectorXd moved(const Eigen::VectorXd& gains, double time) const {
    Eigen::VectorXd q = p;
    // The floor keeps an action from dying out by underflow, and the arithmetic quick.
    for (Index a = 0; a < q.size(); ++a) {
      if (q[a] > 0) q[a] = std::max(q[a] * std::exp(std::min(time * gains[a], 5.0)), 1e-100);
    }
    return game_.crowd().normalised(std::move(q));
  }

  const KnownGame& game_;
  double tolerance_;
  double time_ = 1e300;
};

}  // namespace detail
}  // namespace arise
