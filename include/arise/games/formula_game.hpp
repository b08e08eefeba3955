#pragma once

#include <cmath>
#include <functional>
#include <utility>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// An `ExactGame` whose simulator adds independent Gaussian noise to a formula.
///
///     FormulaGame game{space, [](const Profile& x) -> Eigen::VectorXd { ... }, 0.025};
class FormulaGame {
 public:
  using Formula = std::function<Eigen::VectorXd(const Profile&)>;

  /// `noise` is a standard deviation.
  FormulaGame(ProfileSpace space, Formula formula, double noise)
      : space_{std::move(space)}, formula_{std::move(formula)}, noise_{noise} {
    detail::require(std::isfinite(noise) && noise >= 0, "noise is ", noise,
                    "; it must be finite and not negative");
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] double noise() const { return noise_; }
  [[nodiscard]] Eigen::VectorXd utilities(const Profile& x) const { return formula_(x); }

  [[nodiscard]] Eigen::VectorXd simulate(const Profile& x, Random& random) const {
    const Eigen::VectorXd exact = formula_(x);
    return exact + noise_ * random.normals(exact.size());
  }

 private:
  ProfileSpace space_;
  Formula formula_;
  double noise_;
};

}  // namespace arise
