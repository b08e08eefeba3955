#pragma once

#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/gaussian_process.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/model/encoding.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

/// Profiles as the kernel sees them, with their action numbers for table look-ups.
struct Sites {
  Eigen::MatrixXd points{};
  /// Site j's action numbers are indices[j·players + i]. A model of roles has no use for them.
  std::vector<Index> indices{};

  [[nodiscard]] Index size() const { return points.rows(); }

  [[nodiscard]] Sites with(const Encoding& encoding, const std::vector<Profile>& profiles,
                           Index viewer) const {
    Sites out = *this;
    out.points.conservativeResize(size() + std::ssize(profiles), encoding.dimension());
    out.points.bottomRows(std::ssize(profiles)) = encoding.points(profiles, viewer);
    for (Index k = 0; k < std::ssize(profiles) && !encoding.view().by_role; ++k)
      out.indices.insert(out.indices.end(), profiles[k].indices().begin(),
                         profiles[k].indices().end());
    return out;
  }
};

/// The function offset + Σ_j weights_j k(x, site_j) of a profile x. A posterior mean, a covariance
/// and a draw all have this form. `Posterior::evaluate` computes one, until the next fit.
struct Expansion {
  Index player = 0;
  Sites sites{};
  Eigen::VectorXd weights{};
  double offset = 0;
  /// Or else it is a covariance.
  bool is_utility = false;
};

/// Cov(f(·), Σ_k w_k f(z_k)) for each column w of `weights`. The z_k are the last of the `sites`,
/// after those of the process.
inline std::vector<Expansion> covariance_functions(const GaussianProcess<AnyKernel>& process,
                                                   const Sites& sites,
                                                   const Eigen::MatrixXd& weights) {
  const Eigen::MatrixXd cross = process.against_sites(sites.points.bottomRows(weights.rows()));
  std::vector<Expansion> functions;
  Eigen::VectorXd against(cross.cols());
  for (Index k = 0; k < weights.cols(); ++k) {
    for (Index j = 0; j < cross.cols(); ++j)
      against[j] = -dot(&cross(0, j), &weights(0, k), weights.rows());
    functions.push_back(
        {.sites = sites,
         .weights = process.prior().amplitude() * joined(process.solve(against), weights.col(k))});
  }
  return functions;
}

/// μ(·) + Cov(f(·), f(Z)) L⁻ᵀ e, where L Lᵀ = Cov(f(Z)) and e is standard normal: an exact draw at
/// the last sites Z, and elsewhere the mean given that draw.
inline std::vector<Expansion> draws(const GaussianProcess<AnyKernel>& process, const Sites& sites,
                                    Index count, Random& random) {
  const Index observed = process.data().size();
  require(sites.size() > observed, "a draw has no anchors; it needs at least one");
  Eigen::MatrixXd root = process.covariance(sites.points.bottomRows(sites.size() - observed));
  root.diagonal().array() +=
      1e-6 * root.diagonal().maxCoeff() + noise_floor(1) * process.prior().amplitude();
  Eigen::MatrixXd weights = filled_matrix(root.rows(), count);
  if (cholesky(root)) {  // else nothing is left to draw but rounding
    for (Index k = 0; k < count; ++k)
      weights.col(k) = solve_upper(root, random.normals(root.rows()));
  }
  std::vector<Expansion> functions = covariance_functions(process, sites, weights);
  for (Expansion& function : functions) {
    function.weights.head(observed) += process.weights();
    function.offset = process.prior().shift;
  }
  return functions;
}

}  // namespace arise::detail
