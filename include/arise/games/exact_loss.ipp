#pragma once

#include <vector>

#include <Eigen/Core>

#include <arise/games/exact_loss.hpp>
#include <arise/space/line_maximum.hpp>
#include <arise/space/situations.hpp>

namespace arise {

ARISE_DECL double exact_loss(const FormulaGame& game, const MixedProfile& x) {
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
    const std::vector<Term> faced = detail::situations(space, x, i, pools);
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

}  // namespace arise
