#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/linear_algebra.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/gp/expansion.hpp>
#include <arise/gp/gaussian_process.hpp>
#include <arise/gp/grid_kernel.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/gp/model_selection.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

/// A Gaussian process for one utility, addressed by profiles and grids.
class UtilityModel {
 public:
  UtilityModel(const Encoding& encoding, std::vector<AnyKernel> starts)
      : starts_{std::move(starts)}, gp_{starts_.front()}, kernel_{encoding, starts_.front()} {
    // A kernel of the wrong dimension throws now, before any simulator call.
    const Eigen::MatrixXd origin = Eigen::MatrixXd::Zero(1, encoding.dimension());
    static_cast<void>(starts_.front().matrix(origin, origin));
  }

  [[nodiscard]] const GaussianProcess<AnyKernel>& process() const { return gp_; }
  [[nodiscard]] const Encoding& encoding() const { return kernel_.encoding(); }
  [[nodiscard]] const Sites& sites() const { return sites_; }
  [[nodiscard]] bool on_fast_path() const { return kernel_.is_product(); }

  std::optional<RankOneUpdate> add(const Profile& x, double value, std::optional<double> variance) {
    std::optional<RankOneUpdate> update = gp_.add(encoding().points({x}).row(0), value, variance);
    if (gp_.data().size() > sites_.size()) sites_.append(encoding(), {x});
    return update;
  }

  /// Data that never vary are given `fallback_scale`.
  void fit(const ModelOptions& options, double fallback_scale, bool surprised, Random random) {
    Prior<AnyKernel> prior = gp_.prior();
    if (options.standardise) prior.standardise(gp_.data(), fallback_scale);
    if (options.fitting != Fitting::fixed) {
      const Observations sample = fitting_sample(gp_.data(), misfit(), random.stream(0));
      // With many sites, fits are dear, and the best start seldom changes without a surprise.
      const bool all = surprised || sample.size() <= 50;
      const std::vector<AnyKernel> starts =
          all ? starts_ : std::vector{starts_[random.below(std::ssize(starts_))]};
      prior = best_fit(prior, starts, sample, options, random.stream(1));
      kernel_ = GridKernel{encoding(), prior.kernel};
    }
    gp_.set_prior(std::move(prior));
  }

  /// Σ_j weights_j k(·, site_j) over the observed sites.
  [[nodiscard]] Eigen::ArrayXd sum(const Grid& grid, const Eigen::VectorXd& weights) const {
    return kernel_.sum(grid, sites_, weights);
  }

  [[nodiscard]] Eigen::ArrayXd evaluate(const Expansion& function, const Grid& grid) const {
    return kernel_.sum(grid, function.sites, function.weights) + function.offset;
  }

  [[nodiscard]] Eigen::ArrayXd mean(const Grid& grid) const {
    return sum(grid, gp_.weights()) + gp_.prior().shift;
  }

  [[nodiscard]] Eigen::ArrayXd variance(const Grid& grid) const {
    Eigen::ArrayXd out(grid.size());
    kernel_.tiles(grid, sites_,
                  [&](Index first, const Eigen::MatrixXd& points, Eigen::MatrixXd cross) {
                    out.segment(first, points.rows()) =
                        gp_.variance_given(gp_.prior().kernel.diagonal(points), std::move(cross));
                  });
    return out;
  }

  [[nodiscard]] Expansion mean_function() const {
    return {.sites = sites_, .weights = gp_.weights(), .offset = gp_.prior().shift};
  }

  /// Cov(u(·), Σ_k w_k u(profiles_k)) for each column w of `weights`.
  [[nodiscard]] std::vector<Expansion> covariance_functions(const std::vector<Profile>& profiles,
                                                            const Eigen::MatrixXd& weights) const {
    Sites sites = sites_;
    sites.append(encoding(), profiles);
    const Eigen::MatrixXd cross = gp_.against_sites(sites.points.bottomRows(weights.rows()));
    std::vector<Expansion> functions;
    Eigen::VectorXd against(cross.cols());
    for (Index k = 0; k < weights.cols(); ++k) {
      for (Index j = 0; j < cross.cols(); ++j) against[j] = -cross.col(j).dot(weights.col(k));
      functions.push_back(
          {.sites = sites,
           .weights = gp_.prior().amplitude() * joined(gp_.solve(against), weights.col(k))});
    }
    return functions;
  }

  /// μ(·) + Cov(u(·), u(Z)) L⁻ᵀ e, where L Lᵀ = Cov(u(Z)) and e is standard normal: an exact draw
  /// at the anchors Z, and elsewhere the mean given that draw.
  [[nodiscard]] std::vector<Expansion> draws(const std::vector<Profile>& anchors, Index count,
                                             Random& random) const {
    Eigen::MatrixXd root = gp_.covariance(encoding().points(anchors));
    root.diagonal().array() +=
        1e-6 * root.diagonal().maxCoeff() + noise_floor(1) * gp_.prior().amplitude();
    Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(root.rows(), count);
    if (cholesky(root)) {  // else nothing is left to draw but rounding
      for (Index k = 0; k < count; ++k)
        weights.col(k) = solve_upper(root, random.normals(root.rows()));
    }
    std::vector<Expansion> functions = covariance_functions(anchors, weights);
    for (Expansion& function : functions) {
      function.weights.head(sites_.size()) += gp_.weights();
      function.offset = gp_.prior().shift;
    }
    return functions;
  }

 private:
  /// Each site's residual in deviations of its noise, up to a common factor.
  [[nodiscard]] Eigen::VectorXd misfit() const {
    Eigen::VectorXd out = gp_.weights().cwiseAbs();
    for (Index j = 0; j < out.size(); ++j) {
      out[j] *= std::sqrt(gp_.prior().relative_noise(gp_.data().site(j)) + noise_floor(1));
    }
    return out;
  }

  std::vector<AnyKernel> starts_;
  GaussianProcess<AnyKernel> gp_;
  GridKernel kernel_;
  Sites sites_;
};

}  // namespace arise::detail
