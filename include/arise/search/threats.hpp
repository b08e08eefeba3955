#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/bounds/gains.hpp>
#include <arise/core/arrays.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/expansion.hpp>
#include <arise/search/search_state.hpp>

namespace arise {

/// A gain that may spoil a candidate, and that a simulator call could make more certain.
struct Threat {
  Index player;
  /// Where the deviation leads.
  Profile profile;
  double deviation;
  double weight;
};

namespace detail {

inline constexpr Index threats_a_player = 4;

/// The few uncertain gains of greatest bound, each weighed by how near it is to the greatest of
/// all.
inline std::vector<std::pair<Index, double>> most_threatening(const Eigen::ArrayXd& bound,
                                                              const Eigen::ArrayXd& deviation) {
  std::vector<std::pair<Index, double>> chosen;
  double widest = 0;
  for (const Index a : least(-bound, threats_a_player)) {
    if (deviation[a] > 0) chosen.emplace_back(a, 0);
    widest = std::max(widest, deviation[a]);
  }
  const double top = bound.maxCoeff();
  double total = 0;
  for (auto& [a, weight] : chosen) {
    weight = std::exp(std::max((bound[a] - top) / (0.5 * widest), -200.0));
    total += weight;
  }
  for (auto& [a, weight] : chosen) weight /= std::max(total, 1.0);
  return chosen;
}

}  // namespace detail

/// Each player's gains at `x` with the greatest bounds at `z` deviations. A player stands for their
/// twins.
inline std::vector<Threat> threats(const std::vector<Gains>& gains, const Profile& x, double z) {
  std::vector<double> twins(gains.size());
  for (Index i = 0; i < x.players(); ++i) ++twins[gains[i].line.space().first_twin(x, i)];
  std::vector<Threat> found;
  for (Index i = 0; i < x.players(); ++i) {
    if (twins[i] == 0) continue;
    for (const auto& [a, weight] :
         detail::most_threatening(gains[i].bound(z), gains[i].deviation)) {
      found.push_back({i, gains[i].line.profile(a), gains[i].deviation[a], twins[i] * weight});
    }
  }
  return found;
}

namespace detail {

/// weight·(s - √(s² - cov² / (variance + noise))), where `precision` is 1 / (variance + noise).
inline void add_shrinkage(Eigen::ArrayXd& score, const Threat& threat,
                          const Eigen::ArrayXd& covariance, const Eigen::ArrayXd& precision) {
  const double s = threat.deviation;
  score += threat.weight * (s - (s * s - covariance.square() * precision).max(0.0).sqrt());
}

}  // namespace detail

/// For each profile of the space, how far one call there would shrink the deviations of the threats
/// to `x`.
inline Eigen::ArrayXd shrinkage(const Posterior& posterior, const Profile& x,
                                const std::vector<Threat>& threats) {
  Eigen::ArrayXd score = detail::filled_array(posterior.grid().size());
  for (Index i = 0; i < x.players(); ++i) {
    const Eigen::ArrayXd precision = 1 / (posterior.variances(i) + posterior.noise_variance(i));
    for (const Threat& threat : threats) {
      if (threat.player != i) continue;
      const Expansion covariance =
          posterior.covariance_with(i, {threat.profile, x}, Eigen::Vector2d{1, -1});
      detail::add_shrinkage(score, threat, posterior.evaluate(covariance, posterior.grid()),
                            precision);
    }
  }
  return score;
}

/// The same for each of `queries`.
inline Eigen::ArrayXd shrinkage(const Posterior& posterior, const Profile& x,
                                const std::vector<Threat>& threats,
                                const std::vector<Profile>& queries) {
  const Index count = std::ssize(queries);
  Eigen::ArrayXd score = detail::filled_array(count);
  for (auto first = threats.begin(); first != threats.end();) {
    const Index i = first->player;
    std::vector<Profile> all = queries;
    all.push_back(x);
    for (auto each = first; each != threats.end() && each->player == i; ++each)
      all.push_back(each->profile);
    const Eigen::MatrixXd joint = posterior.covariance(i, all);
    const Eigen::ArrayXd precision =
        1 / (joint.diagonal().head(count).array().max(0.0) + posterior.noise_variance(i));
    for (Index k = count + 1; k < joint.cols(); ++k, ++first) {
      detail::add_shrinkage(score, *first, joint.col(k).head(count) - joint.col(count).head(count),
                            precision);
    }
  }
  return score;
}

}  // namespace arise
