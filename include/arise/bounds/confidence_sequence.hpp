#pragma once

#include <cmath>

#include <arise/core/types.hpp>
#include <arise/gp/observations.hpp>

/// Half-widths around a running mean that hold at every sample size at once, with probability
/// 1 - alpha. Each inverts a mixture martingale by Ville's inequality.
namespace arise::confidence {

/// For noise that is Gaussian, or sub-Gaussian, with this deviation. With S the sum of the errors
/// in deviations, the martingale is √(ρ / (n + ρ))·exp(S² / (2 (n + ρ))).
inline double known_noise(double count, double deviation, double alpha) {
  constexpr double rho = 1;
  return deviation / count *
         std::sqrt((count + rho) * std::log((count + rho) / (rho * alpha * alpha)));
}

/// For values anywhere in `range`, which Hoeffding's lemma makes sub-Gaussian.
inline double bounded(double count, Interval range, double alpha) {
  return known_noise(count, range.width() / 2, alpha);
}

/// For Gaussian noise of any size; infinite for the first few values. With S and V the sums of the
/// errors and of their squares, the martingale is √(ρ / (n + ρ))·(1 - S² / ((n + ρ) V))^(-n / 2).
inline double unknown_noise(const Sample& sample, double alpha) {
  constexpr double rho = 0.25;
  const double weight = sample.count + rho;
  const double q = std::pow(alpha * alpha * rho / weight, 1 / sample.count);
  if (q * weight <= rho) return infinity;
  return std::sqrt(sample.scatter / sample.count * weight * (1 - q) / (q * weight - rho));
}

}  // namespace arise::confidence
