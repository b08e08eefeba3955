// Runs rules × games × seeds and prints CSV. Each trial has its own solver, and depends only on its
// seed.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <arise/arise.hpp>
#include <arise/games/exact_loss.hpp>
#include <arise/solver/run.hpp>

#include "memory.hpp"
#include "suite/cases.hpp"
#include "suite/suite.hpp"

namespace {

using namespace arise;

struct Plan {
  std::vector<std::string> games;
  std::vector<std::string> rules{"deviation"};
  std::vector<int> calls;
  std::string target = "none";
  std::uint64_t first_seed = 0;
  std::size_t seeds = 20;
  bool state_noise = false;
  bool floor = false;
  bool errors = false;
  bool shared_seeds = true;
  double beta = AriseOptions{}.beta;
  double tighten = 1;
  double failing = 0;
  double sleep = 0;
  int calls_at_once = 1;
  std::optional<int> equilibria;
  std::optional<double> rarest;
  unsigned jobs = std::thread::hardware_concurrency();
};

/// Σ max(1, 2σ²·ln(1/δ) / Δ²) over the deviations from `x`: the calls that a test of each would
/// need if it knew σ, the deviation of a paired difference, and Δ, the slack under an even split of
/// what the true gains leave of ε.
double floor_calls(const bench::Case& game, const Profile& x) {
  constexpr Seed samples = 200;
  const ProfileSpace& space = game.truth.space();
  const double spare =
      (*game.options.epsilon - exact_loss(game.truth, x)) / static_cast<double>(x.players());
  double calls = 0;
  for (Index i = 0; i < x.players(); ++i) {
    Eigen::ArrayXd utility(space.actions(i).size());
    for (Index a = 0; a < utility.size(); ++a)
      utility[a] = game.truth.utilities(space.deviate(x, i, a))[i];
    for (Index a = 0; a < utility.size(); ++a) {
      Sample paired;
      for (Seed seed = 0; a != x.index(i) && seed < samples; ++seed)
        paired.add(game.simulator({0, space.deviate(x, i, a), seed}).utilities[i] -
                   game.simulator({0, x, seed}).utilities[i]);
      const double slack = utility.maxCoeff() + spare - utility[a];
      if (a != x.index(i))
        calls += std::max(
            -2 * paired.scatter / samples * std::log(game.options.delta) / (slack * slack), 1.0);
    }
  }
  return calls;
}

/// How far each utility and gain that the command prints lies from the truth, and its error.
std::string error_cells(const bench::Case& game, const AnySolver& solver, const Result& result) {
  constexpr std::size_t printed_gains = 3;
  const MixedProfile x = result.answer(solver.space());
  std::vector<Gain> gains = solver.gains(x);
  std::sort(gains.begin(), gains.end(),
            [](const Gain& a, const Gain& b) { return a.upper() > b.upper(); });
  std::string of_utilities;
  std::string of_gains;
  for (const std::vector<Index>& twins : solver.space().twins(result.profile)) {
    const Index i = twins[0];
    const Eigen::VectorXd paid = game.payoffs(result, i);
    const double own = x.mixes(i) ? paid.dot(x.strategies()[i]) : paid[result.profile.index(i)];
    const PlayerSummary& player = result.players[i];
    of_utilities += fmt::format("{:.4g} {:.4g} ", player.utility - own, player.standard_error);
    std::size_t count = 0;
    for (const Gain& each : gains) {
      if (each.player == i && each.probability < 1 && count++ < printed_gains)
        of_gains += fmt::format("{:.4g} {:.4g} ", each.gain - (paid[each.profile.index(i)] - own),
                                each.standard_error);
    }
  }
  return of_utilities + ',' + of_gains;
}

Options options_for(const Plan& plan, const bench::Case& game) {
  Options options = game.options;
  if (!plan.calls.empty()) options.budget = plan.calls.back();
  options.model.shared_seeds = plan.shared_seeds;
  options.jobs = plan.calls_at_once;
  options.equilibria = plan.equilibria;
  options.rarest = plan.rarest;
  options.epsilon = *options.epsilon / plan.tighten;
  options.best_bound = plan.target == "best";
  if (plan.target == "none" || options.best_bound) options.epsilon.reset();
  if (plan.target == "quick") options.audit = Audit::quick;
  if (plan.target == "verify" && !options.verify) options.verify = Verification{};
  if (plan.state_noise) options.noise = game.truth.noise();
  return options;
}

std::string trial(const Plan& plan, const std::string& game_name, const std::string& rule,
                  std::uint64_t seed) {
  const bench::Case game = bench::make_case(game_name, seed);
  std::string rows;
  const auto start = std::chrono::steady_clock::now();
  AnySolver engine{game.truth.space(), options_for(plan, game),
                   rule == "arise" ? NamedRule{AriseRule{{.beta = plan.beta}}} : NamedRule{rule}};
  const auto report = [&](const Result& result) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    rows += fmt::format(
        "{},{},{},{},{},{:.6g},{},{},{:.6g},{},{:.3f},{:.0f},{:.0f},{},{:.3g},{},{},{},\"{}\"\n",
        game_name, rule, plan.target, seed, result.evaluations, game.loss(result),
        name(result.stop), result.loss_bound ? fmt::format("{:.6g}", *result.loss_bound) : "",
        result.model_loss.upper, *game.options.epsilon, elapsed.count(), bench::peak_megabytes(),
        plan.floor && result.stop == Stop::target_reached ? floor_calls(game, result.profile) : 0,
        result.equilibria.size(), result.check ? result.check->rarest.value_or(1) : 1,
        result.forecast.value_or(Interval{0}).lower, result.forecast.value_or(Interval{}).upper,
        plan.errors ? error_cells(game, engine, result) : ",", detail::text(result.profile));
  };
  engine.observe([&](const Progress& progress) {
    if (progress.evaluations < engine.options().budget &&
        std::count(plan.calls.begin(), plan.calls.end(), progress.evaluations) > 0)
      report(progress.result());
    return Next::proceed;
  });
  report(run(engine, [&](const Query& query) {
    std::this_thread::sleep_for(std::chrono::duration<double>{plan.sleep});
    if (Random{seed}.stream(query.id).uniform() < plan.failing)
      throw std::runtime_error{"failed at random"};
    return game.simulator(query);
  }));
  return rows;
}

