#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>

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
  /// In a point's own noise, the usual noise counts as this many repeats.
  static constexpr double usual_weight = 8;
  /// In the usual noise, the model and each point count as at most this many.
  static constexpr double most_weight = 4;
};

/// Every result for one utility, and which of them a smooth model should not see.
class Dataset {
 public:
  struct Point {
    Eigen::VectorXd at;
    /// The first call that was here.
    Index call;
    Sample ordinary{};
    Sample low{};
    Sample high{};
    double loudness = 1;

    [[nodiscard]] double count() const { return ordinary.count + low.count + high.count; }
    [[nodiscard]] bool is_hopeless() const { return 2 * low.count > count(); }
  };

  /// Each has one value, and its point's number as its label.
  std::vector<Observations::Site> results;
  std::vector<Point> points;

  [[nodiscard]] bool is_ordinary(const Observations::Site& result) const {
    return fences_.contains(result.sample.mean);
  }
  [[nodiscard]] bool has_hopeless() const { return fences_.lower > -infinity; }

  /// The number of the point `at`, which is new or not.
  Index locate(const Eigen::VectorXd& at, Index call) {
    const auto [entry, is_new] = numbers_.try_emplace({at.begin(), at.end()}, std::ssize(points));
    if (is_new) points.push_back({at, call});
    return entry->second;
  }

  void add(const Observations::Site& result) { count(results.emplace_back(result)); }

  /// Sets apart the wild values, and weighs each point's noise against `noise`, the model's.
  void screen(double noise) {
    std::vector<std::pair<double, Index>> sorted;
    for (const Observations::Site& each : results)
      sorted.emplace_back(each.sample.mean, each.label);
    std::sort(sorted.rbegin(), sorted.rend());
    fences_ = {};
    // A wild high value would widen the range that a gap is measured by.
    std::size_t kept = sorted.size();
    for (std::size_t top = 0; top <= ScreeningTuning::few_wild && kept == sorted.size(); ++top)
      kept = above_penalties(sorted, top);
    if (kept < sorted.size()) {
      fences_.lower = (sorted[kept - 1].first + sorted[kept].first) / 2;
      sorted.resize(kept);
    }
    if (const std::size_t wild = unconfirmed_peaks(sorted); wild > 0)
      fences_.upper = (sorted[wild - 1].first + sorted[wild].first) / 2;
    for (Point& each : points) each.ordinary = each.low = each.high = {};
    for (const Observations::Site& each : results) count(each);
    weigh_noise(noise);
  }

  /// The points whose one result is wild, and may be a mistake.
  [[nodiscard]] std::vector<Index> unconfirmed() const {
    const auto hopeless = std::count_if(points.begin(), points.end(),
                                        [](const Point& each) { return each.is_hopeless(); });
    std::vector<Index> found;
    for (Index p = 0; p < std::ssize(points); ++p) {
      const Point& point = points[p];
      if (point.count() == 1 &&
          (point.high.count > 0 || (point.low.count > 0 && hopeless <= ScreeningTuning::few_wild)))
        found.push_back(p);
    }
    return found;
  }

 private:
  void count(const Observations::Site& result) {
    Point& point = points[result.label];
    const double value = result.sample.mean;
    Sample& wild = value < fences_.lower ? point.low : point.high;
    (is_ordinary(result) ? point.ordinary : wild).add(value);
  }

  /// How many of the values, greatest first, lie above the first wide gap after the `top` ones.
  static std::size_t above_penalties(const std::vector<std::pair<double, Index>>& sorted,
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
  [[nodiscard]] std::size_t unconfirmed_peaks(
      const std::vector<std::pair<double, Index>>& sorted) const {
    std::set<Index> seen;
    const bool is_exact = !results.empty() && results[0].variance == 0.0;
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

  /// The usual noise is a geometric mean, which one loud point hardly moves.
  void weigh_noise(double modelled) {
    double weights = ScreeningTuning::most_weight;
    double logarithms = weights * std::log(modelled);
    for (const Point& each : points) {
      const double freedom = each.ordinary.count - 1;
      if (freedom < 1 || each.ordinary.scatter == 0) continue;
      // The logarithm of a sample variance is too low by about 1 / freedom.
      const double weight = std::min(freedom, ScreeningTuning::most_weight);
      logarithms += weight * (std::log(each.ordinary.scatter / freedom) + 1 / freedom);
      weights += weight;
    }
    const double usual = std::exp(logarithms / weights);
    for (Point& each : points) {
      each.loudness = (each.ordinary.scatter / usual + ScreeningTuning::usual_weight) /
                      (std::max(each.ordinary.count - 1, 0.0) + ScreeningTuning::usual_weight);
    }
  }

  std::map<std::vector<double>, Index> numbers_;
  /// Ordinary values lie within these.
  Interval fences_;
};

}  // namespace arise::detail
