#include "suite/suite.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <arise/games/budget_allocation.hpp>
#include <arise/games/hotelling.hpp>
#include <arise/games/payoff_table.hpp>
#include <arise/games/rock_paper_scissors.hpp>
#include <arise/games/saddle.hpp>

#include "suite/rough_table.hpp"

namespace bench {
namespace {

using arise::ActionSet;
using arise::FormulaGame;
using arise::Profile;
using Pair = Eigen::Vector2d;

FormulaGame duel(const ActionSet& first, const ActionSet& second, Pair (*payoffs)(double, double),
                 double noise) {
  return {arise::ProfileSpace{first, second},
          [payoffs](const Profile& x) -> Eigen::VectorXd {
            return payoffs(x.action(0)[0], x.action(1)[0]);
          },
          noise};
}

FormulaGame duel(const ActionSet& both, Pair (*payoffs)(double, double), double noise) {
  return duel(both, both, payoffs, noise);
}

/// Each wants to be near the other, and near one of three customary places.
Pair conventions(double a, double b) {
  const auto custom = [](double own) {
    return 0.05 * own - 0.1 * std::cos(6 * std::numbers::pi * own);
  };
  const double discord = 2 * (a - b) * (a - b);
  return {custom(a) - discord, custom(b) - discord};
}

/// 1 if a is above b, and a half if they tie.
double wins(double a, double b) { return a == b ? 0.5 : static_cast<double>(a > b); }

/// Problem P1 of Picheny, Binois and Habbal (2019), negated so that both players maximise.
Pair p1(double a, double b) {
  using std::numbers::pi;
  const double ripple = (1 - 1 / (8 * pi)) * std::cos(a) + 1;
  const double valley = b - 5.1 * std::pow(a / (2 * pi), 2) - 6;
  return {-std::pow(valley + 5 / pi * a, 2) - 10 * ripple,
          std::sqrt((10.5 - a) * (a + 5.5) * (b + 0.5)) + valley * valley / 30 + ripple / 3};
}

/// A contest for prizes of 1 and 0.6, won in proportion to effort.
Pair tullock(double a, double b) {
  const double chance = a + b > 0 ? a / (a + b) : 0.5;
  return {chance - a, 0.6 * (1 - chance) - b};
}

/// The lower price takes the market.
Pair bertrand(double a, double b) {
  return {wins(b, a) * (a - 0.2) * (1 - a), wins(a, b) * (b - 0.2) * (1 - b)};
}

/// Both get the lower claim, and the higher claimant pays the other 3.
Pair traveller(double a, double b) {
  const double reward = 6 * wins(b, a) - 3;
  return {std::min(a, b) + reward, std::min(a, b) - reward};
}

/// First price, with values 1 and 0.7.
Pair auction(double a, double b) { return {wins(a, b) * (1 - a), wins(b, a) * (0.7 - b)}; }

Pair duopoly(double a, double b) { return {a * (1 - a - b), b * (0.9 - a - b)}; }

/// A firm that produces nothing avoids its fixed cost.
Pair entry(double a, double b) { return duopoly(a, b) - Pair{a > 0 ? 0.03 : 0, b > 0 ? 0.11 : 0}; }

/// The second firm gets a rebate at exactly one quantity.
Pair truckload(double a, double b) {
  return duopoly(a, b) + Pair{0, std::abs(b - 0.16) < 1e-9 ? 0.05 : 0};
}

FormulaGame cournot3() {
  return {arise::ProfileSpace::repeated(ActionSet::linspace(0, 0.5, 21), 3),
          [](const Profile& x) -> Eigen::VectorXd {
            const Eigen::Array3d quantity{x.action(0)[0], x.action(1)[0], x.action(2)[0]};
            return quantity * (std::max(1 - quantity.sum(), 0.0) - Eigen::Array3d{0.1, 0.15, 0.25});
          },
          0.01};
}

/// Cournot competition with these unit costs, and 101 quantities up to `most`.
FormulaGame oligopoly(const Eigen::ArrayXd& costs, double most) {
  return {arise::ProfileSpace::repeated(ActionSet::linspace(0, most, 101), costs.size()),
          [costs](const Profile& x) -> Eigen::VectorXd {
            Eigen::ArrayXd quantity(costs.size());
            for (arise::Index i = 0; i < costs.size(); ++i) quantity[i] = x.action(i)[0];
            return quantity * (1 - quantity.sum() - costs);
          },
          0.002};
}

FormulaGame saddle_on(const ActionSet& actions, const std::vector<double>& first,
                      const std::vector<double>& second, double noise) {
  return {arise::ProfileSpace{actions, actions},
          [first, second](const Profile& x) -> Eigen::VectorXd {
            double value = 0;
            for (arise::Index c = 0; c < x.action(0).size(); ++c)
              value +=
                  std::pow(x.action(1)[c] - second[c], 2) - std::pow(x.action(0)[c] - first[c], 2);
            return Pair{value, -value};
          },
          noise};
}

Pair hands(double a, double b) {
  const double score = std::fmod(a - b + 4, 3) - 1;
  return {score, -score};
}

/// Both pay their bids, for prizes of 1 and 0.85.
Pair all_pay(double a, double b) { return {wins(a, b) - a, 0.85 * wins(b, a) - b}; }

/// Jordan's matching pennies: two players want to match the next, and the third to differ from the
/// first.
FormulaGame pennies3() {
  return {arise::ProfileSpace::repeated(ActionSet::named({"heads", "tails"}), 3),
          [](const Profile& x) -> Eigen::VectorXd {
            return Eigen::Array<bool, 3, 1>{x.index(0) == x.index(1), x.index(1) == x.index(2),
                                            x.index(2) != x.index(0)}
                .cast<double>();
          },
          0.1};
}

/// Five players share a good of 1 if anyone provides it, at a cost of 0.3.
FormulaGame volunteer() {
  return {arise::ProfileSpace::repeated(ActionSet::named({"wait", "help"}), 5),
          [](const Profile& x) -> Eigen::VectorXd {
            Eigen::ArrayXd helps(x.players());
            for (arise::Index i = 0; i < x.players(); ++i) helps[i] = x.action(i)[0];
            return helps.maxCoeff() - 0.3 * helps;
          },
          0.05};
}

FormulaGame of_one_role(const FormulaGame& game) {
  return game.on(game.space().with_roles(std::vector<std::string>(game.space().players(), "all")));
}

FormulaGame rough() {
  return arise::games::payoff_table(
      arise::ProfileSpace::repeated(ActionSet::linspace(0, 11, 12), 2),
      Eigen::Map<const Eigen::MatrixXd>(rough_table.data(), 2, 144).transpose(), 0.025);
}

}  // namespace

const std::vector<SuiteGame>& suite() {
  namespace games = arise::games;
  const auto range = ActionSet::linspace;
  static const std::vector<SuiteGame> all{
      {"saddle", games::saddle(), 0.03},
      {"rps", games::rock_paper_scissors(), 0.15},
      {"rps10", games::rock_paper_scissors({.resolution = 10}), 0.35},
      {"hotelling2", games::hotelling(), 0.04},
      {"hotelling3", games::hotelling({.players = 3, .side = 5}), 0.1},
      {"budget2", games::budget_allocation(), 0.05},
      {"budget3", games::budget_allocation({.players = 3, .total = 4}), 0.05},
      {"p1", duel(range(-5, 10, 31), range(0, 15, 31), p1, 0), 0.3, 6},
      {"cournot3", cournot3(), 0.01},
      {"tullock", duel(range(0, 0.8, 41), tullock, 0.01), 0.02},
      {"bertrand", duel(range(0, 1, 31), bertrand, 0.005), 0.02},
      {"rough", rough(), 0.15},
      {"traveller", duel(range(2, 50, 49), traveller, 0.4), 1},
      {"auction", duel(range(0, 1, 41), auction, 0.01), 0.03},
      {"entry", duel(range(0, 0.8, 41), entry, 0.005), 0.01},
      {"truckload", duel(range(0, 0.8, 41), truckload, 0.005), 0.01}};
  return all;
}

const std::vector<SuiteGame>& reach_suite() {
  const ActionSet unit = ActionSet::interval(0, 1);
  const ActionSet square = ActionSet::box(Pair{0, 0}, Pair{1, 1});
  static const std::vector<SuiteGame> all{
      {"cournot6", oligopoly(Eigen::ArrayXd::LinSpaced(6, 0.1, 0.2), 0.25), 0.01, 12},
      {"cournot20", of_one_role(oligopoly(Eigen::ArrayXd::Constant(20, 0.1), 0.1)), 0.05},
      {"conventions", duel(ActionSet::linspace(0, 1, 100), conventions, 0.01), 0.02},
      {"saddle-continuous", saddle_on(unit, {0.3137}, {0.7291}, 0), 0.001},
      {"saddle-plane", saddle_on(square, {0.3137, 0.7291}, {0.7291, 0.3137}, 0.025), 0.05},
      {"p1-continuous", duel(ActionSet::interval(-5, 10), ActionSet::interval(0, 15), p1, 0), 0.3,
       6},
      {"hotelling3-role", of_one_role(arise::games::hotelling({.players = 3, .side = 5})), 0.1},
      {"budget3-role", of_one_role(arise::games::budget_allocation({.players = 3, .total = 4})),
       0.05}};
  return all;
}

const std::vector<SuiteGame>& mixed_suite() {
  static const std::vector<SuiteGame> all{
      {"rps3", duel(ActionSet::named({"rock", "paper", "scissors"}), hands, 0.025), 0.03},
      {"all-pay", duel(ActionSet::linspace(0, 1, 11), all_pay, 0.025), 0.05},
      {"pennies3", pennies3(), 0.1},
      {"volunteer", of_one_role(volunteer()), 0.1}};
  return all;
}

const SuiteGame& suite_game(std::string_view name) {
  static const std::vector<SuiteGame> both = [] {
    std::vector<SuiteGame> all = suite();
    all.insert(all.end(), reach_suite().begin(), reach_suite().end());
    all.insert(all.end(), mixed_suite().begin(), mixed_suite().end());
    return all;
  }();
  std::string known;
  for (const SuiteGame& each : both) {
    if (each.name == name) return each;
    known += " " + each.name;
  }
  throw arise::InvalidInput{"there is no game '" + std::string{name} + "'; the games are" + known};
}

}  // namespace bench
