#pragma once

#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/kernels/action_kernel.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/composition.hpp>
#include <arise/kernels/elementary.hpp>
#include <arise/kernels/kernel.hpp>
#include <arise/kernels/player_product.hpp>
#include <arise/kernels/stationary.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// Asks for `default_kernel`, with the smoothness that has the best evidence.
struct DefaultKernel {};

/// What a solver accepts as its kernel.
template <class K>
concept KernelChoice = std::same_as<K, DefaultKernel> || Kernel<K>;

enum class Smoothness : char {
  /// Matérn 3/2, which allows kinks.
  kinked,
  /// The squared exponential.
  smooth,
  /// A quadratic, plus a squared exponential of fitted weight for whatever that misses.
  quadratic
};

/// The default factor for one player's actions, in a game of `coordinates` in all.
inline AnyKernel default_factor(const ActionSet& actions, Index coordinates, Smoothness smoothness,
                                double log_rough) {
  if (actions.is_named()) return CategoryKernel{};
  const Eigen::VectorXd lengths = Eigen::VectorXd::Constant(
      actions.dimension(), 0.5 * std::sqrt(static_cast<double>(coordinates)));
  if (smoothness == Smoothness::kinked)
    return ActionKernel<AnyKernel>{Matern32(lengths), log_rough};
  if (smoothness == Smoothness::smooth)
    return ActionKernel<AnyKernel>{SquaredExponential(lengths), log_rough};
  const Constant weight{Hyperparameter{-3, -8, 4, -20, 6}};
  return ActionKernel<AnyKernel>{Quadratic{} + weight * SquaredExponential(lengths), log_rough};
}

/// The product of an `ActionKernel` for each numeric player and a `CategoryKernel` for each named
/// one, for coordinates scaled to the unit box.
inline PlayerProduct default_kernel(const ProfileSpace& space,
                                    Smoothness smoothness = Smoothness::kinked,
                                    double log_rough = usual_log_rough) {
  std::vector<PlayerProduct::Factor> factors;
  factors.reserve(space.players());
  for (Index i = 0; i < space.players(); ++i) {
    factors.push_back({default_factor(space.actions(i), space.dimension(), smoothness, log_rough),
                       space.actions(i).dimension()});
  }
  return PlayerProduct{std::move(factors)};
}

}  // namespace arise
