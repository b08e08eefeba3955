#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// How the noise on one seed divides: a shift of every point alike, a function that varies as the
/// signal does, and the rest, which is each call's own.
struct Sharing {
  double shift = 0.25;
  double shape = 0.25;

  [[nodiscard]] double own() const { return 1 - shift - shape; }

  /// Of the noise at two points whose kernel value is `k`.
  [[nodiscard]] double correlation(double k) const { return shift + shape * k; }
};

/// y = shift + scale·(f(x) + e), where f has covariance signal_variance·kernel and e is noise.
template <Kernel K>
struct Prior {
  K kernel;
  double signal_variance = 1;
  /// Of the observations that state no variance of their own.
  double noise_variance = 0.01;
  double shift = 0;
  double scale = 1;
  /// Without it, seeds mean nothing.
  std::optional<Sharing> sharing{};

  /// Turns the kernel into a covariance in the units of y.
  [[nodiscard]] double amplitude() const { return signal_variance * scale * scale; }

  /// The learnt noise's variance in the units of y.
  [[nodiscard]] double noise() const { return noise_variance * scale * scale; }

  /// The noise of a site's mean, in the units of the kernel.
  [[nodiscard]] double relative_noise(const Observations::Site& site) const {
    return site.variance ? *site.variance / amplitude()
                         : noise_variance / signal_variance / site.sample.count;
  }

  /// The part of it that no other site shares.
  [[nodiscard]] double own_noise(const Observations::Site& site) const {
    return relative_noise(site) * (sharing && site.seed ? sharing->own() / site.players : 1);
  }

  /// What two sites share, where their kernel value is `k`.
  [[nodiscard]] double shared_noise(const Observations::Site& a, const Observations::Site& b,
                                    double k) const {
    if (!sharing || !a.seed || a.seed != b.seed) return 0;
    return std::sqrt(relative_noise(a) * relative_noise(b)) * sharing->correlation(k);
  }

  /// log signal_variance, the kernel's, log noise_variance, and the log odds of each shared part
  /// against a call's own. The priors suit standardised data.
  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const {
    std::vector<Hyperparameter> all = detail::joined({{std::log(signal_variance), 0, 3, -6, 8}},
                                                     kernels::hyperparameters(kernel));
    all.push_back({std::log(noise_variance), -7, 4, -18, 2});
    if (!sharing) return all;
    for (const double part : {sharing->shift, sharing->shape})
      all.push_back({std::log(part / sharing->own()), 0, 3, -10, 10});
    return all;
  }

  void set_hyperparameters(std::span<const double> values) {
    const std::size_t of_kernel = kernels::hyperparameters(kernel).size();
    detail::require_values(values, of_kernel + (sharing ? 4 : 2));
    signal_variance = std::exp(values.front());
    kernels::set_hyperparameters(kernel, values.subspan(1, of_kernel));
    noise_variance = std::exp(values[of_kernel + 1]);
    if (!sharing) return;
    const Sharing odds{std::exp(values[of_kernel + 2]), std::exp(values[of_kernel + 3])};
    const double total = 1 + odds.shift + odds.shape;
    sharing = {odds.shift / total, odds.shape / total};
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
