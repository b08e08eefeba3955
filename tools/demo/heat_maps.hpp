#pragma once

#include <string>
#include <vector>

#include <arise/games/formula_game.hpp>
#include <arise/paper/utility_bounds.hpp>

namespace tools {

/// Throws unless the game has two players with at least two scalar actions each.
void require_drawable(const arise::ProfileSpace& space);

/// Has gnuplot draw the true loss, its two bounds and the acquisition to a PNG file.
void draw_heat_maps(const std::string& file, const arise::FormulaGame& game,
                    const arise::Bounds& loss, const arise::Mask& region,
                    const Eigen::ArrayXd& acquisition, const std::vector<arise::Profile>& queries,
                    const arise::Profile& answer);

}  // namespace tools
