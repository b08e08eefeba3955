#include "game_figures.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "common/wording.hpp"

namespace command {
namespace {

using namespace arise;

/// The corners are at the bottom left, the bottom right and the top.
Eigen::Vector2d on_triangle(const Eigen::VectorXd& p) {
  return {p[1] + p[2] / 2, p[2] * std::numbers::sqrt3 / 2};
}

/// A game of the three actions alone. Its one player stands for the whole role.
detail::KnownGame on_face(const EstimatedGame& game, const Analysis& analysis,
                          const Triangle& triangle) {
  const detail::Crowd& crowd = game.means().crowd();
  const detail::Crowd::Role& role = crowd.role_of(triangle.player);
  Eigen::VectorXd others = analysis.equilibria.empty()
                               ? crowd.normalised(Eigen::VectorXd::Ones(crowd.size()))
                               : crowd.stacked(analysis.equilibria[0].strategies);
  others.segment(role.offset, role.actions).setZero();
  return {detail::Crowd{ProfileSpace{ActionSet{0, 1, 2}}},
          [&game, &role, others, triangle](const Eigen::VectorXd& p) {
            Eigen::VectorXd whole = others;
            for (Index k = 0; k < 3; ++k) whole[role.offset + triangle.actions.at(k)] = p[k];
            const Eigen::VectorXd paid = game.means().utilities()(whole);
            Eigen::VectorXd own(3);
            for (Index k = 0; k < 3; ++k) own[k] = paid[role.offset + triangle.actions.at(k)];
            return own;
          }};
}

/// Orbits from a lattice of starts, each with an arrow at its start.
void add_orbits(Figure& figure, const detail::KnownGame& face) {
  constexpr int side = 9;
  constexpr int steps = 150;
  constexpr double longest = 0.45;
  constexpr double tolerance = 2e-4;
  constexpr double arrow = 0.025;
  std::string paths;
  std::string arrows;
  for (int k = 0; k < side * side; ++k) {
    const int a = k / side;
    const int b = k % side;
    if (a + b >= side) continue;
    detail::Orbit orbit{
        face, (Eigen::Vector3d(a, b, side - 1 - a - b).array() + 0.35).matrix() / (side + 0.05),
        tolerance};
    Eigen::Vector2d at = on_triangle(orbit.p);
    paths += fmt::format("\n{:.4f} {:.4f}\n", at[0], at[1]);
    double length = 0;
    for (int step = 0; step < steps && length < longest && orbit.advance(); ++step) {
      const Eigen::Vector2d move = on_triangle(orbit.p) - at;
      const Eigen::Vector2d head = arrow * move.normalized();
      if (step == 0)
        arrows += fmt::format("{:.4f} {:.4f} {:.4f} {:.4f}\n", at[0], at[1], head[0], head[1]);
      at += move;
      length += move.norm();
      paths += fmt::format("{:.4f} {:.4f}\n", at[0], at[1]);
    }
  }
  figure.add(paths, "with lines lc rgb '#a9b4c4' notitle");
  figure.add(arrows, fmt::format("with vectors head filled size 0.018,20 fixed {} notitle", blue));
}

/// Such as `set xtics ('rock' 0, 'paper' 1)`, for at most so many actions.
std::string action_ticks(Figure& figure, const ProfileSpace& space, Index player) {
  constexpr Index most = 45;
  const Index size = space.actions(player).size();
  std::string ticks;
  for (Index a = 0; a < size; a += 1 + (size - 1) / most)
    ticks += fmt::format("{}{} {}", a > 0 ? ", " : "",
                         figure.label(tools::describe(space.actions(player), a)), a);
  return fmt::format("({}) font ',{}'", ticks, size > most / 2 ? 10 : 13);
}

}  // namespace

Figure simplex_figure(const EstimatedGame& game, const Analysis& analysis,
                      const Triangle& triangle) {
  constexpr double listing_work = 3e9;
  const ProfileSpace& space = game.space();
  const detail::KnownGame face = on_face(game, analysis, triangle);
  Figure figure{"simplex", 680};
  figure.script =
      "unset border; unset tics; unset grid; set size ratio -1; set key top right inside vertical\n"
      "set xrange [-0.12:1.12]; set yrange [-0.08:0.94]\n";
  for (Index k = 0; k < 3; ++k) {
    const Eigen::Vector2d corner = on_triangle(Eigen::VectorXd::Unit(3, k));
    const std::string name =
        tools::describe(space.actions(triangle.player), triangle.actions.at(k));
    figure.script += fmt::format("set label {} at {},{} center font ',16'\n", figure.label(name),
                                 corner[0], corner[1] + (k == 2 ? 0.045 : -0.05));
  }
  add_orbits(figure, face);
  figure.add("0 0\n1 0\n0.5 0.8660\n0 0\n", "with lines lw 1.5 lc 'black' notitle");
  std::array<std::string, 3> marks;
  for (const Eigen::VectorXd& p : face.equilibria(listing_work, Random{0}).equilibria)
    marks.at(static_cast<std::size_t>(detail::stability_at(face, p))) +=
        fmt::format("{} {}\n", on_triangle(p)[0], on_triangle(p)[1]);
  figure.add(marks[0],
             fmt::format("with points pt 7 ps 1.5 {} title 'stable equilibrium'", orange));
  figure.add(marks[1],
             fmt::format("with points pt 13 ps 1.7 {} title 'neutral equilibrium'", orange));
  figure.add(marks[2],
             fmt::format("with points pt 6 ps 1.5 lw 2 {} title 'unstable equilibrium'", orange));
  figure.plot();
  return figure;
}

Figure heat_map(const io::GameDescription& game, const PayoffTable& table, Index player,
                const std::string& quantity) {
  const ProfileSpace& space = game.space;
  const bool is_shared = space.has_shared_roles();
  Figure figure{is_shared ? "payoffs" : fmt::format("payoffs-{}", player + 1), 680};
  std::string cells;
  Interval range{infinity, -infinity};
  for (Index a = 0; a < space.actions(0).size(); ++a) {
    for (Index b = 0; b < space.actions(1).size(); ++b) {
      const double paid = table.mean(space.profile({a, b}), player);
      detail::widen(range, paid);
      cells += fmt::format("{} {} {}\n", b, a, paid);
    }
  }
  figure.script = fmt::format(
      "unset grid; unset key; set border 0; set tics scale 0; set format cb '%.6g'\n"
      "set palette defined (0 '#b35806', 1 '#f7f7f7', 2 '#2166ac'); set cbrange [{}:{}]\n"
      "set xrange [-0.5:{}]; set yrange [{}:-0.5]; set style fill solid noborder\n",
      range.lower, range.width() > 0 ? range.upper : range.lower + 1 + std::abs(range.lower),
      static_cast<double>(space.actions(1).size()) - 0.5,
      static_cast<double>(space.actions(0).size()) - 0.5);
  figure.script += "set xtics rotate by 60 right " + action_ticks(figure, space, 1) + '\n';
  figure.script += "set ytics " + action_ticks(figure, space, 0) + '\n';
  figure.script += "set xlabel " + figure.label(is_shared ? "opponent" : game.names[1]) + '\n';
  figure.script += "set ylabel " + figure.label(is_shared ? "own strategy" : game.names[0]) + '\n';
  figure.script += "set cblabel " +
                   figure.label(is_shared ? quantity : game.names[player] + ' ' + quantity) + '\n';
  figure.add(cells, "using 1:2:(0.5):(0.5):3 with boxxyerror lc palette");
  figure.plot();
  return figure;
}

}  // namespace command
