#pragma once

#include <algorithm>
#include <cmath>
#include <map>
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
  /// The gain, as a sum of utilities.
  std::vector<Term> terms;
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
inline std::vector<Threat> threats(const std::vector<Gains>& gains, const MixedProfile& x,
                                   double z) {
  const ProfileSpace& space = gains.front().line.space();
  std::vector<double> twins(gains.size());
  for (Index i = 0; i < space.players(); ++i) ++twins[space.first_twin(x.likeliest(), i)];
  std::vector<Threat> found;
  for (Index i = 0; i < space.players(); ++i) {
    if (twins[i] == 0) continue;
    const std::vector<Term> faced = x.situations(space, i, true);
    for (const auto& [a, weight] :
         detail::most_threatening(gains[i].bound(z), gains[i].deviation)) {
      const Profile moved = gains[i].line.profile(a);
      found.push_back(
          {i, moved, x.gain(space, i, moved, faced), gains[i].deviation[a], twins[i] * weight});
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

/// For each profile of the space, how far one call there would shrink the deviations of the
/// threats.
inline Eigen::ArrayXd shrinkage(const Posterior& posterior, const std::vector<Threat>& threats) {
  Eigen::ArrayXd score = detail::filled_array(posterior.grid().size());
  for (Index i = 0; i < posterior.players(); ++i) {
    const Eigen::ArrayXd precision = 1 / (posterior.variances(i) + posterior.noise_variance(i));
    for (const Threat& threat : threats) {
      if (threat.player != i) continue;
      const Expansion covariance = posterior.covariance_with(i, threat.terms);
      detail::add_shrinkage(score, threat, posterior.evaluate(covariance, posterior.grid()),
                            precision);
    }
  }
  return score;
}

/// The same for each of `queries`.
inline Eigen::ArrayXd shrinkage(const Posterior& posterior, const std::vector<Threat>& threats,
                                const std::vector<Profile>& queries) {
  const Index count = std::ssize(queries);
  Eigen::ArrayXd score = detail::filled_array(count);
  for (auto first = threats.begin(); first != threats.end();) {
    const Index i = first->player;
    std::vector<Profile> all = queries;
    std::map<Profile, Index> places;
    for (auto each = first; each != threats.end() && each->player == i; ++each) {
      for (const Term& term : each->terms) {
        if (places.try_emplace(term.profile, std::ssize(all)).second) all.push_back(term.profile);
      }
    }
    const Eigen::MatrixXd joint = posterior.covariance(i, all);
    Eigen::ArrayXd precision(count);
    for (Index k = 0; k < count; ++k)
      precision[k] = 1 / (std::max(joint(k, k), 0.0) + posterior.noise_variance(i));
    for (; first != threats.end() && first->player == i; ++first) {
      Eigen::ArrayXd covariance = detail::filled_array(count);
      for (const Term& term : first->terms)
        detail::add_scaled(covariance.data(), term.weight, &joint(0, places.at(term.profile)),
                           count);
      detail::add_shrinkage(score, *first, covariance, precision);
    }
  }
  return score;
}

}  // namespace arise
