#pragma once

#include <optional>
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

/// The kernels that a fit starts from when the user gives none. A fit finds jumps only from a start
/// that expects some, whether at single actions or where one player outbids another.
inline std::vector<AnyKernel> default_starts(const Encoding& encoding) {
  constexpr double no_order = -16;
  const auto start = [&](Smoothness smoothness, double log_rough, double log_order) -> AnyKernel {
    std::vector<PlayerProduct::Factor> factors =
        default_kernel(encoding.blocks(), smoothness, log_rough).factors();
    if (encoding.ordered())
      factors.push_back({CategoryKernel{{log_order, no_order, 6, -40, 8}}, 1});
    return PlayerProduct{std::move(factors)};
  };
  std::vector<AnyKernel> starts{start(Smoothness::kinked, -1, no_order),
                                start(Smoothness::smooth, usual_log_rough, no_order),
                                start(Smoothness::quadratic, -5, no_order)};
  if (encoding.ordered()) {
    starts.push_back(start(Smoothness::kinked, usual_log_rough, -1.5));
    starts.push_back(start(Smoothness::quadratic, usual_log_rough, 0));
  }
  return starts;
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

/// The best fit from `current` and from the starts to be `tried`, with its start if it is theirs.
inline std::pair<Prior<AnyKernel>, std::optional<Index>> best_fit(const Prior<AnyKernel>& current,
                                 const std::vector<AnyKernel>& starts, const std::vector<Index>& tried, const Observations& data,
                                 const ModelOptions& options, double tolerance, Random random) {
  FitOptions settings{.priors = options.fitting == Fitting::with_priors, .tolerance = tolerance};
  Fitted<AnyKernel> best = fit(current, data, settings);
  settings.restarts = options.restarts;
  std::optional<Index> winner;
  for (const Index start : tried) {
    Fitted<AnyKernel> other =
        fit(Prior<AnyKernel>{.kernel = starts[start], .shift = current.shift, .scale = current.scale},
            data, settings, Random{random()});
    if (other.score <= best.score) continue;
    best = std::move(other);
    winner = start;
  }
  return {best.prior, winner};
}

}  // namespace arise::detail
