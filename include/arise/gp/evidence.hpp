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

/// C = k(X, X) + diag(noise) = L Lᵀ, in the units of the kernel.
struct Factorisation {
  /// L is at the top left. Any rows and columns past it are room to grow.
  Eigen::MatrixXd lower;
  std::vector<double> noise;
};

/// `gram` holds the lower triangle of k(X, X).
template <Kernel K>
std::optional<Factorisation> factorise(Eigen::MatrixXd gram, const Prior<K>& prior,
                                       const Observations& data) {
  Factorisation out{std::move(gram), std::vector<double>(data.size())};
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

/// `gram` is of the kernel at the data's points.
template <Kernel K>
Evidence evidence(const Prior<K>& prior, const Observations& data, Gram& gram) {
  const auto count = static_cast<Index>(prior.hyperparameters().size());
  Evidence out{0, filled_vector(count)};
  if (data.size() == 0) return out;
  std::optional<Factorisation> factor = factorise(gram.evaluate(prior.kernel), prior, data);
  if (!factor) return {-infinity, out.gradient};

  const Eigen::VectorXd targets = residuals(data, prior.shift) / std::sqrt(prior.amplitude());
  const Eigen::VectorXd alpha = solve_factored(factor->lower, targets);
  const double misfit = targets.dot(alpha);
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
  out.gradient[0] = (misfit - sites) / 2;
  const std::vector<double> of_kernel = gram.gradient(weights);
  std::copy(of_kernel.begin(), of_kernel.end(), &out.gradient[1]);

  for (Index j = 0; j < data.size(); ++j) {
    const Observations::Site& site = data.site(j);
    const double noise = prior.relative_noise(site);
    const double pull =
        noise < factor->noise[j] ? 0 : weights[Pairs::place(j, j, data.size())] * noise;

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

}  // namespace detail

/// log N(ȳ; 0, σ_f² C), plus the density of the scatter within repeats, which is the direct
/// evidence about the noise. It is minus infinity where the kernel is not positive definite.
template <Kernel K>
Evidence evidence(const Prior<K>& prior, const Observations& data) {
  detail::Gram gram{prior.kernel, data.points()};
  return detail::evidence(prior, data, gram);
}

}  // namespace arise
