#include "heat_maps.hpp"

#include <cmath>
#include <string>

#include <fmt/format.h>

#include <arise/games/exact_loss.hpp>

#include "common/child.hpp"

namespace tools {
namespace {

using namespace arise;

constexpr const char* panels = R"(
set multiplot layout 2,2 title "dots: queries     line: region of interest     cross: answer" font ",12"
set palette defined (0 '#fffbe6', 1 '#9ed8b8', 2 '#2e93b8', 3 '#1b2a70')
set size square
set autoscale fix
unset key
set xlabel "player 0"
set ylabel "player 1"
array titles[4] = ["True loss", "Lower bound on the loss", "Upper bound on the loss", "Acquisition in the region"]
do for [k=1:4] {
  set title titles[k]
  plot $cells using 1:2:(column(k + 2)) with image, \
       $edges using 1:2:3:4 with vectors nohead lw 1.5 lc rgb '#d62728', \
       $queries with points pt 7 ps 0.9 lc rgb 'white', \
       $queries with points pt 7 ps 0.55 lc rgb 'black', \
       $answer with points pt 2 ps 2 lw 3 lc rgb '#ff7f0e'
}
unset multiplot
)";

std::string points(const std::string& name, const std::vector<Profile>& profiles) {
  std::string block = name + " << END\n";
  for (const Profile& x : profiles) block += fmt::format("{} {}\n", x.action(0)[0], x.action(1)[0]);
  return block + "END\n";
}

/// The sides of the cells in the region that face a cell outside it.
std::string region_edges(const Grid& grid, const Mask& inside) {
  const ActionSet& across = grid.space().actions(0);
  const ActionSet& up = grid.space().actions(1);
  const double half_width = (across.action(1)[0] - across.action(0)[0]) / 2;
  const double half_height = (up.action(1)[0] - up.action(0)[0]) / 2;
  const auto holds = [&](Index a, Index b) {
    return a >= 0 && a < across.size() && b >= 0 && b < up.size() && inside[a * up.size() + b];
  };
  std::string block = "$edges << END\n";
  for (Index k = 0; k < grid.size(); ++k) {
    if (!inside[k]) continue;
    const Profile at = grid.profile(k);
    const double x = at.action(0)[0];
    const double y = at.action(1)[0];
    for (const int side : {-1, 1}) {
      if (!holds(at.index(0) + side, at.index(1))) {
        block +=
            fmt::format("{} {} 0 {}\n", x + side * half_width, y - half_height, 2 * half_height);
      }
      if (!holds(at.index(0), at.index(1) + side)) {
        block +=
            fmt::format("{} {} {} 0\n", x - half_width, y + side * half_height, 2 * half_width);
      }
    }
  }
  return block + "END\n";
}

}  // namespace

void require_drawable(const ProfileSpace& space) {
  detail::require(space.players() == 2 && space.dimension() == 2 && space.actions(0).size() > 1 &&
                      space.actions(1).size() > 1,
                  "heat maps need two players with at least two scalar actions each");
}

void draw_heat_maps(const std::string& file, const FormulaGame& game, const Bounds& loss,
                    const Mask& region, const Eigen::ArrayXd& acquisition,
                    const std::vector<Profile>& queries, const Profile& answer) {
  const Grid grid{game.space()};
  const Eigen::ArrayXd truth = exact_losses(game);
  std::string script = "set terminal pngcairo size 1000,900 font ',10'\n$cells << END\n";
  for (Index k = 0; k < grid.size(); ++k) {
    const Profile x = grid.profile(k);
    script += fmt::format("{} {} {} {} {} {}\n", x.action(0)[0], x.action(1)[0], truth[k],
                          loss.lower[k], loss.upper[k], region[k] ? acquisition[k] : std::nan(""));
  }
  script += "END\n" + region_edges(grid, region) + points("$queries", queries) +
            points("$answer", {answer}) + panels;

  write_file(file, gnuplot(script));
}

}  // namespace tools
