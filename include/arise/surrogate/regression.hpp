#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/gp/gaussian_process.hpp>
#include <arise/surrogate/dataset.hpp>
#include <arise/surrogate/fitting.hpp>
#include <arise/surrogate/grid_kernel.hpp>

namespace arise::detail {

/// One utility over a profile space: its results, the process that is fitted to them, and the way
/// from that to values over a grid. `calls` are always the profiles of all the results so far.
template <Kernel K>
struct Regression {
  /// Each fit chooses among the kernels that it `starts` from.
  Regression(const Encoding& encoding, std::vector<K> starts)
      : selection{std::move(starts), encoding.blocks().size() > FitTuning::most_narrow_factors},
        process{selection.starts.front()},
        kernel{encoding, selection.starts.front()} {
    // A kernel of the wrong dimension throws now, before any simulator call.
    const Eigen::MatrixXd origin = filled_matrix(1, encoding.dimension());
    static_cast<void>(kernels::matrix(selection.starts.front(), origin, origin));
  }

  Dataset dataset;
  KernelSelection<K> selection;
  GaussianProcess<K> process;
  GridKernel<K> kernel;
  /// Those of the process, with their action numbers. Functions of the process share them.
  std::shared_ptr<const Sites> sites = std::make_shared<const Sites>();
  int fitted_at = 0;

  [[nodiscard]] const Encoding& encoding() const { return kernel.encoding(); }

  /// The model never treats a call as more exact than this variance.
  [[nodiscard]] double least_noise() const { return process.prior().amplitude() * noise_floor(1); }
  [[nodiscard]] double learnt_noise() const { return process.prior().noise(); }

  /// The number of the dataset's point for the last call, as `viewer` sees it.
  Index locate(const std::vector<Profile>& calls, Index viewer) {
    return dataset.locate(encoding().points({calls.back()}, viewer).row(0), std::ssize(calls) - 1);
  }

  /// Conditions the process on one result. Returns the change, if it is of one rank.
  std::optional<RankOneUpdate> condition(Observations::Site result,
                                         const std::vector<Profile>& calls) {
    const Dataset::Point& point = dataset.points[result.label];
    if (!process.prior().sharing) result.seed.reset();
    const Index before = process.data().size();
    std::optional<RankOneUpdate> update = process.add(point.at, result);
    const bool summarises = needs_summary(process.data(), exact_sites(process.prior()));
    if (summarises) process = {process.prior(), summary(process.prior(), process.data())};
    if (summarises || process.data().size() > before) index_sites(calls);
    return summarises ? std::nullopt : update;
  }

  /// Whether the data have grown by this factor since the last fit.
  [[nodiscard]] bool is_fit_due(int calls, double growth) const {
    return fitted_at < calls && calls >= growth * fitted_at;
  }

  /// The hyperparameters for the data so far. Values that never vary get `fallback_scale`.
  Prior<K> fit(const ModelOptions& options, double fallback_scale, const Random& random) {
    Prior<K> prior = process.prior();
    const bool is_first = fitted_at == 0;
    const Observations sample = fitting_sample(
        dataset, is_first || encoding().has_features() || prior.sharing, random.stream(0));
    if (options.standardise) prior.standardise(sample, fallback_scale);
    if (options.fitting == Fitting::fixed) return prior;
    return selection.fit(prior, sample, options, is_first, random);
  }

  /// Starts afresh from the dataset, so that the outcome depends on that and on `prior` alone.
  void rebuild(Prior<K> prior, const std::vector<Profile>& calls) {
    Observations data = regression_data(dataset, prior, exact_sites(prior));
    kernel.set_kernel(prior.kernel);
    process = {std::move(prior), std::move(data)};
    index_sites(calls);
  }

  /// offset + sign·μ
  [[nodiscard]] Eigen::ArrayXd means(const Grid& over, Index viewer, double sign = 1,
                                     double offset = 0) const {
    return kernel.sum(over, viewer, *sites, sign * process.weights(),
                      offset + sign * process.prior().shift);
  }

  [[nodiscard]] Eigen::ArrayXd variances(const Grid& over, Index viewer) const {
    Eigen::ArrayXd out(over.size());
    kernel.tiles(over, viewer, *sites,
                 [&](Index first, const Eigen::VectorXd& diagonal, const Eigen::MatrixXd& cross) {
                   std::copy_n(process.variance_given(diagonal, cross).data(), cross.rows(),
                               &out[first]);
                 });
    return out;
  }

 private:
  [[nodiscard]] Index exact_sites(const Prior<K>& prior) const {
    const auto is_named = [](const Block& block) { return block.kind == Block::Kind::category; };
    const bool is_table =
        !prior.sharing && encoding().space().size() <= SummaryTuning::whole_table &&
        std::all_of(encoding().blocks().begin(), encoding().blocks().end(), is_named);
    return is_table ? SummaryTuning::whole_table : SummaryTuning::exact_sites;
  }

  /// Brings the sites into step with the process.
  void index_sites(const std::vector<Profile>& calls) {
    const Observations& data = process.data();
    Sites latest{data.points()};
    for (Index j = 0; j < data.size(); ++j)
      latest.index(encoding(), calls[dataset.points[data.site(j).label].call]);
    sites = std::make_shared<const Sites>(std::move(latest));
  }
};

/// One player's values over the whole grid. Each is empty until it is asked for.
struct GridValues {
  Eigen::ArrayXd means{};
  Eigen::ArrayXd variances{};

  /// Keeps them in step with a change of one rank, or else forgets them and is false. `grid` may be
  /// null while they are empty.
  template <Kernel K>
  bool follow(const Regression<K>& regression, const std::optional<RankOneUpdate>& update,
              const Grid* grid, Index viewer, double sign = 1) {
    if (!update || variances.size() == 0) {
      *this = {};
      return false;
    }
    regression.kernel.sum(
        *grid, viewer, *regression.sites, update->weights, [&](Index first, const Run& change) {
          if (means.size() > 0)
            add_scaled(&means[first], sign * update->mean_step, change.data(), change.size());
          for_each_pack(
              change.size(), [to = &variances[first], from = change.data(),
                              step = update->variance_step]<class P>(Index k) ARISE_INLINE {
                const P each = P::load(from + k);
                (P::load(to + k) - P::filled(step) * (each * each)).max(P::filled(0)).store(to + k);
              });
        });
    return true;
  }
};

/// For a player whose utility has never varied: the scale of the others, from each one's range.
inline double fallback_scale(const std::vector<Interval>& ranges) {
  double spread = 0;
  double size = 0;
  for (const Interval& each : ranges) {
    spread = std::max(spread, each.width() / 4);
    size = std::max(size, each.width() >= 0 ? std::abs(each.upper) : 0);
  }
  if (spread > 0) return spread;
  return size > 0 ? size : 1;
}

}  // namespace arise::detail
