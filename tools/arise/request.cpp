#include "request.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>

#include <CLI/CLI.hpp>

#include <arise/arise.hpp>

#include "common/strict_options.hpp"
#include "verbs.hpp"

namespace command {
namespace {

constexpr const char* footer = R"(
The simulator follows "--". It reads a query a line and prints an answer a line:
  in:   {"id": 7, "seed": 912345, "indices": [40, 1], "actions": [[0.4], "cut"]}
  out:  {"id": 7, "utilities": [0.31, -0.4]}   or   {"id": 7, "error": "did not converge"}
Exit codes: 0 done, 2 bad input, 3 failed run, 130 interrupted.)";

template <class T>
CLI::Option* add_setting(CLI::App& app, Request& request, const std::string& key,
                         const std::string& help) {
  return app.add_option_function<T>(
      "--" + key, [&request, key](const T& value) { request.settings[key] = value; }, help);
}

void add_switch(CLI::App& app, Request& request, const std::string& flags, const std::string& key,
                const std::string& help) {
  app.add_flag_function(
      flags, [&request, key](std::int64_t count) { request.settings[key] = count > 0; }, help);
}

void add_simulator_facts(CLI::App& app, Request& request) {
  add_setting<std::uint64_t>(app, request, "seed",
                             "Seed of the search and of the queries' seeds [0]")
      ->check(CLI::Range(0.0, 1.8e19));
  add_setting<double>(app, request, "noise",
                      "The standard deviation of Gaussian noise, 0 for none [learnt]");
  add_switch(app, request, "--minimise,--minimize,!--maximise", "minimise",
             "The simulator returns costs");
  CLI::Option* const epsilon = add_setting<double>(
      app, request, "epsilon", "The target for the loss, which is the sum of the players' gains");
  CLI::Option* const regret =
      add_setting<double>(app, request, "regret",
                          "The target for the greatest gain of any one player")
          ->excludes(epsilon);
  app.add_flag_callback(
         "--best-bound", [&request] { request.settings["best_bound"] = true; },
         "In place of a target: spend the budget on the least bound")
      ->excludes(epsilon, regret);
  add_setting<double>(app, request, "delta", "The greatest chance that a verdict is wrong [0.05]");
  add_setting<double>(
      app, request, "rarest",
      "Sample enough to see an outcome this common, such as 0.02, at any deviation");
  add_switch(app, request, "--known-variances,!--estimated-variances", "known_variances",
             "The variances in the simulator's answers are true, and not estimates");
  add_setting<std::vector<double>>(app, request, "range",
                                   "LOW,HIGH: a check assumes only that every value lies in here")
      ->delimiter(',')
      ->expected(2);
  add_switch(app, request, "--skip-failing-seeds,!--keep-failing-seeds", "skip_failing_seeds",
             "A check leaves out the seeds on which a profile keeps failing");
  app.add_option("--unset", request.unset,
                 "Options that the journal has kept and should forget, as in noise")
      ->delimiter(',');
}

void add_audit_choice(CLI::App& app, Request& request) {
  add_switch(app, request, "--quick-audit,!--full-audit", "quick_audit",
             "Simulate only the deviations that the model thinks likeliest to gain");
}

void add_search(CLI::App& app, Request& request) {
  add_setting<int>(
      app, request, "budget",
      "Simulator calls in all, with those in the journal [100, or enough for a check]");
  add_simulator_facts(app, request);
  add_setting<int>(app, request, "equilibria",
                   "Look for up to this many, and say what each is worth");
  app.add_option_function<std::string>(
      "--rank-by", [&request](const std::string& name) { request.settings["rank_by"] = name; },
      "The measure that ranks them, highest first; --rank-by=-NAME for lowest first");
  add_setting<int>(app, request, "initial", "Calls spread out before the search begins");
  CLI::Option* const rule =
      add_setting<std::string>(app, request, "rule", "What to simulate next [deviation]")
          ->check(CLI::IsMember(std::vector<std::string>(arise::NamedRule::names.begin(),
                                                         arise::NamedRule::names.end())));
  app.add_flag_callback(
         "--mixed", [&request] { request.settings["rule"] = "mixed"; },
         "Find mixed strategies; short for --rule mixed")
      ->excludes(rule);
  add_audit_choice(app, request);
  add_switch(app, request, "--verify,!--no-verify", "verify", "Reach the target by a verification");
}

void add_output(CLI::App& app, Request& request) {
  app.add_flag("--json", request.json, "Print one JSON object");
  app.add_option("--report", request.report, "Write a self-contained HTML page");
}

void add_figures(CLI::App& app, Request& request) {
  app.add_option("--figures", request.figures, "Save the figures in this folder, as SVG");
}

void add_running(CLI::App& app, Request& request) {
  app.add_option("GAME", request.game,
                 "A JSON game file, a Gambit .nfg file, or a table of payoffs")
      ->required();
  app.add_option("--jobs", request.jobs, "Simulator processes at once [1]");
  app.add_option("--timeout", request.timeout, "Seconds after which a call fails [none]")
      ->check(CLI::Range(1e-3, 1e9));
  app.add_option("--start-timeout", request.start_timeout,
                 "Seconds for a new process's first answer, if it starts slowly [--timeout]")
      ->check(CLI::Range(1e-3, 1e9));
  app.add_option("--journal", request.journal, "Keep every call here, and resume from it");
  app.add_flag("--same-payoffs", request.same_payoffs,
               "This simulator command gives the same payoffs as the journal's");
  app.add_flag("--show-stderr", request.show_errors, "Pass on the simulator's standard error");
  add_output(app, request);
}

void add_check(CLI::App& app, Request& request) {
  CLI::Option* const profile = app.add_option(
      "--profile", request.profile,
      "Action numbers from 0, as in 40,2,1; for a continuous player, the action [the "
      "journal's answer]");
  app.add_option("--strategies", request.strategies,
                 "A list of probabilities a player or role, as in [0.5,0.5],[0.2,0,0.8]")
      ->excludes(profile);
  app.add_option("--budget", request.calls, "The most calls to add")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()));
  add_simulator_facts(app, request);
  add_running(app, request);
}

