#pragma once

#include <arise/search/known_game.hpp>
#include <arise/search/mixed_equilibrium.hpp>
#include <arise/search/symmetric_equilibrium.hpp>

namespace arise {

ARISE_DECL Equilibrium mixed_equilibrium(const FormulaGame& game) {
  const ProfileSpace& space = game.space();
  require_mixable(space);
  if (detail::is_crowd(space)) {
    const detail::Crowd crowd{space};
    detail::SymmetricSolver solver{
        crowd, detail::tabulated_by_profile(crowd, [&](const Profile& x, Index i) -> double {
          return game.utilities(x)[i];
        })};
    const Eigen::VectorXd p = solver
                                  .solve(detail::filled_vector(crowd.size(), 1),
                                         detail::EquilibriumTuning::crowd_starts, Random{0})
                                  .p;
    return {crowd.strategies(p), solver.loss(p)};
  }
  const Eigen::MatrixXd table = detail::exact_utilities(game);
  const auto utility = [&](Index i) -> Eigen::ArrayXd { return table.col(i); };
  const Grid grid{space};
  const MixedProfile found = detail::equilibrium_near(space, {space, utility},
                                                      grid.profile(argmin(losses(grid, utility))));
  return {found.strategies(), exact_loss(game, found)};
}

}  // namespace arise
