#pragma once

#include <cmath>
#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/returned.hpp>
#include <arise/games/game.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// An `ExactGame` whose simulator adds Gaussian noise to a formula. The noise at one profile is
/// unrelated to that at another, even on one seed.
///
///     FormulaGame game{space, [](const Profile& x) -> Eigen::VectorXd { ... }, 0.025};
class FormulaGame {
 public:
  /// `noise` is a standard deviation.
  template <std::invocable<const Profile&> F>
  FormulaGame(ProfileSpace space, F formula, double noise)
      : space_{std::move(space)}, formula_{std::move(formula)}, noise_{noise} {
    detail::require_evaluated<std::invoke_result_t<F, const Profile&>>();
    detail::require(std::isfinite(noise) && noise >= 0, "noise is ", noise,
                    "; it must be finite and not negative");
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] double noise() const { return noise_; }
  [[nodiscard]] Eigen::VectorXd utilities(const Profile& x) const {
    space_.require_member(x);
    Eigen::VectorXd values = formula_(x);
    detail::require(values.size() == space_.players(), "the formula returned ", values.size(),
                    " utilities; it must return one for each of the ", space_.players(),
                    " players");
    return values;
  }

  /// The same payoffs on `declared`, which is this game's space with roles or a constant sum.
  [[nodiscard]] FormulaGame on(ProfileSpace declared) const {
    return {std::move(declared), formula_, noise_};
  }

  [[nodiscard]] Eigen::VectorXd simulate(const Profile& x, Random& random) const {
    const Eigen::VectorXd exact = utilities(x);
    return exact + noise_ * x.stream(Random{random()}).normals(exact.size());
  }

 private:
  ProfileSpace space_;
  std::function<Eigen::VectorXd(const Profile&)> formula_;
  double noise_;
};

namespace detail {

/// It refers to `game`.
template <ExactGame G>
FormulaGame without_noise(const G& game) {
  return {game.space(), [&game](const Profile& x) -> Eigen::VectorXd { return game.utilities(x); },
          0};
}

}  // namespace detail
}  // namespace arise
