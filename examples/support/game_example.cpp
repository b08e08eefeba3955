#include "support/game_example.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include <arise/games/exact_loss.hpp>
#include <arise/io/json.hpp>
#include <arise/solver/solve.hpp>

#include "support/engine.hpp"
#include "support/heat_maps.hpp"
#include "support/wording.hpp"

namespace examples {
namespace {

using namespace arise;

struct Request {
  GameSettings game;
  Options options{.seed = 1};
  std::vector<std::string> rules{"deviation", "arise"};
  bool quick = false;
  bool json = false;
  std::string plot{};
};

struct Attempt {
  std::string rule;
  Result result;
  double true_loss;
  double seconds;
};

void add_options(CLI::App& app, const GameExample& example, Request& request) {
  app.option_defaults()->always_capture_default();
  app.add_option("--budget", request.options.budget, "Simulator calls in all");
  app.add_option("--seed", request.options.seed, "Seed of the search and of the noise");
  app.add_option("--noise", request.game.noise, "Standard deviation of the simulator's noise");
  app.add_option("--size", request.game.size, example.size_meaning);
  app.add_option("--players", request.game.players, "Number of players")
      ->check(example.any_players ? CLI::Range(1, 1000) : CLI::Range(2, 2));
  app.add_option("--rule", request.rules, "Rules to run side by side")
      ->delimiter(',')
      ->check(CLI::IsMember(rule_names()));
  CLI::Option* const epsilon = app.add_option("--epsilon", request.options.epsilon,
                                              "Stop at an audited loss bound this small");
  app.add_flag("--quick-audit", request.quick, "Audit the likely spoilers only")->needs(epsilon);
  app.add_option(
      "--plot", request.plot,
      "Draw the last rule's heat maps to this PNG file (two scalar players; needs gnuplot)");
  app.add_flag("--json", request.json, "Print one JSON object");
}

Attempt solve_with(const std::string& rule, const FormulaGame& game, const Request& request) {
  std::vector<Profile> queries;
  Options options = request.options;
  options.audit = request.quick ? Audit::quick : Audit::full;
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  options.observer = [&](const Progress& progress) {
    queries.push_back(progress.query.profile);
    if (on_terminal) {
      fmt::print(stderr, "\r\033[K{} {}", rule, progress_bar(progress.evaluations, options.budget));
    }
    return Next::proceed;
  };
  const auto start = std::chrono::steady_clock::now();
  Engine engine{game.space(), options, NamedRule{rule}};
  const Result result = run(engine, simulator_of(game));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (on_terminal) fmt::print(stderr, "\r\033[K");
  if (result.profile.empty()) throw InvalidInput{result.last_error};
  if (!request.plot.empty() && &rule == &request.rules.back()) {
    draw_heat_maps(request.plot, game, engine.posterior(), queries, result.profile);
  }
  return {rule, result, exact_loss(game, result.answer(game.space())), elapsed.count()};
}

std::vector<std::string> column(const ProfileSpace& space, const Attempt& run) {
  const Result& result = run.result;
  std::string region = "-";
  if (result.region) {
    region = fmt::format("{} profiles{}", result.region->size,
                         result.region->no_equilibrium ? ", no equilibrium" : "");
  }
  return {run.rule,
          describe(space, result.answer(space)),
          fmt::format("{:.3g}", run.true_loss < 1e-14 ? 0 : run.true_loss),
          describe(result.model_loss),
          describe_bound(result),
          region,
          std::to_string(result.evaluations),
          std::string{name(result.stop)},
          fmt::format("{:.2f} s", run.seconds)};
}

void print_table(const GameExample& example, const FormulaGame& game,
                 const std::vector<Attempt>& runs) {
  fmt::print("{}: {} players, {:.12g} profiles, noise {}\n", example.title, game.space().players(),
             game.space().size(), game.noise());
  std::vector<std::vector<std::string>> rows;
  for (const char* label : {"rule", "profile", "true loss", "model interval", "audited bound",
                            "region of interest", "calls", "stop", "time"}) {
    rows.push_back({label});
  }
  for (const Attempt& run : runs) {
    const std::vector<std::string> cells = column(game.space(), run);
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k].push_back(cells[k]);
  }
  fmt::print("{}", aligned(rows));
  if (is_mixable(game.space()) && std::any_of(runs.begin(), runs.end(), [](const Attempt& run) {
        return run.result.no_pure_equilibrium || run.result.model_sees_no_pure_equilibrium;
      }))
    fmt::print("No profile seems to be an equilibrium; --rule mixed looks for a mixed one.\n");
}

void print_json(const GameExample& example, const FormulaGame& game,
                const std::vector<Attempt>& runs) {
  io::Json out{{"game", example.title}, {"runs", io::Json::array()}};
  for (const Attempt& run : runs) {
    io::Json entry{{"rule", run.rule}, {"true_loss", run.true_loss}, {"seconds", run.seconds}};
    entry.update(io::to_json(game.space(), run.result));
    out["runs"].push_back(entry);
  }
  fmt::print("{}\n", io::one_line(out));
}

}  // namespace

int run_example(const GameExample& example, int argc, char** argv) {
  constexpr int bad_input = 2;
  Request request{example.defaults};
  CLI::App app{"Finds an equilibrium of " + example.title + " from noisy simulator calls."};
  add_options(app, example, request);
  try {
    app.parse(argc, argv);
    const FormulaGame game = example.make(request.game);
    if (!request.plot.empty()) require_drawable(game.space());
    std::vector<Attempt> runs;
    runs.reserve(request.rules.size());
    for (const std::string& rule : request.rules) runs.push_back(solve_with(rule, game, request));
    (request.json ? print_json : print_table)(example, game, runs);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return dynamic_cast<const InvalidInput*>(&error) != nullptr ? bad_input : 1;
  }
}

}  // namespace examples
