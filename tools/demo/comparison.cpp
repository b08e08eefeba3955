#include "comparison.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <arise/arise.hpp>
#include <arise/engine/costs.hpp>
#include <arise/io/json.hpp>

#include "common/strict_options.hpp"
#include "common/wording.hpp"
#include "heat_maps.hpp"

namespace tools {

using namespace arise;

constexpr int bad_input = 2;

Comparison::Comparison(const About& about, int argc, char** argv)
    : size{about.size}, title_{about.title} {
  CLI::App app{"Finds an equilibrium of " + title_ + " from noisy simulator calls."};
  bool quick = false;
  app.option_defaults()->always_capture_default();
  app.add_option("--budget", options_.budget, "Simulator calls in all")
      ->default_str("100, or enough for --epsilon");
  app.add_option("--seed", options_.seed, "Seed of the search and of the noise");
  app.add_option("--noise", noise, "Standard deviation of the simulator's noise");
  app.add_option("--size", size, about.size_meaning);
  app.add_option("--players", players, "Number of players")
      ->check(about.any_players ? CLI::Range(1, 1000) : CLI::Range(2, 2));
  app.add_option("--rule", rules, "Rules to run side by side")
      ->delimiter(',')
      ->check(CLI::IsMember(
          std::vector<std::string>(NamedRule::names.begin(), NamedRule::names.end())));
  CLI::Option* const epsilon =
      app.add_option("--epsilon", options_.epsilon, "Stop at an audited loss bound this small");
  app.add_flag("--quick-audit", quick,
               "Simulate only the deviations that the model thinks likeliest to gain")
      ->needs(epsilon);
  app.add_option(
      "--plot", plot,
      "Draw the last rule's heat maps to this PNG file (two scalar players; needs gnuplot)");
  app.add_flag("--json", json_, "Print one JSON object");
  make_values_strict(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : bad_input);
  }
  options_.audit = quick ? Audit::quick : Audit::full;
}

Options Comparison::begin(const FormulaGame& game, const std::string& rule) {
  if (!plot.empty()) require_drawable(game.space());
  runs_.push_back({rule});
  queries.clear();
  Options options = options_;
  if (options.budget == Options::automatic)
    options.budget = detail::usual_budget(game.space(), options, options.checks());
  options.observer = [this, budget = options.budget,
                      on_terminal = isatty(STDERR_FILENO) != 0](const Progress& progress) {
    queries.push_back(progress.query.profile);
    if (on_terminal) {
      fmt::print(stderr, "\r\033[K{} {}", runs_.back().rule,
                 progress_bar(progress.evaluations, budget));
    }
    return Next::proceed;
  };
  start_ = std::chrono::steady_clock::now();
  return options;
}

void Comparison::record(const FormulaGame& game, const Result& result) {
  Attempt& run = runs_.back();
  run.seconds = std::chrono::duration<double>{std::chrono::steady_clock::now() - start_}.count();
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K");
  if (result.profile.empty()) throw InvalidInput{result.last_error};
  run.result = result;
  run.true_loss = exact_loss(game, result.answer(game.space()));
}

std::vector<std::string> Comparison::column(const ProfileSpace& space, const Attempt& run) {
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

void Comparison::print_table(const FormulaGame& game) const {
  fmt::print("{}: {} players, {:.12g} profiles, noise {}\n", title_, game.space().players(),
             game.space().size(), game.noise());
  std::vector<std::vector<std::string>> rows;
  for (const char* label : {"rule", "profile", "true loss", "model interval", "audited bound",
                            "region of interest", "calls", "stop", "time"}) {
    rows.push_back({label});
  }
  for (const Attempt& run : runs_) {
    const std::vector<std::string> cells = column(game.space(), run);
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k].push_back(cells[k]);
  }
  fmt::print("{}", aligned(rows));
  if (is_mixable(game.space()) && std::any_of(runs_.begin(), runs_.end(), [](const Attempt& run) {
        return run.result.no_pure_equilibrium || run.result.model_sees_no_pure_equilibrium;
      }))
    fmt::print("No profile seems to be an equilibrium; --rule mixed looks for a mixed one.\n");
}

void Comparison::print_json(const FormulaGame& game) const {
  io::Json out{{"game", title_}, {"runs", io::Json::array()}};
  for (const Attempt& run : runs_) {
    io::Json entry{{"rule", run.rule}, {"true_loss", run.true_loss}, {"seconds", run.seconds}};
    entry.update(io::to_json(game.space(), run.result));
    out["runs"].push_back(entry);
  }
  fmt::print("{}\n", io::one_line(out));
}

void Comparison::print(const FormulaGame& game) const {
  json_ ? print_json(game) : print_table(game);
}

int complain(const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return dynamic_cast<const InvalidInput*>(&error) != nullptr ? bad_input : 1;
}

}  // namespace tools
