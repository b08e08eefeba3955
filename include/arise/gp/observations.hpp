#pragma once

#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>

namespace arise {

/// The count, mean and scatter of repeated measurements (Welford's update).
struct Sample {
  double count = 0;
  double mean = 0;
  /// Σ (y - mean)²
  double scatter = 0;

  void add(double value) {
    const double step = value - mean;
    mean += step / ++count;
    scatter += step * (value - mean);
  }
};

/// Regression data, with the repeats at one point collapsed into one site.
class Observations {
 public:
  struct Site {
    Sample sample{};
    /// The variance of the sample's mean, where the noise was stated rather than learnt.
    std::optional<double> variance{};
  };

  [[nodiscard]] Index size() const { return std::ssize(sites_); }
  [[nodiscard]] const Eigen::MatrixXd& points() const { return points_; }
  [[nodiscard]] const Site& site(Index j) const { return sites_[j]; }

  /// The log density of the repeats whose noise was stated, given their means.
  [[nodiscard]] double stated_log_density() const { return stated_log_density_; }

  /// Returns the site that took the value; a new site comes last.
  Index add(const Eigen::VectorXd& point, double value, std::optional<double> variance) {
    require_valid(point, value, variance);
    const Index j = find(point, variance.has_value());
    if (j == size()) {
      points_.conservativeResize(j + 1, point.size());
      points_.row(j) = point;
      sites_.push_back({{1, value, 0}, variance});
    } else if (std::optional<double>& known = sites_[j].variance; known && variance) {
      known = merge_stated(sites_[j].sample, *known, value, *variance);
    } else {
      sites_[j].sample.add(value);
    }
    return j;
  }

  /// Only these sites.
  [[nodiscard]] Observations subset(const std::vector<Index>& kept) const {
    Observations part;
    part.points_.resize(std::ssize(kept), points_.cols());
    for (const Index j : kept) {
      part.points_.row(part.size()) = points_.row(j);
      part.sites_.push_back(sites_[j]);
    }
    return part;
  }

 private:
  void require_valid(const Eigen::VectorXd& point, double value,
                     std::optional<double> variance) const {
    detail::require(size() == 0 || point.size() == points_.cols(), "the point has ", point.size(),
                    " coordinates; the earlier ones have ", points_.cols());
    detail::require(point.allFinite(), "a coordinate of the point is not finite");
    detail::require(std::isfinite(value), "the observed value is ", value, "; it must be finite");
    const double stated = variance.value_or(0);
    detail::require(std::isfinite(stated) && stated >= 0, "the stated variance is ", stated,
                    "; it must be finite and not negative");
  }

  [[nodiscard]] Index find(const Eigen::VectorXd& point, bool stated) const {
    for (Index j = 0; j < size(); ++j) {
      Index c = 0;
      while (c < point.size() && points_(j, c) == point[c]) ++c;
      if (c == point.size() && sites_[j].variance.has_value() == stated) return j;
    }
    return size();
  }

  /// Weighs by precision, and returns the variance of the new mean.
  double merge_stated(Sample& sample, double known, double value, double variance) {
    const double total = known + variance;
    if (total == 0) {
      sample.add(value);
      return 0;
    }
    const double gap = value - sample.mean;
    stated_log_density_ -= (gap * gap / total + std::log(2 * std::numbers::pi * total)) / 2;
    sample.mean += gap * (known / total);
    ++sample.count;
    return variance * (known / total);
  }

  Eigen::MatrixXd points_;
  std::vector<Site> sites_;
  double stated_log_density_ = 0;
};

}  // namespace arise
