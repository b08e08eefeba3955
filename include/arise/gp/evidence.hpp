#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include <Eigen/Core>

#include <arise/core/linear_algebra.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>
#include <arise/gp/prior.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// The log marginal likelihood of the standardised data, and its gradient in the order of
/// `Prior::hyperparameters`.
struct Evidence {
  double log_likelihood = -infinity;
  Eigen::VectorXd gradient{};
};

namespace detail {

/// C = k(X, X) + diag(noise) = L Lᵀ, in the units of the kernel.
struct Factorisation {
  Eigen::MatrixXd lower;
  Eigen::VectorXd noise;
};

template <Kernel K>
std::optional<Factorisation> factorise(const Prior<K>& prior, const Observations& data) {
  if (data.size() == 0) return Factorisation{};
  Factorisation out{kernels::matrix(prior.kernel, data.points(), data.points()),
                    Eigen::VectorXd(data.size())};
  for (Index j = 0; j < data.size(); ++j) {
    out.noise[j] = std::max(prior.relative_noise(data.site(j)), noise_floor(out.lower(j, j)));
    out.lower(j, j) += out.noise[j];
  }
  if (!cholesky(out.lower)) return std::nullopt;
  return out;
}

inline Eigen::VectorXd residuals(const Observations& data, double shift) {
  Eigen::VectorXd out(data.size());
  for (Index j = 0; j < data.size(); ++j) out[j] = data.site(j).sample.mean - shift;
  return out;
}

}  // namespace detail

/// log N(ȳ; 0, σ_f² C), plus the density of the scatter within repeats, which is the direct
/// evidence about the noise. It is minus infinity where the kernel is not positive definite.
template <Kernel K>
Evidence evidence(const Prior<K>& prior, const Observations& data) {
  const auto count = static_cast<Index>(prior.hyperparameters().size());
  const std::optional<detail::Factorisation> factor = detail::factorise(prior, data);
  if (!factor) return {-infinity, Eigen::VectorXd::Zero(count)};
  Evidence out{0, Eigen::VectorXd::Zero(count)};
  if (data.size() == 0) return out;

  const Eigen::VectorXd targets =
      detail::residuals(data, prior.shift) / std::sqrt(prior.amplitude());
  const Eigen::VectorXd alpha = detail::solve_factored(factor->lower, targets);
  const double misfit = targets.dot(alpha);
  const auto sites = static_cast<double>(data.size());
  out.log_likelihood =
      -(misfit + sites * std::log(2 * std::numbers::pi * prior.signal_variance)) / 2;

  // ∂/∂θ = Σ_ij W_ij ∂C_ij/∂θ with W = (α αᵀ - C⁻¹) / 2.
  Eigen::MatrixXd weights = detail::invert_factored(factor->lower);
  for (Index j = 0; j < data.size(); ++j)
    weights.col(j) = 0.5 * (alpha[j] * alpha - weights.col(j));
  out.gradient[0] = (misfit - sites) / 2;
  out.gradient.segment(1, count - 2) = kernels::gradient(prior.kernel, data.points(), weights);

  for (Index j = 0; j < data.size(); ++j) {
    const Observations::Site& site = data.site(j);
    const double noise = prior.relative_noise(site);
    const double pull = noise < factor->noise[j] ? 0 : weights(j, j) * noise;
    out.log_likelihood -= std::log(factor->lower(j, j));
    out.gradient[0] -= pull;
    if (site.variance) continue;
    const double repeats = site.sample.count - 1;
    const double scatter = site.sample.scatter / (prior.scale * prior.scale) / prior.noise_variance;
    out.log_likelihood -= (scatter + std::log(site.sample.count) +
                           repeats * std::log(2 * std::numbers::pi * prior.noise_variance)) /
                          2;
    out.gradient[count - 1] += pull + (scatter - repeats) / 2;
  }
  return out;
}

}  // namespace arise
