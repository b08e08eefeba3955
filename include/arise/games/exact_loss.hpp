#pragma once

#include <vector>

#include <Eigen/Core>

#include <arise/core/types.hpp>
#include <arise/games/game.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/line_maximum.hpp>
#include <arise/space/lines.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// f(x) = Σ_i [max_a u_i(a, x_-i) - u_i(x)], by trying every deviation. A continuous player's
/// best is searched for, so a narrow spike could be missed.
template <ExactGame G>
double exact_loss(const G& game, const MixedProfile& x) {
  const ProfileSpace& space = game.space();
  x.require_member(space);
  double loss = 0;
  std::vector<double> gains(space.players());
  for (Index i = 0; i < space.players(); ++i) {
    // A crowd's roles are taken on trust, for it has too many profiles.
    const bool pools = detail::is_crowd(space);
    if (pools && space.first_twin(x.likeliest(), i) != i) {
      loss += gains[space.first_twin(x.likeliest(), i)];
      continue;
    }
    const std::vector<Term> faced = x.situations(space, i, pools);
    const auto utility = [&](const Grid& line) {
      Eigen::ArrayXd values = Eigen::ArrayXd::Zero(line.size());
      for (Index a = 0; a < line.size(); ++a) {
        const Profile moved = line.profile(a);
        if (x.is_pure() && !space.is_feasible(moved)) {
          values[a] = -infinity;
          continue;
        }
        for (const Term& each : faced)
          values[a] +=
              each.weight * game.utilities(ProfileSpace::imitate(each.profile, i, moved, i))[i];
      }
      return values;
    };
    const Grid line = Grid::line(space, x.likeliest(), i);
    const Eigen::ArrayXd values = utility(line);
    const double best = line_maximum(line, values, utility).value;
    loss += gains[i] = x.mixes(i) ? ((best - values) * x.strategies()[i].array()).sum()
                                  : best - values[line.position(x.likeliest())];
  }
  return loss;
}

namespace detail {

/// A row of utilities for each position of `Grid{game.space()}`.
template <ExactGame G>
Eigen::MatrixXd exact_utilities(const G& game) {
  const Grid grid{game.space()};
  Eigen::MatrixXd table(grid.size(), grid.space().players());
  for (Index k = 0; k < grid.size(); ++k) table.row(k) = game.utilities(grid.profile(k));
  return table;
}

}  // namespace detail

/// The loss at each position of `Grid{game.space()}`.
template <ExactGame G>
Eigen::ArrayXd exact_losses(const G& game) {
  const Eigen::MatrixXd table = detail::exact_utilities(game);
  return losses(Grid{game.space()}, [&](Index i) -> Eigen::ArrayXd { return table.col(i); });
}

}  // namespace arise
