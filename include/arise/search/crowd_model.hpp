#pragma once

#include <algorithm>
#include <cmath>

#include <Eigen/Core>

#include <arise/core/linear_algebra.hpp>
#include <arise/model/posterior.hpp>
#include <arise/search/symmetric_equilibrium.hpp>
#include <arise/space/crowd.hpp>

// A posterior's expectations under one mixture a role, with no list of profiles.
namespace arise::detail {

struct CrowdTuning {
  /// Means are summed exactly over up to this many situations, and otherwise by quadrature.
  static constexpr double summed = 1500;
  /// A covariance costs the square of its situations, and need only be rough.
  static constexpr Index in_covariance = 48;
};

inline bool is_summed(const Crowd& crowd) {
  return std::all_of(crowd.roles().begin(), crowd.roles().end(), [&](const Crowd::Role& role) {
    return crowd.situation_count(role.first(), filled_vector(crowd.size(), 1)) <=
           CrowdTuning::summed;
  });
}

inline Situations faced_in_crowd(const Crowd& crowd, Index player, const Eigen::VectorXd& p) {
  return is_summed(crowd) ? crowd.situations(player, p) : crowd.quadrature(player, p);
}

/// Fewer situations, taken at even steps of the cumulative weight.
inline Situations thinned(Situations all) {
  constexpr Index most = CrowdTuning::in_covariance;
  // A negative weight would magnify what a summary has left out.
  all.weights = all.weights.cwiseMax(0) / all.weights.cwiseMax(0).sum();
  if (all.weights.size() <= most) return all;
  Situations few{Eigen::MatrixXd(all.counts.rows(), most), filled_vector(most, 1.0 / most)};
  double reached = all.weights[0];
  for (Index k = 0, s = 0; k < most; ++k) {
    while (reached * most < static_cast<double>(k) + 0.5) reached += all.weights[++s];
    few.counts.col(k) = all.counts.col(s);
  }
  return few;
}

/// It refers to the posterior.
inline CrowdUtilities predicted_utilities(const Posterior& posterior, const Crowd& crowd) {
  const auto payoffs = [&posterior, crowd](Index player, const Eigen::MatrixXd& counts) {
    return posterior.means_against(crowd, player, counts);
  };
  if (is_summed(crowd)) return tabulated(crowd, payoffs);
  return [crowd, payoffs](const Eigen::VectorXd& p) {
    Eigen::VectorXd all(0);
    for (const Crowd::Role& role : crowd.roles()) {
      const Situations faced = crowd.quadrature(role.first(), p);
      all = joined(all, multiply(payoffs(role.first(), faced.counts), faced.weights));
    }
    return all;
  };
}

}  // namespace arise::detail
