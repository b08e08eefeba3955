#include "presentation.hpp"

#include <filesystem>

#include <fmt/core.h>
#include <unistd.h>

#include "display.hpp"
#include "report.hpp"
#include "support/child.hpp"
#include "support/wording.hpp"

namespace command {
namespace {

using namespace arise;

Rows verdict_table(const std::vector<io::Json>& verdicts) {
  Rows rows{{"check", "of", "verdict", "loss bound", "calls", "standing"}};
  const auto words = [](const io::Json& value) {
    if (value.is_number_float()) return fmt::format("{:.3g}", value.get<double>());
    if (value.is_null()) return std::string{"-"};
    return value.is_string() ? value.get<std::string>() : io::one_line(value);
  };
  for (const io::Json& each : verdicts) {
    constexpr std::size_t longest = 40;
    const std::string answer = each.contains("strategies")
                                   ? "mixed strategies"
                                   : io::one_line(io::member(each, "actions"));
    rows.push_back({words(io::member(io::member(each, "check"), "kind")),
                    answer.size() > longest ? "a profile; see --json" : answer,
                    words(io::member(each, "stop")), words(io::member(each, "loss_bound")),
                    words(each["calls"]), words(each["standing"])});
  }
  return rows;
}

}  // namespace

void check_report_path(const Request& request) {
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

void write_report(const Request& request, const io::GameDescription& game,
                  const examples::Engine& engine, const Result& result) {
  if (!request.report.empty())
    examples::write_file(request.report, report_page(game, engine, result));
}

void print_result(const Request& request, const io::GameDescription& game, const Result& result,
                  const Options& options, const std::vector<Query>& pending,
                  std::vector<io::Json> verdicts) {
  io::Json queries = io::Json::array();
  for (const Query& query : pending) queries.push_back(io::to_json(game.space, query));
  for (io::Json& each : verdicts) {
    each["calls"] = each["rests_on"].size();
    each.erase("rests_on");
  }
  if (request.json) {
    io::Json out = io::to_json(game.space, result);
    out["pending"] = std::move(queries);
    out["verdicts"] = verdicts;
    fmt::print("{}\n", printable(io::one_line(out)));
    return;
  }
  print_summary(game, result, options);
  if (!verdicts.empty()) fmt::print("\n{}", printable_table(verdict_table(verdicts)));
  if (!pending.empty()) fmt::print("\npending queries:\n");
  for (const io::Json& query : queries) fmt::print("{}\n", printable(io::one_line(query)));
}

void note_what_counts(const io::History& history, const examples::Engine& engine) {
  const auto counted = static_cast<int>(engine.calls().size() + engine.pending().size());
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
