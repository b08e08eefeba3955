#pragma once

#include <map>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>

namespace arise::detail {

/// Every result for one utility, and which of them a smooth model should not see.
class Dataset {
 public:
  struct Point {
    Eigen::VectorXd at;
    /// The first call that was here.
    Index call;
    /// Its results, and those of them below and above the fences.
    double count = 0;
    Sample low{};
    double high = 0;

    [[nodiscard]] bool is_penalised() const { return 2 * low.count > count; }
  };

  /// Each has one value, and its point's number as its label.
  std::vector<Observations::Site> results;
  std::vector<Point> points;
  /// Ordinary values lie within these.
  Interval fences;

  [[nodiscard]] bool is_ordinary(const Observations::Site& result) const {
    return fences.contains(result.sample.mean);
  }
  [[nodiscard]] bool has_penalties() const { return fences.lower > -infinity; }

  /// The number of the point `at`, which is new or not.
  Index locate(const Eigen::VectorXd& at, Index call) {
    const auto [entry, is_new] = numbers_.try_emplace({at.begin(), at.end()}, std::ssize(points));
    if (is_new) points.push_back({at, call});
    return entry->second;
  }

  void add(const Observations::Site& result) { count(results.emplace_back(result)); }

  /// After a change of the fences.
  void recount() {
    for (Point& each : points) each = {std::move(each.at), each.call};
    for (const Observations::Site& each : results) count(each);
  }

 private:
  void count(const Observations::Site& result) {
    Point& point = points[result.label];
    const double value = result.sample.mean;
    ++point.count;
    if (value < fences.lower) point.low.add(value);
    if (value > fences.upper) ++point.high;
  }

  std::map<std::vector<double>, Index> numbers_;
};

}  // namespace arise::detail