void run_all(const Plan& plan) {
  fmt::print(
      "game,rule,target,seed,calls,loss,stop,loss_bound,model_upper,epsilon,seconds,"
      "megabytes,floor,equilibria,rarest,forecast_lower,forecast_upper,utility_errors,gain_errors,"
      "profile\n");
  std::vector<std::string> rows(plan.games.size() * plan.rules.size() * plan.seeds);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t k = next++; k < rows.size(); k = next++) {
      const std::size_t pair = k / plan.seeds;
      rows[k] = trial(plan, plan.games[pair / plan.rules.size()],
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
  for (const bench::SuiteGame& each : bench::suite()) plan.games.push_back(each.name);
  std::vector<std::string> known;
  for (const bench::NamedCase& each : bench::all_cases()) known.push_back(each.name);
  CLI::App app{"Runs rules on the benchmark games and prints the true losses as CSV."};
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--games", plan.games)->check(CLI::IsMember(known));
  app.add_option("--rules", plan.rules)
      ->check(CLI::IsMember(
          std::vector<std::string>(NamedRule::names.begin(), NamedRule::names.end())));
  app.add_option("--beta", plan.beta, "The beta of the rule arise")->check(CLI::Range(0.0, 1e6));
  app.add_option("--calls", plan.calls,
                 "When to report; the greatest is the budget, or else the game's own")
      ->check(CLI::PositiveNumber);
  app.add_option("--target", plan.target, "Stop at each game's epsilon, by this check")
      ->check(CLI::IsMember({"none", "full", "quick", "verify", "best"}));
  app.add_option("--state-noise", plan.state_noise, "Tell the solver the noise of a formula game");
  app.add_option("--shared-seeds", plan.shared_seeds, "Let the search pair its calls");
  app.add_option("--floor", plan.floor, "Work out the fewest calls that could check each answer");
  app.add_option("--errors", plan.errors, "Compare the printed utilities and gains with the truth");
  app.add_option("--sleep", plan.sleep, "Seconds that each call takes")
      ->check(CLI::Range(0.0, 60.0));
  app.add_option("--calls-at-once", plan.calls_at_once)->check(CLI::Range(1, 1024));
  app.add_option("--failing", plan.failing, "The share of calls that fail at random")
      ->check(CLI::Range(0.0, 0.5));
  app.add_option("--equilibria", plan.equilibria, "How many to look for")
      ->check(CLI::Range(1, 100));
  app.add_option("--rarest", plan.rarest, "The share of the rarest outcome that a check must see");
  app.add_option("--tighten", plan.tighten, "Divide each target by this")
      ->check(CLI::PositiveNumber);
  app.add_option("--first-seed", plan.first_seed);
  app.add_option("--seeds", plan.seeds)->check(CLI::Range(1, 1'000'000));
  app.add_option("--jobs", plan.jobs, "Trials at once")->check(CLI::Range(1, 1024));
  CLI11_PARSE(app, argc, argv);
  std::sort(plan.calls.begin(), plan.calls.end());
  run_all(plan);
}
