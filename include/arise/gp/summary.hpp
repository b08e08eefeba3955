#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/evidence.hpp>
#include <arise/gp/observations.hpp>
#include <arise/gp/prior.hpp>

// Keeps a regression small, by projecting all its data on a few of their points.
namespace arise::detail {

struct SummaryTuning {
  /// Up to this many sites, regression is exact.
  static constexpr Index exact_sites = 224;
  /// Or up to this many, if the game has no more points than that, and they are named: no other
  /// point then tells what one is worth.
  static constexpr Index whole_table = 650;
  /// A summary takes this many more before the next.
  static constexpr Index new_sites = 64;
  /// A point is left out if the kept ones fix its value to this share of its noise variance.
  static constexpr double negligible = 2e-3;
};

/// The first `exact_sites` need none.
inline bool needs_summary(const Observations& data, Index exact_sites,
                          Index new_sites = SummaryTuning::new_sites) {
  return data.size() > std::max(exact_sites, data.summary_noise().rows() + new_sites);
}

/// k(X, X) ≈ Φ Φᵀ, by Cholesky's method on the points that are least explained for their noise.
inline std::pair<Eigen::MatrixXd, std::vector<Index>> pivoted_root(const Eigen::MatrixXd& gram,
                                                                   const std::vector<double>& noise,
                                                                   Index most_sites) {
  const Index size = gram.rows();
  Eigen::MatrixXd root(size, std::min(size, most_sites));
  Eigen::VectorXd unexplained = gram.diagonal();
  std::vector<Index> kept;
  for (Index c = 0; c < root.cols(); ++c) {
    Index best = -1;
    double most = c == 0 ? 0 : SummaryTuning::negligible;
    for (Index j = 0; j < size; ++j) {
      if (unexplained[j] <= std::max(most * noise[j], 1e-13 * gram(j, j))) continue;
      best = j;
      most = unexplained[j] / noise[j];
    }
    if (best < 0) break;
    const double scale = 1 / std::sqrt(unexplained[best]);
    set_scaled(&root(0, c), scale, &gram(0, best), size);
    for (Index k = 0; k < c; ++k)
      add_scaled(&root(0, c), -scale * root(best, k), &root(0, k), size);
    for (Index j = 0; j < size; ++j) unexplained[j] -= root(j, c) * root(j, c);
    unexplained[best] = 0;
    kept.push_back(best);
  }
  root.conservativeResize(size, std::ssize(kept));
  return {std::move(root), std::move(kept)};
}

/// With f(X) = Φ w + r for standard normal w, the data say y = Φ w + (r + noise), whose covariance
/// is N = C - Φ Φᵀ. So w is measured with precision Λ = Φᵀ N⁻¹ Φ, and the kept values Φ_S w with
/// noise Φ_S Λ⁻¹ Φ_Sᵀ.
template <Kernel K>
Observations summary(const Prior<K>& prior, const Observations& data,
                     Index most_sites = SummaryTuning::exact_sites) {
  const Eigen::MatrixXd gram = kernels::matrix(prior.kernel, data.points(), data.points());
  Eigen::MatrixXd noise = gram;
  const auto [root, kept] = pivoted_root(gram, add_noise(noise, prior, data), most_sites);
  add_product(noise, Panels{root}, root, -1, Entries::lower);

  const Index count = std::ssize(kept);
  Eigen::MatrixXd points(count, data.points().cols());
  Eigen::MatrixXd spread(count, count);
  std::vector<Observations::Site> sites;
  for (Index k = 0; k < count; ++k) {
    points.row(k) = data.points().row(kept[k]);
    spread.row(k) = root.row(kept[k]);
    const Observations::Site& site = data.site(kept[k]);
    sites.push_back({.sample = site.sample,
                     .variance = prior.amplitude() * prior.relative_noise(site),
                     .label = site.label});
  }
  Eigen::MatrixXd white = root.transpose();
  Eigen::MatrixXd precision;
  if (cholesky(noise)) {
    whiten(noise, white);
    precision = lower_square(white);
  }
  // If rounding has spoilt either matrix, the kept points only keep their own data.
  if (precision.size() == 0 || !cholesky(precision))
    return {points, sites, filled_matrix(count, count)};
  whiten(precision, spread);
  const Eigen::VectorXd values = multiply(
      spread,
      solve_lower(precision, multiply(white, solve_lower(noise, residuals(data, prior.shift)))));
  const Eigen::MatrixXd covariance = prior.amplitude() * lower_square(spread);
  for (Index k = 0; k < count; ++k) {
    sites[k].sample.mean = prior.shift + values[k];
    sites[k].variance = covariance(k, k) + prior.amplitude() * noise_floor(gram(kept[k], kept[k]));
  }
  return {points, sites, covariance};
}

}  // namespace arise::detail
