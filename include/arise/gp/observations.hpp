#pragma once

#include <cmath>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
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
    /// Sites of one seed may share noise, so they take no repeats.
    std::optional<Seed> seed{};
    /// On a seed: how many players' payoffs it is the mean of.
    double players = 1;
    /// The owner's number for the point.
    Index label = 0;
  };

  Observations() = default;

  /// Sites that stand for earlier data, and the lower triangle of their errors' covariance. They
  /// come first.
  Observations(Eigen::MatrixXd points, std::vector<Site> sites, Eigen::MatrixXd noise)
      : points_{std::move(points)}, sites_{std::move(sites)}, summary_noise_{std::move(noise)} {}

  [[nodiscard]] Index size() const { return std::ssize(sites_); }
  [[nodiscard]] const Eigen::MatrixXd& points() const { return points_; }
  [[nodiscard]] const Site& site(Index j) const { return sites_[j]; }
  [[nodiscard]] const Eigen::MatrixXd& summary_noise() const { return summary_noise_; }

  /// The log density of the repeats whose noise was stated, given their means.
  [[nodiscard]] double stated_log_density() const { return stated_log_density_; }

  /// Returns the site that took the value; a new site comes last.
  Index add(const Eigen::VectorXd& point, double value, std::optional<double> variance) {
    return add(point, Site{{1, value}, variance});
  }

  /// `result` holds one value.
  Index add(const Eigen::VectorXd& point, const Site& result) {
    require_valid(point, result.sample.mean, result.variance);
    const Index j = result.seed ? size() : find(point, result.variance.has_value());
    if (j == size()) {
      points_.conservativeResize(j + 1, point.size());
      points_.row(j) = point;
      sites_.push_back(result);
    } else if (std::optional<double>& known = sites_[j].variance; known) {
      known = merge_stated(sites_[j].sample, *known, result.sample.mean, *result.variance);
    } else {
      sites_[j].sample.add(result.sample.mean);
    }
    return j;
  }

 private:
  void require_valid(const Eigen::VectorXd& point, double value,
                     std::optional<double> variance) const {
    detail::require(size() == 0 || point.size() == points_.cols(), "the point has ", point.size(),
                    " coordinates; the earlier ones have ", points_.cols());
    detail::require(detail::are_finite(point.data(), point.size()),
                    "a coordinate of the point is not finite");
    detail::require(std::isfinite(value), "the observed value is ", value, "; it must be finite");
    const double stated = variance.value_or(0);
    detail::require(std::isfinite(stated) && stated >= 0, "the stated variance is ", stated,
                    "; it must be finite and not negative");
  }

  [[nodiscard]] Index find(const Eigen::VectorXd& point, bool stated) const {
    for (Index j = size() - 1; j >= summary_noise_.rows(); --j) {
      Index c = 0;
      while (c < point.size() && points_(j, c) == point[c]) ++c;
      if (c == point.size() && !sites_[j].seed && sites_[j].variance.has_value() == stated)
        return j;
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
  Eigen::MatrixXd summary_noise_;
  double stated_log_density_ = 0;
};

}  // namespace arise
