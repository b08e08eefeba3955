#pragma once

#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/kernels/action_kernel.hpp>
#include <arise/kernels/kernel.hpp>
#include <arise/kernels/player_product.hpp>
#include <arise/kernels/stationary.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// Asks for `default_kernel`, with Matérn 5/2 or the squared exponential as the evidence favours.
struct DefaultKernel {};

/// What a solver accepts as its kernel.
template <class K>
concept KernelChoice = std::same_as<K, DefaultKernel> || Kernel<K>;

/// The product of an `ActionKernel` for each numeric player and a `CategoryKernel` for each named
/// one, for coordinates scaled to the unit box.
template <RadialShape Shape = shapes::Matern52>
PlayerProduct default_kernel(const ProfileSpace& space) {
  const double length = 0.5 * std::sqrt(static_cast<double>(space.dimension()));
  std::vector<PlayerProduct::Factor> factors;
  for (Index i = 0; i < space.players(); ++i) {
    const ActionSet& actions = space.actions(i);
    if (actions.is_named()) {
      factors.push_back({CategoryKernel{}, 1});
    } else {
      const Eigen::VectorXd lengths = Eigen::VectorXd::Constant(actions.dimension(), length);
      factors.push_back({ActionKernel{Stationary<Shape>(lengths)}, actions.dimension()});
    }
  }
  return PlayerProduct{std::move(factors)};
}

}  // namespace arise
