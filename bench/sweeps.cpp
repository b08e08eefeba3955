// Sweeps a market over the values of its parameter, and prints a CSV row for each value and seed.

#include <atomic>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <arise/arise.hpp>
#include <arise/study/sweep.hpp>

#include "suite/cases.hpp"

namespace {

using namespace arise;

struct SweepPlan {
  std::string game;
  std::vector<double> values;
  std::optional<double> epsilon;
  int budget = 20'000;
  bool apart = false;
  std::uint64_t first_seed = 0;
  std::size_t seeds = 20;
};

/// How many of the intervals miss these true utilities and their sum, and the width for the sum.
std::string interval_cells(const Outcomes& outcomes, const Eigen::VectorXd& truth, double slack) {
  if (!(outcomes.welfare.width() < infinity)) return ",";
  const auto misses = [&](Interval interval, double value) {
    return value < interval.lower - slack || value > interval.upper + slack ? 1 : 0;
  };
  int count = misses(outcomes.welfare, truth.sum());
  for (Index i = 0; i < truth.size(); ++i) count += misses(outcomes.utilities[i], truth[i]);
  return fmt::format("{},{:.4g}", count, outcomes.welfare.width());
}

std::string sweep_rows(const SweepPlan& plan, const std::map<double, bench::Case>& games,
                       std::uint64_t seed) {
  const bench::Case& first = games.begin()->second;
  const auto simulate = [&](const Query& query) {
    return games.at(query.parameters.at("value")).simulator(query);
  };
  const Options options{.budget = plan.budget / (plan.apart ? static_cast<int>(games.size()) : 1),
                        .epsilon = plan.epsilon.value_or(*first.options.epsilon),
                        .seed = seed};
  std::vector<SweepPoint> points;
  if (!plan.apart) points = sweep(first.truth.space(), simulate, "value", plan.values, options);
  for (const double value : plan.apart ? plan.values : std::vector<double>{})
    points.push_back(sweep(first.truth.space(), simulate, "value", {value}, options).front());
  std::string rows;
  Eigen::VectorXd before;
  for (const SweepPoint& point : points) {
    const bench::Case& game = games.at(point.parameters.at("value"));
    const Eigen::VectorXd truth = game.truth.utilities(point.result.profile);
    // The markets find their prices by halving, to about this.
    const double slack = 1e-6 * truth.cwiseAbs().sum();
    rows += fmt::format("{},{},{},{},{:.6g},{},{},{},{}\n", seed, point.parameters.at("value"),
                        point.result.evaluations, name(point.result.stop), game.loss(point.result),
                        *options.epsilon, truth.size() + 1,
                        interval_cells(point.result.outcomes, truth, slack),
                        point.change ? interval_cells(*point.change, truth - before, slack) : ",");
    before = truth;
  }
  return rows;
}

}  // namespace

int main(int argc, char** argv) {
  SweepPlan plan;
  CLI::App app{
      "Sweeps a market, and prints the calls, the true losses and the intervals' misses as CSV."};
  app.add_option("--games", plan.game, "A market, or with one value, any case")->required();
  app.add_option("--values", plan.values)->required()->delimiter(',');
  app.add_option("--epsilon", plan.epsilon, "In place of the game's own");
  app.add_option("--budget", plan.budget);
  app.add_option("--apart", plan.apart,
                 "Solve each value by itself, on an even share of the budget");
  app.add_option("--first-seed", plan.first_seed);
  app.add_option("--seeds", plan.seeds);
  CLI11_PARSE(app, argc, argv);
  std::map<double, bench::Case> games;
  for (const double value : plan.values)
    games.emplace(value, plan.values.size() > 1 ? bench::market_at(plan.game, value)
                                                : bench::make_case(plan.game, 0));

  std::vector<std::string> rows(plan.seeds);
  std::atomic<std::size_t> next = 0;
  std::vector<std::thread> threads(std::max(std::thread::hardware_concurrency(), 1U));
  for (std::thread& thread : threads) {
    thread = std::thread{[&] {
      for (std::size_t k = next++; k < rows.size(); k = next++)
        rows[k] = sweep_rows(plan, games, plan.first_seed + k);
    }};
  }
  for (std::thread& thread : threads) thread.join();
  fmt::print(
      "seed,value,calls,stop,loss,epsilon,intervals,outcome_misses,outcome_width,change_misses,"
      "change_width\n");
  for (const std::string& each : rows) fmt::print("{}", each);
}