CLI::App& add_journal_verb(CLI::App& app, Request& request, const std::string& verb,
                           const std::string& help) {
  CLI::App& sub = *app.add_subcommand(verb, help);
  sub.add_option("GAME", request.game, "The game file [the journal's game]");
  sub.add_option("--journal", request.journal, "The run's journal")->required();
  return sub;
}

void add_study_verbs(CLI::App& app, Request& request) {
  CLI::App& imports = *app.add_subcommand("import", "Add earlier results from a CSV table");
  imports.add_option("GAME", request.game, "The game file; a table of payoffs needs none")
      ->required();
  imports.add_option(
      "TABLE", request.table,
      "Calls as `export calls` has them, a matrix, match counts, or a table by counts");
  imports.add_option("--journal", request.journal, "The study's journal, old or new")->required();
  imports.add_flag("--append", request.appends,
                   "Rows without seeds are new calls, even if earlier ones are equal");
  imports
      .add_option(
          "--replace", request.replaced,
          "The table corrects earlier rows; with numbers, it takes the place of those imports")
      ->delimiter(',');
  imports.add_flag("--minimise,--minimize", request.minimises, "The values are costs");

  CLI::App& exports = *app.add_subcommand("export", "Print a CSV table, or the estimated game");
  exports
      .add_option("TABLE", request.table,
                  "Every call; each deviation's gain at the answer; what each equilibrium is "
                  "worth; the estimated payoffs; those as a .nfg game; or a sweep's outcomes")
      ->required()
      ->check(CLI::IsMember({"calls", "gains", "equilibria", "payoffs", "game", "sweep"}));
  exports.add_option("--journal", request.journal, "The study's journal")->required();

  CLI::App& withdraw =
      add_journal_verb(app, request, "withdraw", "Take back results or pending queries");
  withdraw.add_option("--id", request.ids, "Their ids, as in 7 or 7,12")
      ->required()
      ->delimiter(',');
  withdraw.add_flag("--undo", request.undoes, "Make these withdrawn calls count again");
}

void add_finding_verbs(CLI::App& app, Request& request) {
  CLI::App& measure =
      *app.add_subcommand("measure", "Narrow the intervals for what a journal's answer is worth");
  measure.add_option("--budget", request.calls, "The calls to add [100]")
      ->check(CLI::Range(1, 10'000'000));
  add_running(measure, request);
  measure.get_option("--journal")->required();

  CLI::App& sweep = *app.add_subcommand(
      "sweep", "Solve a game for each value of a parameter, and compare the outcomes");
  sweep.add_option("--over", request.over, "The parameter and its values, as in cap=60,80,100")
      ->required();
  add_search(sweep, request);
  for (const char* other : {"--equilibria", "--rank-by", "--best-bound"})
    sweep.remove_option(sweep.get_option(other));
  add_running(sweep, request);
  add_figures(sweep, request);
  sweep.get_option("--journal")->required()->description("A folder, with a journal for each value");
  sweep.get_option("--budget")
      ->description("Simulator calls for the whole sweep [enough for a check of each value]");

  CLI::App& analyse =
      *app.add_subcommand("analyse", "List the equilibria of an estimated game, with no simulator")
           ->alias("analyze");
  analyse.add_option("FILE", request.game, "A .nfg file, a CSV table of payoffs, or a journal");
  analyse.add_option("--journal", request.journal, "A journal, in place of FILE");
  analyse.add_option(
      "--strategies", request.strategies,
      "Also give the gains at this mixture: a list a player or role, as in [0.2,0,0.8]");
  analyse
      .add_option("--simplex", request.simplex,
                  "The three strategies to draw, as in rock,paper,scissors [the most played]")
      ->delimiter(',');
  analyse.add_flag("--minimise,--minimize", request.minimises, "The file's values are costs");
  add_setting<double>(analyse, request, "delta", "The chance that an interval misses [0.05]");
  add_output(analyse, request);
  add_figures(analyse, request);
}

