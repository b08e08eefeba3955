#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/composition.hpp>
#include <arise/kernels/elementary.hpp>
#include <arise/kernels/equal_rows.hpp>
#include <arise/kernels/kernel.hpp>
#include <arise/kernels/player_product.hpp>
#include <arise/kernels/stationary.hpp>
#include <arise/space/action_set.hpp>

namespace arise {

/// Asks for `detail::default_kernel`, with the smoothness that has the best evidence.
struct DefaultKernel {};

/// What a solver accepts as its kernel.
template <class K>
concept KernelChoice = std::same_as<K, DefaultKernel> || Kernel<K>;

/// Any such choice behind one type, so that what takes it is compiled only once.
struct KernelOrDefault {
  KernelOrDefault(DefaultKernel /*default*/ = {}) {}
  template <FunctionOfTwoPoints K>
  KernelOrDefault(const K& kernel) : given{AnyKernel{kernel}} {}

  std::optional<AnyKernel> given;
};

namespace detail {

/// The centre of the prior on log r: most utilities have no jumps.
inline constexpr double usual_log_rough = -14;

/// Weak priors, since maximum likelihood overfits the first few calls.
struct DefaultKernelPriors {
  static constexpr Hyperparameter log_shared{0, 0, 2, -12, 8};  // effects may add or multiply
  static constexpr Hyperparameter log_rough{0, usual_log_rough, 6, -40, 8};  // wide: jumps are rare
  static constexpr Hyperparameter log_category{0, 0, 2, -8, 12};  // half of the variance is shared
  static constexpr Hyperparameter log_remainder{-3, -8, 4, -20, 6};  // a quadratic misses little
  static constexpr double negligible_log_weight = -12;               // below it, zero saves work
  static constexpr double length = 0.5;  // of the unit box's diagonal: a broad trend
};

/// One player's factor of the default kernel: (c + smooth + r·[same action]) / (1 + c + r).
/// c lets the players' effects add; r absorbs jumps. Hyperparameters: smooth's, log c, log r.
class ActionKernel {
 public:
  explicit ActionKernel(AnyKernel smooth, double log_rough = usual_log_rough)
      : smooth_{std::move(smooth)}, log_rough_{DefaultKernelPriors::log_rough} {
    log_rough_.value = log_rough;
  }

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return matrix(as_row(x), as_row(y))(0, 0);
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    Eigen::MatrixXd out = smooth_.matrix(a, b);
    shift_and_scale(out.data(), shared(), 1 / total(), out.size());
    add_where_equal(out, rough() / total(), a, b);
    return out;
  }

  [[nodiscard]] Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) const {
    Eigen::VectorXd out = smooth_.diagonal(points);
    shift_and_scale(out.data(), shared() + rough(), 1 / total(), out.size());
    return out;
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    const Eigen::MatrixXd smooth = smooth_.derivatives(pairs);
    const Index own = smooth.cols();
    const double c = shared() / total();
    const double r = rough() / total();
    Eigen::MatrixXd out = filled_matrix(pairs.size(), own + 2);
    add_columns(out, 0, 1 / total(), smooth);
    for (Index k = 0; k < pairs.size(); ++k) {
      const double value = out(k, 0) += c + r * pairs.same[k];
      out(k, own) = c * (1 - value);
      out(k, own + 1) = r * (pairs.same[k] - value);
    }
    return out;
  }

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const {
    return joined(smooth_.hyperparameters(), {log_shared_, log_rough_});
  }

  void set_hyperparameters(std::span<const double> values) {
    require_values(values, hyperparameters().size());
    values = take_hyperparameters(smooth_, values);
    log_shared_.value = values[0];
    log_rough_.value = values[1];
  }

 private:
  [[nodiscard]] double shared() const { return std::exp(log_shared_.value); }
  [[nodiscard]] double rough() const { return std::exp(log_rough_.value); }
  [[nodiscard]] double total() const { return 1 + shared() + rough(); }

  AnyKernel smooth_;
  Hyperparameter log_shared_ = DefaultKernelPriors::log_shared;
  Hyperparameter log_rough_;
};

/// For categories, such as named actions: (1 + w·[same category]) / (1 + w), with log w fitted.
class CategoryKernel : public Tunable {
 public:
  explicit CategoryKernel(Hyperparameter log_weight = DefaultKernelPriors::log_category) {
    parameters = {log_weight};
  }

  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return 1 - share() * (1 - SamePoint{}(x, y));
  }

  [[nodiscard]] Eigen::MatrixXd matrix(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    Eigen::MatrixXd out = filled_matrix(a.rows(), b.rows(), 1 - share());
    add_where_equal(out, share(), a, b);
    return out;
  }

  [[nodiscard]] static Eigen::VectorXd diagonal(const Eigen::MatrixXd& points) {
    return filled_vector(points.rows(), 1);
  }

  [[nodiscard]] Eigen::MatrixXd derivatives(const Pairs& pairs) const {
    Eigen::MatrixXd out(pairs.size(), 2);
    const double own = share();
    for (Index k = 0; k < pairs.size(); ++k) {
      out(k, 0) = 1 - own * (1 - pairs.same[k]);
      out(k, 1) = (1 - own) * (out(k, 0) - 1);
    }
    return out;
  }

 private:
  /// w / (1 + w)
  [[nodiscard]] double share() const {
    return parameters[0].value < DefaultKernelPriors::negligible_log_weight
               ? 0
               : 1 / (1 + std::exp(-parameters[0].value));
  }
};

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
template <std::constructible_from<PlayerProduct> K = PlayerProduct>
K default_kernel(const std::vector<Block>& blocks, Smoothness smoothness, double log_rough) {
  double coordinates = 0;
  for (const Block& block : blocks)
    coordinates += block.kind == Block::Kind::features ? 1 : static_cast<double>(block.dimension);
  const double length = DefaultKernelPriors::length * std::sqrt(coordinates);
  const auto smooth_part = [&](const Block& block) -> AnyKernel {
    const Eigen::VectorXd lengths = filled_vector(block.dimension, length);
    const bool shared = block.kind == Block::Kind::features;
    if (smoothness == Smoothness::kinked)
      return shared ? Matern32::isotropic(length) : Matern32(lengths);
    const SquaredExponential smooth =
        shared ? SquaredExponential::isotropic(length) : SquaredExponential(lengths);
    if (smoothness == Smoothness::smooth || shared) return smooth;
    return Quadratic{} + Constant{DefaultKernelPriors::log_remainder} * smooth;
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

}  // namespace detail
}  // namespace arise
