#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include <arise/model/exclusion.hpp>
#include <arise/surrogate/regression.hpp>

// Keeps penalties and wild values out of the smooth model.
namespace arise::detail {

struct ScreeningTuning {
  /// Values are wild if a gap of this many times the range of the ordinary ones parts the two.
  static constexpr double wide_gap = 100;
  /// Ordinary values must come from this many of the first points, which are far apart: a search
  /// that closes in on a peak makes a tight cluster too.
  static constexpr Index fewest_ordinary = 3;
  static constexpr Index early_points = 20;
  /// A gap under this share of all the values' range is no penalty's.
  static constexpr double least_gap = 1e-3;
  /// Up to this many wild points may be mere mistakes, and are worth repeating.
  static constexpr Index few_wild = 2;
  /// A residual of this many standard deviations of the noise may be a spike that the model missed.
  static constexpr double unlikely = 4;
};

/// How many of the values, greatest first, lie above the first wide gap after the `top` ones.
inline std::size_t above_penalties(const std::vector<std::pair<double, Index>>& sorted,
                                   std::size_t top) {
  std::set<Index> early;
  for (std::size_t k = top + 1; k < sorted.size(); ++k) {
    if (sorted[k - 1].second < ScreeningTuning::early_points) early.insert(sorted[k - 1].second);
    const double range = sorted[top].first - sorted[k - 1].first;
    const double gap = sorted[k - 1].first - sorted[k].first;
    if (top > 0 && sorted[top - 1].first - sorted[top].first <= ScreeningTuning::wide_gap * range)
      break;
    const double all = sorted[top].first - sorted.back().first;
    // Values that differ only by rounding have no range.
    if (std::ssize(early) >= ScreeningTuning::fewest_ordinary &&
        range > 1e-12 * std::abs(sorted[top].first) &&
        gap > std::max(ScreeningTuning::wide_gap * range, ScreeningTuning::least_gap * all))
      return k;
  }
  return sorted.size();
}

/// How many lie above a wide gap, each alone at its point. One that comes twice is a true spike.
inline std::size_t unconfirmed_peaks(const Dataset& dataset,
                                     const std::vector<std::pair<double, Index>>& sorted) {
  std::set<Index> seen;
  const bool is_exact = !dataset.results.empty() && dataset.results[0].variance == 0.0;
  for (std::size_t k = 1; !is_exact && k + 2 * ScreeningTuning::fewest_ordinary <= sorted.size();
       ++k) {
    const auto most = std::max<std::size_t>(ScreeningTuning::few_wild, sorted.size() / 20);
    if (k > most || !seen.insert(sorted[k - 1].second).second) break;
    const double range = sorted[k].first - sorted.back().first;
    if (range > 0 && sorted[k - 1].first - sorted[k].first > ScreeningTuning::wide_gap * range)
      return k;
  }
  return 0;
}

/// Sets apart the wild values.
inline void screen(Dataset& dataset) {
  std::vector<std::pair<double, Index>> sorted;
  for (const Observations::Site& each : dataset.results)
    sorted.emplace_back(each.sample.mean, each.label);
  std::sort(sorted.rbegin(), sorted.rend());
  dataset.fences = {};
  // A wild high value would widen the range that a gap is measured by.
  std::size_t kept = sorted.size();
  for (std::size_t top = 0; top <= ScreeningTuning::few_wild && kept == sorted.size(); ++top)
    kept = above_penalties(sorted, top);
  if (kept < sorted.size()) {
    dataset.fences.lower = (sorted[kept - 1].first + sorted[kept].first) / 2;
    sorted.resize(kept);
  }
  if (const std::size_t wild = unconfirmed_peaks(dataset, sorted); wild > 0)
    dataset.fences.upper = (sorted[wild - 1].first + sorted[wild].first) / 2;
  dataset.recount();
}

/// The points whose one result is wild, and may be a mistake.
inline std::vector<Index> unconfirmed(const Dataset& dataset) {
  const auto penalised =
      std::count_if(dataset.points.begin(), dataset.points.end(),
                    [](const Dataset::Point& each) { return each.is_penalised(); });
  std::vector<Index> found;
  for (Index p = 0; p < std::ssize(dataset.points); ++p) {
    const Dataset::Point& point = dataset.points[p];
    if (point.count == 1 &&
        (point.high > 0 || (point.low.count > 0 && penalised <= ScreeningTuning::few_wild)))
      found.push_back(p);
  }
  return found;
}

/// Those, and the points simulated once whose result the model puts down to unlikely noise.
inline std::vector<Index> outliers(const Regression<AnyKernel>& regression) {
  const GaussianProcess<AnyKernel>& process = regression.process;
  std::vector<Index> found = unconfirmed(regression.dataset);
  for (Index j = process.data().summary_noise().rows(); j < process.data().size(); ++j) {
    const Observations::Site& site = process.data().site(j);
    const double noise = process.prior().own_noise(site) + noise_floor(1);
    const double residual = process.weights()[j] * std::sqrt(noise / process.prior().amplitude());
    if (std::abs(residual) > ScreeningTuning::unlikely &&
        regression.dataset.points[site.label].count == 1)
      found.push_back(site.label);
  }
  return found;
}

/// Where the utility is not the process's: at a penalty, or where the game has no profile. The
/// level of the latter is minus infinity.
inline Exclusion exclusion_of(const Regression<AnyKernel>& regression,
                              const Eigen::MatrixXd& infeasible) {
  if (!regression.dataset.has_penalties() && infeasible.rows() == 0) return {};
  const auto count = std::ssize(regression.dataset.points);
  Eigen::MatrixXd bad = stacked(infeasible, filled_matrix(count, infeasible.cols()));
  Eigen::MatrixXd good(count, bad.cols());
  std::vector<double> levels(infeasible.rows(), -infinity);
  Index good_rows = 0;
  for (const Dataset::Point& point : regression.dataset.points) {
    if (point.is_penalised()) {
      bad.row(std::ssize(levels)) = point.at;
      levels.push_back(point.low.mean);
    } else if (point.count > 0) {
      good.row(good_rows++) = point.at;
    }
  }
  bad.conservativeResize(std::ssize(levels), bad.cols());
  good.conservativeResize(good_rows, good.cols());
  return {regression.encoding(), std::move(bad), std::move(levels), std::move(good)};
}

}  // namespace arise::detail
