#pragma once

#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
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

/// A run of coordinates that gets one factor of the default kernel.
struct Block {
  enum class Kind : char {
    category,
    /// Numbers with a length scale each.
    numbers,
    /// Numbers that share one length scale.
    features
  };

  Kind kind;
  Index dimension;

  static Block of(const ActionSet& actions) {
    return {actions.is_named() ? Kind::category : Kind::numbers, actions.dimension()};
  }
};

/// The product of a `CategoryKernel` or an `ActionKernel` for each block, for the unit box.
inline PlayerProduct default_kernel(const std::vector<Block>& blocks, Smoothness smoothness,
                                    double log_rough) {
  double coordinates = 0;
  for (const Block& block : blocks)
    coordinates += block.kind == Block::Kind::features ? 1 : static_cast<double>(block.dimension);
  const double length = 0.5 * std::sqrt(coordinates);
  const auto smooth_part = [&](const Block& block) -> AnyKernel {
    const Eigen::VectorXd lengths = detail::filled_vector(block.dimension, length);
    const bool shared = block.kind == Block::Kind::features;
    if (smoothness == Smoothness::kinked)
      return shared ? Matern32::isotropic(length) : Matern32(lengths);
    const SquaredExponential smooth =
        shared ? SquaredExponential::isotropic(length) : SquaredExponential(lengths);
    if (smoothness == Smoothness::smooth || shared) return smooth;
    return Quadratic{} + Constant{Hyperparameter{-3, -8, 4, -20, 6}} * smooth;
  };
  std::vector<PlayerProduct::Factor> factors;
  factors.reserve(blocks.size());
  for (const Block& block : blocks) {
    factors.push_back({block.kind == Block::Kind::category
                           ? AnyKernel{CategoryKernel{}}
                           : AnyKernel{ActionKernel{smooth_part(block), log_rough}},
                       block.dimension});
  }
  return PlayerProduct{std::move(factors)};
}

/// With one block a player.
inline PlayerProduct default_kernel(const ProfileSpace& space,
                                    Smoothness smoothness = Smoothness::kinked) {
  std::vector<Block> blocks;
  blocks.reserve(space.players());
  for (Index i = 0; i < space.players(); ++i) blocks.push_back(Block::of(space.actions(i)));
  return default_kernel(blocks, smoothness, usual_log_rough);
}

}  // namespace arise
