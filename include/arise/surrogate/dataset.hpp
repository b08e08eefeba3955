#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>
#include <arise/kernels/equal_rows.hpp>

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
    const std::uint64_t hash = row_hashes(at.transpose())[0];
    for (auto [same, end] = numbers_.equal_range(hash); same != end; ++same) {
      if (points[same->second].at == at) return same->second;
    }
    numbers_.emplace(hash, std::ssize(points));
    points.push_back({at, call});
    return std::ssize(points) - 1;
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

  /// By the hash of each point.
  std::multimap<std::uint64_t, Index> numbers_;
};

}  // namespace arise::detail
