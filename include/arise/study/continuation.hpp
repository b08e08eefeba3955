#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/tableau.hpp>
#include <arise/search/known_game.hpp>
#include <arise/search/lemke_howson.hpp>

namespace arise::detail {

/// Follows an equilibrium p while the expected utilities move by t·shift, from t = 0 to 1. To first
/// order, which is exact for two players, each action's shortfall from its role's best utility v is
///
///     s = v - u(p) - slopes·(q - p) - t·shift,   with s >= 0, q >= 0 and s·q = 0.
///
/// The solutions q lie on a path of straight pieces, and Lemke's pivoting goes from piece to piece.
class Continuation {
 public:
  Continuation(const KnownGame& game, const Eigen::VectorXd& p)
      : crowd_{game.crowd()},
        size_{p.size()},
        start_{size_ + std::ssize(crowd_.roles()) + 1, 2 * size_ + std::ssize(crowd_.roles()) + 2},
        basic_(start_.equations(), none) {
    const Eigen::VectorXd paid = game.utilities()(p);
    const Eigen::VectorXd gains = crowd_.gains(p, paid);
    const Eigen::MatrixXd slopes =
        utility_slopes(crowd_, game.utilities(), p, paid, Mask::Constant(size_, true));
    scale_ = std::max({slopes.cwiseAbs().maxCoeff(), gains.cwiseAbs().maxCoeff(), 1e-100});
    write_equations(slopes / scale_);
    for (Index a = 0; a < size_; ++a) basic_[a] = p[a] > 0 ? none : a;
    basic_.back() = time_left();
    for (Index variable = size_; variable < time(); ++variable) {
      if (variable >= 2 * size_ || p[variable - size_] > 0) make_basic(variable);
    }
    for (Index e = 0; e + 1 < start_.equations(); ++e) {
      const Index a = basic_[e] % size_;
      start_(e, start_.variables()) = std::max(basic_[e] < size_ ? -gains[a] / scale_ : p[a], 0.0) +
                                      tie_break * std::sqrt(static_cast<double>(a + 1));
      // A best utility may have either sign, so its equation never ends a piece.
      for (Index k = 0; basic_[e] >= 2 * size_ && k <= start_.variables(); ++k) start_(e, k) = 0;
    }
  }

  /// Nothing if the path turns back to t = 0: the equilibrium has met another, and both vanish.
  [[nodiscard]] std::optional<Eigen::VectorXd> after(const Eigen::VectorXd& shift) const {
    Tableau tableau = start_;
    std::vector<Index> basic = basic_;
    for (Index e = 0; e + 1 < tableau.equations(); ++e)
      tableau(e, time()) = dot(&tableau(e, 0), shift.data(), size_) / scale_;
    Index entering = time();
    for (Index piece = 0; piece < pieces_an_action * size_; ++piece) {
      const std::optional<Index> equation = blocking_equation(tableau, entering);
      if (!equation || basic[*equation] == time()) break;
      tableau.pivot(*equation, entering);
      const Index leaving = std::exchange(basic[*equation], entering);
      if (leaving == time_left()) return mixture(tableau, basic);
      entering = (leaving + size_) % (2 * size_);
    }
    return std::nullopt;
  }

 private:
  static constexpr Index none = -1;
  /// In units of the greatest slope. It keeps ties from making the equations singular, or a piece
  /// from having no length.
  static constexpr double tie_break = 1e-8;
  /// A path that is longer than this has left the equilibrium far behind.
  static constexpr Index pieces_an_action = 10;

  // The variables are s, q and each role's v, and then these two.
  [[nodiscard]] Index time() const { return start_.variables() - 2; }
  [[nodiscard]] Index time_left() const { return start_.variables() - 1; }

  /// One for each action, one for each role's total, and one for t + (1 - t).
  void write_equations(const Eigen::MatrixXd& slopes) {
    for (Index r = 0; r < std::ssize(crowd_.roles()); ++r) {
      const Crowd::Role& role = crowd_.roles()[r];
      for (Index a = role.offset; a < role.offset + role.actions; ++a) {
        for (Index b = 0; b < size_; ++b) start_(a, size_ + b) = slopes(a, b);
        start_(a, size_ + a) -= tie_break;
        start_(a, a) = start_(size_ + r, size_ + a) = 1;
        start_(a, 2 * size_ + r) = -1;
      }
    }
    for (const Index k : {time(), time_left(), start_.variables()})
      start_(start_.equations() - 1, k) = 1;
  }

  /// In the free equation that has the most of it.
  void make_basic(Index variable) {
    Eigen::ArrayXd weights(start_.equations());
    for (Index e = 0; e < weights.size(); ++e)
      weights[e] = basic_[e] == none ? std::abs(start_(e, variable)) : -1;
    const Index equation = argmax(weights);
    start_.pivot(equation, variable);
    basic_[equation] = variable;
  }

  [[nodiscard]] Eigen::VectorXd mixture(const Tableau& tableau,
                                        const std::vector<Index>& basic) const {
    Eigen::VectorXd q = filled_vector(size_);
    for (Index e = 0; e < tableau.equations(); ++e) {
      if (basic[e] >= size_ && basic[e] < 2 * size_)
        q[basic[e] - size_] = std::max(tableau(e, tableau.variables()), 0.0);
    }
    return crowd_.normalised(std::move(q));
  }

  const Crowd& crowd_;
  Index size_;
  double scale_ = 1;
  Tableau start_;
  /// The variable that each equation gives.
  std::vector<Index> basic_;
};

}  // namespace arise::detail
