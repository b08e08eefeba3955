#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>
#include <arise/gp/prior.hpp>
#include <arise/kernels/gram.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// The log marginal likelihood of the standardised data, and its gradient in the order of
/// `Prior::hyperparameters`.
struct Evidence {
  double log_likelihood = -infinity;
  Eigen::VectorXd gradient{};
};

namespace detail {

/// C = k(X, X) + noise = L Lᵀ, in the units of the kernel.
struct Factorisation {
  /// L is at the top left. Any rows and columns past it are room to grow.
  Eigen::MatrixXd lower;
  /// Each site's own.
  std::vector<double> noise;
};

/// Turns the lower triangle of k(X, X) into that of C. Returns each site's own noise.
template <Kernel K>
std::vector<double> add_noise(Eigen::MatrixXd& gram, const Prior<K>& prior,
                              const Observations& data) {
  std::vector<double> own(data.size());
  const Eigen::MatrixXd& summary = data.summary_noise();
  for (Index j = 0; j < data.size(); ++j) {
    const Observations::Site& site = data.site(j);
    own[j] = std::max(prior.own_noise(site), noise_floor(gram(j, j)));
    for (Index i = j; site.seed && i < data.size(); ++i)
      gram(i, j) += prior.shared_noise(data.site(i), site, gram(i, j));
    for (Index i = j + 1; i < summary.rows(); ++i) gram(i, j) += summary(i, j) / prior.amplitude();
    gram(j, j) += own[j];
  }
  return own;
}

/// `gram` holds the lower triangle of k(X, X).
template <Kernel K>
std::optional<Factorisation> factorise(Eigen::MatrixXd gram, const Prior<K>& prior,
                                       const Observations& data) {
  std::vector<double> noise = add_noise(gram, prior, data);
  if (!cholesky(gram)) return std::nullopt;
  return Factorisation{std::move(gram), std::move(noise)};
}

inline Eigen::VectorXd residuals(const Observations& data, double shift) {
  Eigen::VectorXd out(data.size());
  for (Index j = 0; j < data.size(); ++j) out[j] = data.site(j).sample.mean - shift;
  return out;
}

/// Σ weights·noise over the pairs of sites, by the kind of noise.
struct NoiseSlopes {
  double all = 0;
  double learnt = 0;
  double on_seeds = 0;
  double shift = 0;
  double shape = 0;
};

/// Noise that varies as the signal does moves with the kernel too, which changes `weights`.
template <Kernel K>
NoiseSlopes noise_slopes(const Prior<K>& prior, const Observations& data,
                         const Eigen::MatrixXd& gram, const std::vector<double>& own_noise,
                         Eigen::VectorXd& weights) {
  NoiseSlopes sums;
  for (Index j = 0; j < data.size(); ++j) {
    const Observations::Site& site = data.site(j);
    const bool shares = prior.sharing && site.seed;
    for (Index i = j; i < (shares ? data.size() : j + 1); ++i) {
      if (data.site(i).seed != site.seed) continue;
      double& weight = weights[Pairs::place(i, j, data.size())];
      const bool is_own = i == j && prior.own_noise(site) >= own_noise[j];
      const double slope = weight * ((is_own ? own_noise[j] : 0) +
                                     prior.shared_noise(data.site(i), site, gram(i, j)));
      sums.all += slope;
      sums.learnt += slope * ((site.variance ? 0 : 0.5) + (data.site(i).variance ? 0 : 0.5));
      if (!shares) continue;
      const double shift = prior.shared_noise(data.site(i), site, 0);
      const double shape = prior.shared_noise(data.site(i), site, 1) - shift;
      sums.on_seeds += slope;
      sums.shift += weight * shift;
      sums.shape += weight * shape * gram(i, j);
      weight *= 1 + shape;
    }
  }
  return sums;
}

/// `gram` is of the kernel at the data's points.
template <Kernel K>
Evidence evidence(const Prior<K>& prior, const Observations& data, Gram& gram) {
  const auto count = static_cast<Index>(prior.hyperparameters().size());
  Evidence out{0, filled_vector(count)};
  if (data.size() == 0) return out;
  const Eigen::MatrixXd& values = gram.evaluate(prior.kernel);
  std::optional<Factorisation> factor = factorise(values, prior, data);
  if (!factor) return {-infinity, out.gradient};

  const Eigen::VectorXd targets = residuals(data, prior.shift) / std::sqrt(prior.amplitude());
  const Eigen::VectorXd alpha = solve_factored(factor->lower, targets);
  const double misfit = dot(targets, alpha);
  const auto sites = static_cast<double>(data.size());
  out.log_likelihood =
      -(misfit + sites * std::log(2 * std::numbers::pi * prior.signal_variance)) / 2;
  for (Index j = 0; j < data.size(); ++j) out.log_likelihood -= std::log(factor->lower(j, j));

  // ∂/∂θ = Σ_ij W_ij ∂C_ij/∂θ with W = (α αᵀ - C⁻¹) / 2.
  Eigen::MatrixXd& inverse = factor->lower;
  invert_factored(inverse);
  Eigen::VectorXd weights = filled_vector(data.size() * (data.size() + 1) / 2);
  for (Index j = 0; j < data.size(); ++j) {
    double* const column = &weights[Pairs::place(j, j, data.size())];
    add_scaled(column, alpha[j], &alpha[j], data.size() - j);
    add_scaled(column, -1, &inverse(j, j), data.size() - j);
    *column /= 2;  // the pairs below the diagonal count twice
  }
  const NoiseSlopes slopes = noise_slopes(prior, data, values, factor->noise, weights);
  const std::vector<double> of_kernel = gram.gradient(weights);
  out.gradient[0] = (misfit - sites) / 2 - slopes.all;
  std::copy(of_kernel.begin(), of_kernel.end(), &out.gradient[1]);
  double& of_noise = out.gradient[1 + std::ssize(of_kernel)] = slopes.learnt;
  if (prior.sharing) {
    out.gradient[count - 2] = slopes.shift - prior.sharing->shift * slopes.on_seeds;
    out.gradient[count - 1] = slopes.shape - prior.sharing->shape * slopes.on_seeds;
  }

  for (Index j = 0; j < data.size(); ++j) {
    const Observations::Site& site = data.site(j);
    if (site.variance) continue;
    const double repeats = site.sample.count - 1;
    const double noise = prior.noise_variance;
    const double scatter = site.sample.scatter / (prior.scale * prior.scale) / noise;
    out.log_likelihood -=
        (scatter + std::log(site.sample.count) + repeats * std::log(2 * std::numbers::pi * noise)) /
        2;
    of_noise += (scatter - repeats) / 2;
  }
  return out;
}

}  // namespace detail

/// log N(ȳ; 0, σ_f² C), plus the density of the scatter within repeats, which is the direct
/// evidence about the noise. It is minus infinity where the kernel is not positive definite.
template <Kernel K>
Evidence evidence(const Prior<K>& prior, const Observations& data) {
  detail::Gram gram{prior.kernel, data.points()};
  return detail::evidence(prior, data, gram);
}

}  // namespace arise
