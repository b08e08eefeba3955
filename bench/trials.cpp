// Runs rules × games × seeds and prints CSV. Each trial has its own solver, and depends only on its
// seed.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <arise/games/exact_loss.hpp>
#include <arise/solver/run.hpp>

#include "support/engine.hpp"
#include "support/suite.hpp"

namespace {

using namespace arise;

struct Plan {
  std::vector<std::string> games;
  std::vector<std::string> rules{"deviation"};
  std::vector<int> calls{100};
  std::string target = "none";
  std::uint64_t first_seed = 0;
  std::size_t seeds = 20;
  double failing = 0;
  double sleep = 0;
  int calls_at_once = 1;
  unsigned jobs = std::thread::hardware_concurrency();
};

std::string trial(const Plan& plan, const examples::SuiteGame& each, const std::string& rule,
                  std::uint64_t seed) {
  std::string rows;
  const auto start = std::chrono::steady_clock::now();
  const auto report = [&](const Result& result) {
    rows += fmt::format(
        "{},{},{},{},{},{:.6g},{},{},{:.6g},{},{:.3f},\"{}\"\n", each.name, rule, plan.target, seed,
        result.evaluations, exact_loss(each.game, result.answer(each.game.space())),
        name(result.stop), result.loss_bound ? fmt::format("{:.6g}", *result.loss_bound) : "",
        result.model_loss.upper, each.epsilon,
        std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count(),
        detail::text(result.profile));
  };
  Options options{.budget = plan.calls.back(),
                  .initial = each.initial,
                  .seed = seed,
                  .jobs = plan.calls_at_once};
  if (plan.target != "none") options.epsilon = each.epsilon;
  if (plan.target == "quick") options.audit = Audit::quick;
  if (plan.target == "verify") {
    options.verify = Verification{};
    options.noise = each.game.noise();
  }
  options.observer = [&](const Progress& progress) {
    if (std::count(plan.calls.begin(), plan.calls.end() - 1, progress.evaluations) > 0)
      report(progress.result());
    return Next::proceed;
  };
  examples::Engine engine{each.game.space(), options, NamedRule{rule}};
  report(run(engine, [&](const Query& query) {
    std::this_thread::sleep_for(std::chrono::duration<double>{plan.sleep});
    Random random{query.seed};
    if (random.stream(1).uniform() < plan.failing) throw std::runtime_error{"failed at random"};
    return each.game.simulate(query.profile, random);
  }));
  return rows;
}

void run_all(const Plan& plan) {
  fmt::print(
      "game,rule,target,seed,calls,loss,stop,loss_bound,model_upper,epsilon,seconds,profile\n");
  std::vector<std::string> rows(plan.games.size() * plan.rules.size() * plan.seeds);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t k = next++; k < rows.size(); k = next++) {
      const std::size_t pair = k / plan.seeds;
      rows[k] = trial(plan, examples::suite_game(plan.games[pair / plan.rules.size()]),
                      plan.rules[pair % plan.rules.size()], plan.first_seed + k % plan.seeds);
    }
  };
  std::vector<std::thread> threads(std::max(plan.jobs, 1U));
  for (std::thread& thread : threads) thread = std::thread{work};
  for (std::thread& thread : threads) thread.join();
  for (const std::string& each : rows) fmt::print("{}", each);
}

}  // namespace

int main(int argc, char** argv) {
  Plan plan;
  for (const examples::SuiteGame& each : examples::suite()) plan.games.push_back(each.name);
  std::vector<std::string> known = plan.games;
  for (const auto* more : {&examples::reach_suite(), &examples::mixed_suite()}) {
    for (const examples::SuiteGame& each : *more) known.push_back(each.name);
  }
  CLI::App app{"Runs rules on the benchmark games and prints the true losses as CSV."};
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--games", plan.games)->check(CLI::IsMember(known));
  app.add_option("--rules", plan.rules)->check(CLI::IsMember(examples::rule_names()));
  app.add_option("--calls", plan.calls, "When to report; the greatest is the budget")
      ->check(CLI::PositiveNumber);
  app.add_option("--target", plan.target, "Stop at each game's epsilon, by this check")
      ->check(CLI::IsMember({"none", "full", "quick", "verify"}));
  app.add_option("--sleep", plan.sleep, "Seconds that each call takes")
      ->check(CLI::Range(0.0, 60.0));
  app.add_option("--calls-at-once", plan.calls_at_once)->check(CLI::Range(1, 1024));
  app.add_option("--failing", plan.failing, "The share of calls that fail at random")
      ->check(CLI::Range(0.0, 0.5));
  app.add_option("--first-seed", plan.first_seed);
  app.add_option("--seeds", plan.seeds)->check(CLI::Range(1, 1'000'000));
  app.add_option("--jobs", plan.jobs, "Trials at once")->check(CLI::Range(1, 1024));
  CLI11_PARSE(app, argc, argv);
  std::sort(plan.calls.begin(), plan.calls.end());
  run_all(plan);
}
