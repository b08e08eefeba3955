#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// y = shift + scale·(f(x) + e), where f has covariance signal_variance·kernel and e is noise.
template <Kernel K>
struct Prior {
  K kernel;
  double signal_variance = 1;
  /// Of the observations that state no variance of their own.
  double noise_variance = 0.01;
  double shift = 0;
  double scale = 1;

  /// Turns the kernel into a covariance in the units of y.
  [[nodiscard]] double amplitude() const { return signal_variance * scale * scale; }

  /// The noise of a site's mean, in the units of the kernel.
  [[nodiscard]] double relative_noise(const Observations::Site& site) const {
    return site.variance ? *site.variance / amplitude()
                         : noise_variance / signal_variance / site.sample.count;
  }

  /// log signal_variance, the kernel's, log noise_variance. The priors suit standardised data.
  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const {
    std::vector<Hyperparameter> all = detail::joined({{std::log(signal_variance), 0, 3, -6, 8}},
                                                     kernels::hyperparameters(kernel));
    all.push_back({std::log(noise_variance), -7, 4, -18, 2});
    return all;
  }

  void set_hyperparameters(std::span<const double> values) {
    detail::require_values(values, kernels::hyperparameters(kernel).size() + 2);
    signal_variance = std::exp(values.front());
    kernels::set_hyperparameters(kernel, values.subspan(1, values.size() - 2));
    noise_variance = std::exp(values.back());
  }

  /// Sets shift and scale to the mean and deviation of the data. The scale of data that never vary
  /// is `fallback`.
  void standardise(const Observations& data, double fallback = 1) {
    Sample sites;
    double within = 0;
    for (Index j = 0; j < data.size(); ++j) {
      sites.add(data.site(j).sample.mean);
      within += data.site(j).sample.scatter / data.site(j).sample.count;
    }
    const double deviation = std::sqrt((sites.scatter + within) / std::max(sites.count, 1.0));
    shift = sites.mean;
    scale = deviation > 0 ? deviation : fallback;
  }
};

namespace detail {

/// The least noise at a site whose kernel value is `diagonal`. It keeps the matrix factorisable.
inline double noise_floor(double diagonal) { return 1e-10 * std::max(diagonal, 1.0); }

}  // namespace detail
}  // namespace arise
