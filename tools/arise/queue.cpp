#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <limits>

#include <fmt/format.h>

#include <arise/io/journaled.hpp>

#include "display.hpp"
#include "presentation.hpp"
#include "setup.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace arise;

/// At once, so that the simulator can begin.
void send(const ProfileSpace& space, const Query& query) {
  fmt::print("{}\n", printable(io::one_line(io::to_json(space, query))));
  if (std::fflush(stdout) != 0) throw std::runtime_error{"cannot write to standard output"};
}

/// Reads lines of standard input, and never holds more than the limit of one.
class AnswerLines {
 public:
  /// False at the end. Throws for a line that is too long, and then goes on after it.
  bool next() {
    ++number;
    if (std::cin.fail() && !std::cin.eof()) {
      std::cin.clear();
      std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    std::cin.getline(buffer_.data(), std::ssize(buffer_));
    const std::streamsize count = std::cin.gcount();
    line = {buffer_.data(), static_cast<std::size_t>(count - (std::cin.good() ? 1 : 0))};
    detail::require(!std::cin.fail() || count == 0, "it is over the limit of ", io::max_line_bytes,
                    " bytes");
    return count > 0;
  }

  int number = 0;
  std::string_view line;

 private:
  std::string buffer_ = std::string(io::max_line_bytes + 1, '\0');
};

io::Json answer_in_options(const Request& request) {
  if (request.is_infeasible) return {{"id", *request.id}, {"infeasible", true}};
  detail::require(request.error || !request.utilities.empty(),
                  "--id needs --utilities, --error or --infeasible");
  detail::require(std::all_of(request.variances.begin(), request.variances.end(),
                              [](double v) { return v >= 0; }),
                  "--variances must not be negative");
  if (request.error) return {{"id", *request.id}, {"error", *request.error}};
  return {{"id", *request.id}, {"utilities", request.utilities}, {"variances", request.variances}};
}

}  // namespace

int ask(const Request& request) {
  const LoadedGame game = load_game(request);
  const ProfileSpace& space = game.description.space;
  if (!std::filesystem::exists(request.journal))  // a refused first ask leaves no file
    static_cast<void>(settle_search(request, game, io::Json::object()).solver(space));
  if (request.repeats_pending) {
    for (const Query& query :
         open_journal(request, io::Journal::Access::read).history().past().pending)
      send(space, query);
    return exit_code::done;
  }
  io::Journal journal{request.journal, game.description, game.fingerprint,
                      io::Journal::Access::edit};
  const Search search = settle_search(request, game, journal.history().settings());
  AnySolver solver = search.solver(space);
  io::Journaled kept{solver, journal, search.settings()};
  note_kept_options(request, search);
  note_what_counts(journal.history(), solver);
  if (journal.history().next_id() == 0) note_default_budget(search, solver);
  for (int k = 0; k < request.count; ++k) {
    const std::optional<Query> query = kept.ask();
    if (!query) {
      const Stop stop = solver.stop();
      fmt::print(stderr, "arise: no more queries: {}\n",
                 stop == Stop::running ? "tell the pending ones first" : name(stop));
      break;
    }
    send(space, *query);
  }
  return exit_code::done;
}

int tell(const Request& request) {
  // At the end of a pipeline, the journal may not exist before the first answer.
  std::optional<io::Journal> journal;
  const auto record = [&](const io::Json& answer) {
    if (!journal) journal.emplace(open_journal(request, io::Journal::Access::tell));
    const Reply reply = io::read_reply(answer, journal->history().game().space.players());
    journal->tell(io::to_integer(io::member(answer, "id")), reply, answer);
  };
  if (request.id) {
    record(answer_in_options(request));
    return exit_code::done;
  }
  // A bad line or a full disk must not cost the answers after it.
  int code = exit_code::done;
  std::ios::sync_with_stdio(false);
  for (AnswerLines input;;) {
    try {
      if (!input.next()) return code;
      if (input.line.find_first_not_of(" \t\r") != std::string::npos)
        record(io::parse_json(io::without_bare_constants(input.line)));
    } catch (const InvalidInput& error) {
      constexpr std::size_t shown = 2000;
      fmt::print(stderr, "arise: line {} is not recorded: {}. It was: {}\n", input.number,
                 printable(error.what()), printable(std::string{input.line.substr(0, shown)}));
      code = std::max(code, exit_code::bad_input);
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "arise: {}\n", printable(error.what()));
      code = exit_code::failed_run;
    }
  }
}

}  // namespace command
