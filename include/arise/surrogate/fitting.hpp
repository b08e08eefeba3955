#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/ranking.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/fit.hpp>
#include <arise/gp/gaussian_process.hpp>
#include <arise/gp/summary.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/surrogate/dataset.hpp>
#include <arise/surrogate/encoding.hpp>
#include <arise/surrogate/model_options.hpp>

// From a dataset to hyperparameters, and from both to a regression's data.
namespace arise::detail {

struct FitTuning {
  /// A fit costs t³ a step, so it uses at most this many sites, of which the latest keep their
  /// seeds.
  static constexpr Index most_sites = 200;
  static constexpr Index most_on_seeds = 120;
  /// Past these many sites, the best start seldom changes, so each fit tries just one.
  static constexpr Index few_sites = 50;
  /// The starts then differ by many nats, so each is followed only to this, and the best further.
  static constexpr double rough_tolerance = 1;
  /// A kernel of more factors than this has many hyperparameters, each of which matters little. It
  /// is fitted less finely, and from other starts less often.
  static constexpr std::size_t most_narrow_factors = 4;
  static constexpr Index few_wide_sites = 30;
  static constexpr Index wide_patience = 3;
  static constexpr double wide_tolerance = 0.3;
  static constexpr Index hyperparameters_a_site = 3;
  /// Seeds are taken to share noise if that explains the data better by this many nats.
  static constexpr double sharing_evidence = 2;
  /// Seeds make a fit dearer, so they are given up if they have shared nothing by this many
  /// results.
  static constexpr Index sharing_trial = 80;
};

/// The kernels that a fit starts from when the user gives none. A fit finds jumps only from a start
/// that expects some, whether at single actions or where one player outbids another.
template <std::constructible_from<PlayerProduct> K>
std::vector<K> default_starts(const Encoding& encoding) {
  constexpr double no_order = -16;
  const auto start = [&](Smoothness smoothness, double log_rough, double log_order) -> K {
    std::vector<PlayerProduct::Factor> factors =
        default_kernel(encoding.blocks(), smoothness, log_rough).factors();
    if (encoding.view().ordered)
      factors.push_back({CategoryKernel{{log_order, no_order, 6, -40, 8}}, 1});
    return PlayerProduct{std::move(factors)};
  };
  std::vector<K> starts{start(Smoothness::kinked, -1, no_order),
                        start(Smoothness::smooth, usual_log_rough, no_order),
                        start(Smoothness::quadratic, -5, no_order)};
  if (encoding.view().ordered) {
    starts.push_back(start(Smoothness::kinked, usual_log_rough, -1.5));
    starts.push_back(start(Smoothness::quadratic, usual_log_rough, 0));
  }
  return starts;
}

inline void observe(Observations& data, const Dataset& dataset, Observations::Site result,
                    bool on_seed) {
  if (!dataset.is_ordinary(result)) return;
  if (!on_seed) result.seed.reset();
  data.add(dataset.points[result.label].at, result);
}

/// All the ordinary results, summarised as they come if there are many.
template <Kernel K>
Observations regression_data(const Dataset& dataset, const Prior<K>& prior, Index exact_sites) {
  std::vector<Index> order(dataset.results.size());
  std::iota(order.begin(), order.end(), 0);
  // Repeats must meet before a summary to collapse, and so must the calls of one seed to pair.
  sort_stably(order, [&](Index a, Index b) {
    return !prior.sharing && dataset.results[a].label < dataset.results[b].label;
  });
  Observations data;
  for (const Index k : order) {
    if (needs_summary(data, exact_sites, SummaryTuning::exact_sites)) data = summary(prior, data);
    observe(data, dataset, dataset.results[k], prior.sharing.has_value());
  }
  return needs_summary(data, exact_sites) ? summary(prior, data) : data;
}

/// How many of the latest results a fit takes with their seeds: none if they share no seed.
inline Index results_on_seeds(const Dataset& dataset, bool may_share) {
  if (!may_share && std::ssize(dataset.results) > FitTuning::sharing_trial) return 0;
  const Index count = std::min(std::ssize(dataset.results), FitTuning::most_on_seeds);
  std::set<Seed> seen;
  for (auto each = dataset.results.end() - count; each != dataset.results.end(); ++each) {
    if (each->seed && each->variance != 0.0 && !seen.insert(*each->seed).second) return count;
  }
  return 0;
}

/// The data for a fit: the latest results with their seeds, and the others at the points that
/// have the most. Only repeats tell noise from a rough utility.
inline Observations fitting_sample(const Dataset& dataset, bool may_share, Random random) {
  const Index on_seeds = results_on_seeds(dataset, may_share);
  const Index earlier = std::ssize(dataset.results) - on_seeds;
  Index count = 0;
  for (Index k = 0; k < earlier; ++k) count = std::max(count, dataset.results[k].label + 1);
  const Index room = FitTuning::most_sites - on_seeds;
  std::vector<bool> is_kept(dataset.points.size(), count <= room);
  if (count > room) {
    std::vector<Index> order = random.permutation(count);
    sort_stably(
        order, [&](Index a, Index b) { return dataset.points[a].count > dataset.points[b].count; });
    for (Index k = 0; k < room; ++k) is_kept[order[k]] = true;
  }
  Observations sample;
  for (Index k = 0; k < std::ssize(dataset.results); ++k) {
    if (k >= earlier || is_kept[dataset.results[k].label])
      observe(sample, dataset, dataset.results[k], k >= earlier);
  }
  return sample;
}

/// One utility's kernels, and which of them it has now.
template <Kernel K>
struct KernelSelection {
  std::vector<K> starts;
  bool is_wide = false;
  Index chosen = 0;

