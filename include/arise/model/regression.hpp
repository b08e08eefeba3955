#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/gp/gaussian_process.hpp>
#include <arise/model/dataset.hpp>
#include <arise/model/exclusion.hpp>
#include <arise/model/expansion.hpp>
#include <arise/model/fitting.hpp>
#include <arise/model/grid_kernel.hpp>
#include <arise/space/tape.hpp>

namespace arise::detail {

/// What a posterior keeps for one utility: that of a player, a role, or a constant-sum game.
struct Regression {
  Regression(const Encoding& encoding, std::vector<AnyKernel> starts)
      : selection{std::move(starts), encoding.blocks().size() > FitTuning::most_narrow_factors},
        process{selection.starts.front()},
        kernel{encoding, selection.starts.front()} {
    // A kernel of the wrong dimension throws now, before any simulator call.
    const Eigen::MatrixXd origin = filled_matrix(1, encoding.dimension());
    static_cast<void>(selection.starts.front().matrix(origin, origin));
  }

  Dataset dataset;
  KernelSelection selection;
  GaussianProcess<AnyKernel> process;
  GridKernel kernel;
  /// Those of the process, with their action numbers.
  Sites sites;
  int fitted_at = 0;
  /// The greatest error of a prediction since then, in deviations.
  double surprise = 0;
  /// Set while results only go to the dataset, until there have been `fitted_at` calls.
  std::optional<Prior<AnyKernel>> awaited;

  [[nodiscard]] const Encoding& encoding() const { return kernel.encoding(); }

  /// The model never treats a call as more exact than this variance.
  [[nodiscard]] double least_noise() const { return process.prior().amplitude() * noise_floor(1); }
  [[nodiscard]] double learnt_noise() const { return noise_of(process.prior()); }
  static double noise_of(const Prior<AnyKernel>& prior) {
    return prior.noise_variance * prior.scale * prior.scale;
  }

  /// The last fit. A new regression that reads it awaits the calls that the fit had.
  void record(Tape& tape) {
    Prior<AnyKernel> prior = process.prior();
    std::vector<double> values;
    for (const Hyperparameter& each : prior.kernel.hyperparameters()) values.push_back(each.value);
    tape.new_row();
    tape(fitted_at, selection.chosen, values, prior.signal_variance, prior.noise_variance,
         prior.shift, prior.scale);
    if (tape.echo(prior.sharing.has_value())) {
      prior.sharing = prior.sharing.value_or(Sharing{});
      tape(prior.sharing->shift, prior.sharing->shape);
    }
    if (!tape.reads() || fitted_at == 0) return;
    prior.kernel = selection.starts.at(selection.chosen);
    prior.kernel.set_hyperparameters(values);
    awaited = std::move(prior);
  }
};

/// Brings the sites into step with the process, from site `first` on. `calls` are the profiles.
inline void index_sites(Regression& regression, const std::vector<Profile>& calls, Index first) {
  const Observations& data = regression.process.data();
  Sites& sites = regression.sites;
  sites.points = data.points();
  if (regression.encoding().view().by_role) return;
  sites.indices.resize(first * regression.encoding().space().players());
  for (Index j = first; j < data.size(); ++j) {
    const std::vector<Index>& indices =
        calls[regression.dataset.points[data.site(j).label].call].indices();
    sites.indices.insert(sites.indices.end(), indices.begin(), indices.end());
  }
}

/// Starts afresh from the dataset, so that the outcome depends on that and on `prior` alone.
inline void rebuild(Regression& regression, Prior<AnyKernel> prior, const ModelOptions& options,
                    const std::vector<Profile>& calls) {
  if (options.robust) regression.dataset.screen(Regression::noise_of(prior));
  Observations data =
      regression_data(regression.dataset, prior, summary_sites(regression.encoding().space()));
  regression.kernel.set_kernel(prior.kernel);
  regression.process = {std::move(prior), std::move(data)};
  index_sites(regression, calls, 0);
  regression.surprise = 0;
  regression.awaited.reset();
}

/// Conditions on one ordinary result. Returns the change, if it is of one rank.
inline std::optional<RankOneUpdate> condition(Regression& regression, Observations::Site result,
                                              const std::vector<Profile>& calls) {
  GaussianProcess<AnyKernel>& process = regression.process;
  const Dataset::Point& point = regression.dataset.points[result.label];
  result.loudness = point.loudness;
  if (!process.prior().sharing) result.seed.reset();
  const Index before = process.data().size();
  std::optional<RankOneUpdate> update = process.add(point.at, result);
  const bool summarises = needs_summary(process.data());
  if (summarises)
    process = {process.prior(), summary(process.prior(), process.data(),
                                        summary_sites(regression.encoding().space()))};
  if (summarises || process.data().size() > before)
    index_sites(regression, calls, summarises ? 0 : before);
  return summarises ? std::nullopt : update;
}

/// Where the utility is not the process's: at a penalty, or where the game has no profile. The
/// level of the latter is minus infinity.
inline Exclusion exclusion_of(const Regression& regression, const Eigen::MatrixXd& infeasible) {
  if (!regression.dataset.has_hopeless() && infeasible.rows() == 0) return {};
  const auto count = std::ssize(regression.dataset.points);
  Eigen::MatrixXd bad = stacked(infeasible, filled_matrix(count, infeasible.cols()));
  Eigen::MatrixXd good(count, bad.cols());
  std::vector<double> levels(infeasible.rows(), -infinity);
  Index good_rows = 0;
  for (const Dataset::Point& point : regression.dataset.points) {
    if (point.is_hopeless()) {
      bad.row(std::ssize(levels)) = point.at;
      levels.push_back(point.low.mean);
    } else if (point.count() > 0) {
      good.row(good_rows++) = point.at;
    }
  }
  bad.conservativeResize(std::ssize(levels), bad.cols());
  good.conservativeResize(good_rows, good.cols());
  return {regression.encoding(), std::move(bad), std::move(levels), std::move(good)};
}

/// The points simulated once whose result the model puts down to unlikely noise.
inline std::vector<Index> outliers(const Regression& regression) {
  constexpr double unlikely = 4;
  const GaussianProcess<AnyKernel>& process = regression.process;
  std::vector<Index> found = regression.dataset.unconfirmed();
  for (Index j = process.data().summary_noise().rows(); j < process.data().size(); ++j) {
    const Observations::Site& site = process.data().site(j);
    const double noise = process.prior().own_noise(site) + noise_floor(1);
    if (std::abs(process.weights()[j]) * std::sqrt(noise / process.prior().amplitude()) >
            unlikely &&
        regression.dataset.points[site.label].count() == 1)
      found.push_back(site.label);
  }
  return found;
}

}  // namespace arise::detail
