#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/gp/fit.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/gp/observations.hpp>
#include <arise/gp/prior.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/default_kernel.hpp>

namespace arise::detail {

/// The kernels that a fit starts from when the user gives none.
inline std::vector<AnyKernel> default_starts(const Encoding& encoding) {
  const PlayerProduct matern = default_kernel<shapes::Matern52>(encoding.space());
  const PlayerProduct smooth = default_kernel<shapes::SquaredExponential>(encoding.space());
  if (!encoding.ordered()) return {matern, smooth};
  const auto with_order = [](const PlayerProduct& plain, double log_weight) {
    std::vector<PlayerProduct::Factor> factors = plain.factors();
    factors.push_back({CategoryKernel{{log_weight, -8, 5, -40, 8}}, 1});
    return PlayerProduct{std::move(factors)};
  };
  return {with_order(matern, -8), with_order(smooth, -8), with_order(matern, 0)};
}

/// A fit costs t³ a step, so it uses at most this many sites.
inline constexpr Index most_fitted_sites = 200;

/// The sites that the current model explains worst come first, so that no jump is left out; then
/// the most repeated, which tell the noise; then a random sample.
inline Observations fitting_sample(const Observations& data, const Eigen::VectorXd& misfit,
                                   Random random) {
  if (data.size() <= most_fitted_sites) return data;
  Eigen::ArrayXd rank(data.size());
  Eigen::ArrayXd repeats(data.size());
  for (Index j = 0; j < data.size(); ++j) {
    rank[j] = random.uniform();
    repeats[j] = data.site(j).sample.count + rank[j];
  }
  for (const Index j : least(-repeats, most_fitted_sites / 5)) rank[j] = -1;
  for (const Index j : least(-misfit.array(), most_fitted_sites / 40)) rank[j] = -2;
  std::vector<Index> kept = least(rank, most_fitted_sites);
  std::sort(kept.begin(), kept.end());
  return data.subset(kept);
}

/// The best fit from `current` and from each of `starts`.
inline Prior<AnyKernel> best_fit(const Prior<AnyKernel>& current,
                                 const std::vector<AnyKernel>& starts, const Observations& data,
                                 const ModelOptions& options, Random random) {
  FitOptions settings{.priors = options.fitting == Fitting::with_priors};
  Fitted<AnyKernel> best = fit(current, data, settings);
  settings.restarts = options.restarts;
  for (const AnyKernel& kernel : starts) {
    Fitted<AnyKernel> other =
        fit(Prior<AnyKernel>{.kernel = kernel, .shift = current.shift, .scale = current.scale},
            data, settings, Random{random()});
    if (other.score > best.score) best = std::move(other);
  }
  return best.prior;
}

}  // namespace arise::detail
