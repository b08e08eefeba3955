#pragma once

#include <complex>
#include <cstddef>
#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/games/formula_game.hpp>
#include <arise/space/action_set.hpp>

namespace arise {
namespace detail {

using Point = std::complex<double>;
using Polygon = std::vector<Point>;

/// The part of a convex polygon that is nearer to `own` than to `rival`.
inline Polygon nearer_part(const Polygon& polygon, const Point& own, const Point& rival) {
  const auto excess = [&](const Point& p) {
    return std::real(std::conj(rival - own) * (p - (own + rival) / 2.0));
  };
  Polygon kept;
  for (std::size_t k = 0; k < polygon.size(); ++k) {
    const Point& from = polygon[k];
    const Point& to = polygon[(k + 1) % polygon.size()];
    const double start = excess(from);
    const double end = excess(to);
    if (start <= 0) kept.push_back(from);
    if (start * end < 0) kept.emplace_back(from + (to - from) * (start / (start - end)));
  }
  return kept;
}

inline double area(const Polygon& polygon) {
  double twice = 0;
  for (std::size_t k = 0; k < polygon.size(); ++k) {
    const Point& next = polygon[(k + 1) % polygon.size()];
    twice += std::imag(std::conj(polygon[k]) * next);
  }
  return twice / 2;
}

inline Eigen::VectorXd market_shares(const Profile& sites) {
  const auto site = [&](Index i) { return Point{sites.action(i)[0], sites.action(i)[1]}; };
  Eigen::VectorXd shares(sites.players());
  for (Index i = 0; i < sites.players(); ++i) {
    Polygon market{{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    double sharing = 0;
    for (Index j = 0; j < sites.players(); ++j) {
      if (site(j) == site(i)) {
        ++sharing;
      } else {
        market = nearer_part(market, site(i), site(j));
      }
    }
    shares[i] = area(market) / sharing;
  }
  return shares;
}

}  // namespace detail

namespace games {

struct HotellingOptions {
  int players = 2;
  /// Sites along each side of the unit square.
  Index side = 11;
  double noise = 0.025;
};

/// Each firm picks a site in the unit square and earns the area nearest to it. Firms on one site
/// split its area equally.
inline FormulaGame hotelling(const HotellingOptions& options = {}) {
  const ActionSet side = ActionSet::linspace(0, 1, options.side);
  return {ProfileSpace::repeated(ActionSet::grid({side, side}), options.players),
          detail::market_shares, options.noise};
}

}  // namespace games
}  // namespace arise
