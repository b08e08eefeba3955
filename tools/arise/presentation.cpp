#include "presentation.hpp"

#include <filesystem>

#include <fmt/format.h>
#include <unistd.h>

#include <arise/study/span.hpp>

#include "common/child.hpp"
#include "common/wording.hpp"
#include "display.hpp"
#include "outcomes.hpp"
#include "report.hpp"
#include "setup.hpp"
#include "summary.hpp"
#include "tables.hpp"

namespace command {
namespace {

using namespace arise;

/// Nothing if the game no longer has the verdict's actions.
std::optional<std::string> answer_of(const io::GameDescription& game, const io::Json& verdict) {
  try {
    return tools::describe(game.space, io::read_answer(game.space, verdict), game.names);
  } catch (const InvalidInput&) {
    return std::nullopt;
  }
}

std::string checked_answer(const io::GameDescription& game, const io::Json& verdict) {
  constexpr std::size_t longest = 48;
  const bool is_mixed = verdict.contains("strategies");
  std::string text = is_mixed ? "mixed strategies" : io::one_line(io::member(verdict, "actions"));
  // In a verdict from before the game changed, an action number may mean another action.
  if (verdict["standing"] == "stands" && game.space.has_shared_roles())
    text = answer_of(game, verdict).value_or(text);
  if (tools::characters(text) <= longest) return text;
  return is_mixed ? "mixed strategies" : "a profile; see --json";
}

Rows verdict_table(const io::GameDescription& game, const std::vector<io::Json>& verdicts) {
  Rows rows{{"check", "of", "verdict", "loss bound", "calls", "standing"}};
  const auto words = [](const io::Json& value) {
    if (value.is_number_float()) return tools::at_most(value.get<double>());
    if (value.is_null()) return std::string{"-"};
    return value.is_string() ? value.get<std::string>() : io::one_line(value);
  };
  for (const io::Json& each : verdicts) {
    rows.push_back(
        {words(io::member(io::member(each, "check"), "kind")), checked_answer(game, each),
         words(io::member(each, "stop")), words(io::member(each, "loss_bound")),
         words(each["calls"]),
         words(each["standing"]) + (each["reason"].is_null() ? "" : ": " + words(each["reason"]))});
  }
  return rows;
}

io::Json gains_as_json(const ProfileSpace& space, const std::vector<Group>& groups) {
  constexpr std::size_t most_a_player = 20;
  io::Json list = io::Json::array();
  for (const Group& group : groups) {
    for (const Gain& gain : group.likeliest_gains(most_a_player)) {
      io::Json& row = list.emplace_back(
          io::to_json(space, Deviation{gain.player, gain.profile, gain.gain, gain.standard_error}));
      row["may_gain"] = gain.upper();
      row["probability"] = gain.probability;
      row["source"] = name(gain.source);
      row["samples"] = gain.samples;
      row["stands_for"] = group.size;
    }
  }
  return list;
}

void print_tables(const io::GameDescription& game, const Result& result, const Options& options,
                  const std::vector<Group>& groups, std::optional<Interval> span) {
  constexpr std::size_t most_groups = 12;
  constexpr std::size_t most_deviations = 3;
  const auto print = [](const std::string& caption, const Rows& rows) {
    if (rows.size() > 1) fmt::print("\n{}\n{}", caption, printable_table(rows));
  };
  fmt::print("{}\n\n{}", printable(verdict_sentence(game, result, options)),
             printable_table(summary(game, result, options)));
  print(printable(equilibrium_caption(result, options)), worth_table(result, options));
  print("Who plays what in each:", equilibrium_table(game, result, options, most_groups));
  const std::vector<Group> shown = most_tempted(groups, most_groups);
  if (result.equilibria.empty())
    print(outcome_caption(result.outcomes, options),
          outcome_table(result.outcomes, options, shown));
  if (span) fmt::print("{}\n", span_sentence(*span, result.outcomes, options));
  print(player_caption, player_table(game, result, options, shown));
  print(gain_caption, gain_table(game.space, shown, most_deviations));
  if (shown.size() < groups.size())
    fmt::print("{}\n", groups_left_out(groups.size() - shown.size()));
}

void print_pending(const io::GameDescription& game, const std::vector<Query>& pending) {
  if (pending.empty()) return;
  const bool are_long = game.space.players() > tools::most_seats_listed;
  fmt::print("\npending queries{}:\n", are_long ? " (arise ask --pending has them in full)" : "");
  for (const Query& query : pending) {
    fmt::print(
        "{}\n",
        printable(are_long ? fmt::format("{} {}", query.id,
                                         tools::describe(game.space, query.profile, game.names))
                           : io::one_line(io::to_json(game.space, query))));
  }
}

void print_all(const Request& request, const io::GameDescription& game, const Result& result,
               const Options& options, const std::vector<Group>& groups,
               std::optional<Interval> span, const std::vector<Query>& pending,
               const std::vector<io::Json>& verdicts) {
  if (request.json) {
    io::Json out = io::to_json(game.space, result);
    out["welfare_span"] = span ? io::to_json(*span) : io::Json();
    if (!options.parameters.empty()) out["parameters"] = options.parameters;
    out["gains"] = gains_as_json(game.space, groups);
    out["pending"] = io::Json::array();
    for (const Query& query : pending) out["pending"].push_back(io::to_json(game.space, query));
    out["verdicts"] = verdicts;
    fmt::print("{}\n", printable(io::one_line(out)));
    return;
  }
  print_tables(game, result, options, groups, span);
  // After a run, a lone verdict is the one above.
  if (verdicts.size() > (request.verb == "status" ? 0 : 1) || (!verdicts.empty() && !result.check))
    fmt::print("\n{}", printable_table(verdict_table(game, verdicts)));
  print_pending(game, pending);
}

void note_missing_measure(const Result& result, const Options& options) {
  if (!options.rank_by || result.equilibria.empty()) return;
  const std::string name = options.rank_by->substr(options.rank_by->starts_with('-') ? 1 : 0);
  if (!result.equilibria[0].measures.contains(name))
    fmt::print(stderr,
               "arise: --rank-by: the simulator gave no measure {}, so the equilibria stand as "
               "they were found\n",
               printable(io::excerpt(name)));
}

}  // namespace

void check_report_path(const Request& request) {
  detail::require(request.figures.empty() || !std::filesystem::exists(request.figures) ||
                      std::filesystem::is_directory(request.figures),
                  "--figures needs a folder, and ", request.figures, " is a file");
  if (request.report.empty()) return;
  const std::filesystem::path path =
      std::filesystem::weakly_canonical(std::filesystem::absolute(request.report));
  std::vector<std::string> others = request.simulator;
  others.insert(others.end(), {request.game, request.journal});
  for (const std::string& other : others) {
    detail::require(other.empty() ||
                        path != std::filesystem::weakly_canonical(std::filesystem::absolute(other)),
                    "--report would overwrite ", other);
  }
  detail::require(
      !std::filesystem::is_directory(path) && access(path.parent_path().c_str(), W_OK) == 0,
      "--report: cannot write ", request.report);
}

void present(const Request& request, const io::GameDescription& game, const AnySolver& solver,
             const std::string& rule, const Result& result, const std::vector<Query>& pending,
             std::vector<io::Json> verdicts) {
  const MixedProfile answer = result.answer(game.space);
  const std::vector<Group> groups =
      groups_of(game, answer, result.profile.empty() ? std::vector<Gain>{} : solver.gains(answer));
  for (io::Json& each : verdicts) {
    each["calls"] = each["rests_on"].size();
    each.erase("rests_on");
  }
  const std::optional<Interval> span = result.loss_bound && result.outcomes.samples > 0
                                           ? welfare_span(solver, answer)
                                           : std::nullopt;
  note_missing_measure(result, solver.options());
  print_all(request, game, result, solver.options(), groups, span, pending, verdicts);
  if (!request.report.empty())
    tools::write_file(request.report, report_page(request, game, solver, rule, result, groups, span,
                                                  verdict_table(game, verdicts)));
}

void print_result(const Request& request, const io::GameDescription& game, const Result& result,
                  const Options& options) {
  print_all(request, game, result, options, groups_of(game, result.answer(game.space)), {}, {}, {});
}

void note_default_budget(const Search& search, const AnySolver& solver) {
  if (search.options.budget != Options::automatic || !search.options.checks()) return;
  fmt::print(stderr,
             "arise: the budget is {} calls in all, by default, to allow for a check; --budget "
             "sets another\n",
             tools::whole(solver.options().budget));
}

void note_kept_options(const Request& request, const Search& search) {
  const io::Json defaults = Search{{}, usual_rule}.settings();
  const io::Json settings = search.settings();
  std::string kept;
  for (const auto& item : settings.items()) {
    const io::Json& value = item.value();
    const bool is_for_search = item.key() == "budget" || item.key() == "initial" ||
                               item.key() == "rule" || item.key() == "equilibria" ||
                               item.key() == "verify" || item.key() == "rank_by";
    if (value == defaults.value(item.key(), value) || request.settings.contains(item.key()) ||
        (is_for_search && request.verb != "solve" && request.verb != "ask"))
      continue;
    kept += ' ' + option_name(item.key());
    if (value.is_string()) kept += ' ' + value.get<std::string>();
    if (value.is_number_integer()) kept += ' ' + value.dump();
    if (value.is_number_float()) kept += fmt::format(" {}", value.get<double>());
    if (value.is_array())
      kept += fmt::format(" {},{}", value[0].get<double>(), value[1].get<double>());
  }
  if (!kept.empty())
    fmt::print(stderr, "arise: the journal has kept{}; --unset NAME takes one off\n",
               printable(kept));
}

void note_what_counts(const io::History& history, const AnySolver& solver) {
  const auto counted = static_cast<int>(solver.calls().size() + solver.pending().size());
  int withdrawn = 0;
  for (int id = 0; id < history.next_id(); ++id)
    withdrawn += history.entry(id).is_withdrawn ? 1 : 0;
  if (counted == history.next_id() && !history.has_new_actions()) return;
  fmt::print(
      stderr,
      "arise: {} of the journal's {} calls count; {} lie outside this game, and {} are withdrawn\n",
      counted, history.next_id(), history.next_id() - counted - withdrawn, withdrawn);
}

}  // namespace command
