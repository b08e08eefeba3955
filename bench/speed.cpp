// Google Benchmark cases over N profiles and t observations. Arguments: actions a player, t.

#include <chrono>
#include <cstdio>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>

#include <arise/arise.hpp>
#include <arise/io/json.hpp>

#include "memory.hpp"

namespace {

using namespace arise;

constexpr double length_scale = 0.3;
constexpr double noise_deviation = 0.025;
constexpr double usual_beta = 4;
const ModelOptions as_given{.fitting = Fitting::fixed, .standardise = false};

PlayerProduct fixed_kernel() {
  return {{SquaredExponential{length_scale}, 1}, {SquaredExponential{length_scale}, 1}};
}

/// The saddle game with `calls` results at distinct random profiles.
struct Problem {
  Problem(Index points, Index calls)
      : game{games::saddle({.points = points, .noise = noise_deviation})} {
    const Grid grid{game.space()};
    const std::vector<Index> order = random.permutation(grid.size());
    for (Index k = 0; k < calls; ++k) data.push_back(call(grid.profile(order[k])));
  }

  Evaluation call(const Profile& x) {
    return {x,
            {game.simulate(x, random),
             Eigen::VectorXd::Constant(2, noise_deviation * noise_deviation)}};
  }

  [[nodiscard]] Posterior posterior() const {
    Posterior out{game.space(), as_given, fixed_kernel()};
    for (const Evaluation& each : data) out.add(each.profile, each.outcome);
    return out;
  }

  FormulaGame game;
  Random random{1};
  std::vector<Evaluation> data;
};

/// One new observation, then the bounds, the region, the acquisition and the next query. The model
/// is put back every ten rounds, so that t stays within 5 of the argument.
void arise_round(benchmark::State& state) {
  Problem problem{state.range(0), state.range(1) - 5};
  const Posterior start = problem.posterior();
  AriseRule rule;
  benchmark::DoNotOptimize(rule.next({start}, problem.random));
  Posterior posterior = start;
  int rounds = 0;
  for ([[maybe_unused]] auto step : state) {
    const Evaluation latest = problem.call(problem.game.space().random_profile(problem.random));
    posterior.add(latest.profile, latest.outcome);
    benchmark::DoNotOptimize(rule.next({posterior}, problem.random));
    if (++rounds % 10 != 0) continue;
    state.PauseTiming();
    posterior = start;
    state.ResumeTiming();
  }
}

/// Every mean and variance of both players, and the loss bounds, as after a change of
/// hyperparameters.
void refit(benchmark::State& state) {
  const Posterior start = Problem{state.range(0), state.range(1)}.posterior();
  for ([[maybe_unused]] auto step : state) {
    Posterior posterior = start;
    benchmark::DoNotOptimize(posterior);
    benchmark::DoNotOptimize(loss_bounds(posterior.grid(), {posterior, usual_beta}));
  }
}

/// The default model's hyperparameters for both players, from every start.
void hyperparameter_fit(benchmark::State& state) {
  const Problem problem{state.range(0), state.range(1)};
  Posterior start{problem.game.space(), {.who_bids_more = false}};
  for (const Evaluation& each : problem.data) start.add(each.profile, each.outcome.utilities);
  for ([[maybe_unused]] auto step : state) {
    Posterior posterior = start;
    posterior.fit();
    benchmark::DoNotOptimize(posterior.noise_variance(0));
  }
}

/// The first player's squared exponential kernel, by maximum likelihood.
GaussianProcess<SquaredExponential> unfitted(const Problem& problem) {
  GaussianProcess process{SquaredExponential{length_scale, length_scale}};
  for (const Evaluation& each : problem.data)
    process.add(Eigen::Vector2d{each.profile.action(0)[0], each.profile.action(1)[0]},
                each.outcome.utilities[0]);
  return process;
}

constexpr FitOptions likelihood_alone{.priors = false, .tolerance = 1e-4};

void plain_fit(benchmark::State& state) {
  const GaussianProcess start = unfitted({state.range(0), state.range(1)});
  for ([[maybe_unused]] auto step : state) {
    GaussianProcess process = start;
    process.fit(likelihood_alone);
    benchmark::DoNotOptimize(process);
  }
}

/// The yardstick: Eigen's own product, at the size of one player's update on a million profiles.
void eigen_product(benchmark::State& state) {
  const Eigen::MatrixXd table = Eigen::MatrixXd::Random(1000, 200);
  const Eigen::MatrixXd other = table.transpose();
  Eigen::MatrixXd out(1000, 1000);
  for ([[maybe_unused]] auto step : state) {
    out.noalias() = table * other;
    benchmark::DoNotOptimize(out.data());
  }
}

BENCHMARK(eigen_product)->Unit(benchmark::kMillisecond);
BENCHMARK(plain_fit)->ArgsProduct({{101}, {100, 200}})->Unit(benchmark::kMillisecond);
BENCHMARK(arise_round)->ArgsProduct({{101, 1000}, {100, 200}})->Unit(benchmark::kMillisecond);
BENCHMARK(refit)->ArgsProduct({{101, 1000}, {100, 200}})->Unit(benchmark::kMillisecond);
BENCHMARK(hyperparameter_fit)->ArgsProduct({{101}, {50, 100, 200}})->Unit(benchmark::kMillisecond);

/// The data of a case and a sample of our bounds, for a peer to recompute.
void print_problem(Index points, Index calls) {
  const Problem problem{points, calls};
  const Posterior posterior = problem.posterior();
  const Bounds loss = loss_bounds(posterior.grid(), utility_bounds(posterior, usual_beta));
  io::Json out{{"points", points},
               {"length_scale", length_scale},
               {"noise", noise_deviation},
               {"beta", usual_beta}};
  GaussianProcess process = unfitted(problem);
  process.fit(likelihood_alone);
  out["evidence"] = process.marginal_likelihood().log_likelihood;
  for (const Evaluation& each : problem.data) {
    out["indices"].push_back(each.profile.indices());
    out["utilities"].push_back(io::to_json(each.outcome.utilities));
  }
  for (Index k = 0; k < loss.lower.size(); k += loss.lower.size() / 997) {
    out["bounds"].push_back({k, loss.lower[k], loss.upper[k]});
  }
  std::puts(out.dump().c_str());
}

/// What a whole run on Cournot competition costs, with the default model.
void print_run(std::string_view rule, Index players, Index actions, int calls) {
  const auto space = ProfileSpace::repeated(
      ActionSet::linspace(0, 1.5 / static_cast<double>(players), actions), players);
  std::set<Profile> distinct;
  const auto simulate = [&](const Query& query) -> Eigen::VectorXd {
    distinct.insert(query.profile);
    Eigen::VectorXd quantity(players);
    for (Index i = 0; i < players; ++i) quantity[i] = query.profile.action(i)[0];
    return (0.9 - quantity.sum()) * quantity + 0.002 * Random{query.seed}.normals(players);
  };
  const auto start = std::chrono::steady_clock::now();
  benchmark::DoNotOptimize(solve(space, simulate, {.budget = calls}, NamedRule{rule}));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::puts(io::Json{{"seconds", elapsed.count()},
                     {"megabytes", bench::peak_megabytes()},
                     {"distinct", distinct.size()}}
                .dump()
                .c_str());
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "problem") {
    print_problem(std::stoi(words[1]), std::stoi(words[2]));
  } else if (words.size() == 5 && words[0] == "run") {
    print_run(words[1], std::stoi(words[2]), std::stoi(words[3]), std::stoi(words[4]));
  } else {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    benchmark::RunSpecifiedBenchmarks();
  }
}
