#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include <arise/core/error.hpp>
#include <arise/io/append_file.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/history.hpp>
#include <arise/io/json.hpp>
#include <arise/io/reply.hpp>
#include <arise/samples/query.hpp>

namespace arise::io {

/// A run's asks and tells as JSON Lines, each on the disk before the call that writes it returns.
class Journal {
 public:
  /// Opens or creates the journal of `game`. Throws, and leaves the file as it was, if it is no
  /// journal, belongs to another game, or stays locked by another writer for `patience`.
  Journal(const std::filesystem::path& path, const GameDescription& game,
          const std::string& fingerprint = "", std::chrono::milliseconds patience = {})
      : file_{at_place("journal " + path.string(), [&] { return AppendFile{path, patience}; })},
        history_{at_place("journal " + path.string(),
                          [&] { return open(path, journal_header(game, fingerprint)); })} {
    const Json declared = to_json(read_game(to_json(game)));
    if (declared != to_json(history_.game())) write({{"game", declared}});
  }

  [[nodiscard]] const History& history() const { return history_; }

  void set_settings(const Json& settings) {
    if (settings != history_.settings()) write({{"settings", settings}});
  }

  void ask(const Query& query) {
    Json line{{"ask", query.id}, {"seed", query.seed}};
    line.update(to_json(history_.game().space, query.profile));
    write(line);
  }

  void tell(Index id, Reply reply) {
    if (reply.outcome) reply.outcome->validate_sizes(history_.game().space.players());
    if (reply.outcome && reply.outcome->fault()) reply = {.error = *reply.outcome->fault()};
    constexpr std::size_t longest_error = 10'000;
    if (reply.error.size() > longest_error) reply.error.resize(longest_error);
    Json line{{"tell", id}};
    line.update(to_json(reply));
    write(line);
  }

 private:
  History open(const std::filesystem::path& path, const Json& header) {
    const std::string text = read_file(path, max_journal_bytes);
    JournalText read = read_journal(text);
    History fresh{header};
    if (read.history) read.history->require_game(fresh.game(), fresh.fingerprint());
    if (read.whole_bytes < text.size()) file_.truncate(static_cast<off_t>(read.whole_bytes));
    if (read.whole_bytes > 0 && text[read.whole_bytes - 1] != '\n') file_.append("\n");
    if (read.history) return std::move(*read.history);
    append(header, max_file_bytes);
    return fresh;
  }

  void write(const Json& line) {
    history_.add(line, [&] { append(line, max_line_bytes); });
  }

  void append(const Json& line, std::size_t limit) {
    const std::string text = one_line(line);
    detail::require<TooLarge>(text.size() <= limit, "a journal line would be over the limit of ",
                              limit, " bytes");
    try {
      file_.append(text + '\n');
    } catch (const std::system_error& error) {
      if (!line.contains("tell")) throw;
      throw std::runtime_error{std::string{error.what()} + ". This result is not saved: " + text};
    }
  }

  AppendFile file_;
  History history_;
};

}  // namespace arise::io