  /// The best fit from `current` and from some of the starts. A first fit's `current` is the first
  /// start.
  Prior<K> fit(Prior<K> current, const Observations& data, const ModelOptions& options,
               bool is_first, Random random) {
    const bool has_seeds = data.size() > 0 && data.site(data.size() - 1).seed;
    current.sharing = has_seeds ? std::optional{current.sharing.value_or(Sharing{})} : std::nullopt;
    FitOptions fine{.priors = options.fitting == Fitting::with_priors};
    if (is_wide) fine.tolerance = FitTuning::wide_tolerance;
    FitOptions rough = fine;
    if (data.size() > FitTuning::few_sites) rough.tolerance = FitTuning::rough_tolerance;

    Fitted<K> best = arise::fit(current, data, is_first ? rough : fine);
    bool is_from_start = is_first;
    rough.restarts = options.restarts;
    for (const Index k : starts_to_try(current, data.size(), is_first, random)) {
      if (is_first && k == 0 && options.restarts == 0) continue;
      Prior<K> start{.kernel = starts[k], .shift = current.shift, .scale = current.scale};
      if (has_seeds) start.sharing = Sharing{};
      Fitted<K> other = arise::fit(std::move(start), data, rough, Random{random()});
      if (other.score <= best.score) continue;
      best = std::move(other);
      chosen = k;
      is_from_start = true;
    }
    if (is_from_start && rough.tolerance > fine.tolerance)
      best = arise::fit(std::move(best.prior), data, fine);
    return has_seeds ? shared_only_if_shown(best, data, fine) : best.prior;
  }

 private:
  /// All of them at first and while the sites are few, and then at most one.
  std::vector<Index> starts_to_try(const Prior<K>& current, Index sites, bool is_first,
                                   Random& random) const {
    const Index pick = random.below(std::ssize(starts) * (is_wide ? FitTuning::wide_patience : 1));
    // With far more hyperparameters than sites, the evidence cannot tell the starts apart.
    const bool can_tell =
        std::ssize(current.hyperparameters()) <=
        FitTuning::hyperparameters_a_site * std::max(sites, FitTuning::few_wide_sites);
    const bool is_early =
        is_first || sites <= (is_wide ? FitTuning::few_wide_sites : FitTuning::few_sites);
    std::vector<Index> tried;
    for (Index k = 0; k < std::ssize(starts); ++k) {
      if ((can_tell && is_early) || k == pick) tried.push_back(k);
    }
    return tried;
  }

  static Prior<K> shared_only_if_shown(const Fitted<K>& shared, const Observations& data,
                                       const FitOptions& options) {
    Prior<K> start = shared.prior;
    start.sharing.reset();
    const Fitted<K> unshared = arise::fit(std::move(start), data, options);
    return shared.score > unshared.score + FitTuning::sharing_evidence ? shared.prior
                                                                       : unshared.prior;
  }
};

}  // namespace arise::detail
