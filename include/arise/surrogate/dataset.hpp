#pragma once

#include <map>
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
  /// Ordinary values lie within these.
  Interval fences;

  [[nodiscard]] bool is_ordinary(const Observations::Site& result) const {
    return fences.contains(result.sample.mean);
  }
  [[nodiscard]] bool has_hopeless() const { return fences.lower > -infinity; }

  /// The number of the point `at`, which is new or not.
  Index locate(const Eigen::VectorXd& at, Index call) {
    const auto [entry, is_new] = numbers_.try_emplace({at.begin(), at.end()}, std::ssize(points));
    if (is_new) points.push_back({at, call});
    return entry->second;
  }

  void add(const Observations::Site& result) { count(results.emplace_back(result)); }

  /// After a change of the fences.
  void recount() {
    for (Point& each : points) each.ordinary = each.low = each.high = {};
    for (const Observations::Site& each : results) count(each);
  }

 private:
  void count(const Observations::Site& result) {
    Point& point = points[result.label];
    const double value = result.sample.mean;
    Sample& wild = value < fences.lower ? point.low : point.high;
    (is_ordinary(result) ? point.ordinary : wild).add(value);
  }

  std::map<std::vector<double>, Index> numbers_;
};

}  // namespace arise::detail