void add_verbs(CLI::App& app, Request& request) {
  CLI::App& solve =
      *app.add_subcommand("solve", "Search for an equilibrium, running the simulator");
  add_search(solve, request);
  add_running(solve, request);

  CLI::App& audit =
      *app.add_subcommand("audit", "Bound one profile's loss by simulating its deviations");
  add_check(audit, request);
  add_audit_choice(audit, request);

  CLI::App& verify =
      *app.add_subcommand("verify", "Show that one profile's loss is within --epsilon, or is not");
  add_check(verify, request);

  CLI::App& ask =
      add_journal_verb(app, request, "ask", "Print the next queries, one JSON line each");
  ask.add_option("--count", request.count, "How many [1]")->check(CLI::Range(1, 100000));
  ask.add_flag("--pending", request.repeats_pending,
               "Print the pending queries again, and ask no new ones");
  add_search(ask, request);

  CLI::App& tell = add_journal_verb(
      app, request, "tell",
      "Record a result; without --id, read answers with an \"id\" from standard input");
  CLI::Option* const id = tell.add_option("--id", request.id, "The query's id");
  CLI::Option* const utilities =
      tell.add_option("--utilities", request.utilities, "One a player, as in 0.3,-0.1")
          ->delimiter(',')
          ->needs(id);
  tell.add_option("--variances", request.variances, "Of their noise")
      ->delimiter(',')
      ->needs(utilities);
  tell.add_flag("--infeasible", request.is_infeasible, "The game does not allow this profile")
      ->needs(id)
      ->excludes(utilities);
  tell.add_option("--error", request.error, "Why the call failed")
      ->needs(id)
      ->excludes(utilities)
      ->excludes("--infeasible");

  CLI::App& status = add_journal_verb(app, request, "status",
                                      "Show the answer so far and the pending queries, or a sweep");
  add_output(status, request);
  add_figures(status, request);
  add_study_verbs(app, request);
  add_finding_verbs(app, request);
}

/// After `--name=`, CLI11 would take the next word for the value.
void refuse_bare_equals(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1)
      throw CLI::ValidationError{word.substr(0, word.size() - 1), tools::empty_value};
  }
}

/// The numbers after `--replace` are optional, and a file's name there is not one. 0 stands for
/// none.
void complete_replace(std::vector<std::string>& words) {
  const auto flag = std::find(words.begin(), words.end(), "--replace");
  if (flag == words.end()) return;
  if (flag + 1 == words.end() || flag[1].find_first_not_of("0123456789,") != std::string::npos)
    words.insert(flag + 1, "0");
}

}  // namespace

std::optional<Request> parse_request(std::vector<std::string> words) {
  Request request;
  request.words = words;
  if (const auto split = std::find(words.begin(), words.end(), "--"); split != words.end()) {
    request.simulator.assign(split + 1, words.end());
    words.erase(split, words.end());
  }
  CLI::App app{"Finds Nash equilibria of games whose payoffs come from a simulator.", "arise"};
  app.footer(footer)->require_subcommand(1)->set_version_flag("--version", ARISE_VERSION);
  add_verbs(app, request);
  tools::make_values_strict(app);
  try {
    refuse_bare_equals(words);
    complete_replace(words);
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& help) {
    app.exit(help);
    return std::nullopt;
  } catch (const CLI::ExtrasError& error) {
    throw arise::InvalidInput{std::string{error.what()} +
                              "; a simulator's command goes after \"--\""};
  } catch (const CLI::ParseError& error) {
    throw arise::InvalidInput{std::string{error.what()} + "; see arise --help"};
  }
  request.verb = app.get_subcommands().front()->get_name();
  const std::map<std::string, int (*)(const Request&)> without_simulator{{"ask", ask},
                                                                         {"tell", tell},
                                                                         {"status", status},
                                                                         {"import", import_table},
                                                                         {"export", export_table},
                                                                         {"withdraw", withdraw},
                                                                         {"analyse", analyse}};
  const bool simulates = !without_simulator.contains(request.verb);
  arise::detail::require(simulates || request.simulator.empty(), request.verb,
                         " runs no simulator; remove what follows \"--\"");
  request.run = simulates ? simulate : without_simulator.at(request.verb);
  if (request.verb == "sweep") request.run = sweep;
  if (request.verb == "measure") request.run = measure;
  return request;
}

}  // namespace command
