#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/json.hpp>
#include <arise/io/reading.hpp>
#include <arise/io/reply.hpp>
#include <arise/samples/ledger.hpp>
#include <arise/samples/query.hpp>

namespace arise::io {

inline constexpr int journal_version = 1;
inline constexpr std::size_t max_journal_bytes = std::size_t{1} << 30U;

/// The first line of a journal. `fingerprint` tells apart games that have the same actions.
inline Json journal_header(const GameDescription& game, const std::string& fingerprint) {
  return {{"format", "arise-journal"},
          {"version", journal_version},
          {"game", to_json(game)},
          {"fingerprint", fingerprint}};
}

/// What a journal holds.
class History {
 public:
  struct Entry {
    Query query;
    /// Empty where the query is being asked, and set where it is being told.
    std::optional<Reply> reply{};
  };

  explicit History(const Json& header)
      : game_{checked_game(header)}, fingerprint_{to_text(member(header, "fingerprint"))} {}

  [[nodiscard]] const GameDescription& game() const { return game_; }
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// Those of the latest run.
  [[nodiscard]] const Json& settings() const { return settings_; }

  [[nodiscard]] std::vector<Query> pending() const { return ledger_.pending(); }

  void require_game(const GameDescription& game, const std::string& fingerprint) const {
    // Declared symmetry is a claim about a game, which may be withdrawn without losing its calls.
    const auto identity = [](const GameDescription& each) {
      Json players = to_json(read_game(to_json(each)))["players"];  // reading names unnamed players
      for (Json& player : players) player.erase("role");
      return Json{{"players", std::move(players)}};
    };
    const Json difference = Json::diff(identity(game_), identity(game));
    if (!difference.empty()) {
      throw InvalidInput{"it belongs to another game; the two differ at " +
                         to_text(difference[0]["path"])};
    }
    detail::require(fingerprint_ == fingerprint,
                    "it belongs to another game with the same actions");
  }

  /// Takes one line after the header. `commit` runs once the line is known to be sound.
  template <std::invocable Commit>
  void add(const Json& line, const Commit& commit) {
    if (line.contains("game")) {
      GameDescription declared = read_game(line["game"]);
      require_game(declared, fingerprint_);
      commit();
      game_ = std::move(declared);
    } else if (line.contains("settings")) {
      require_kind(line["settings"].is_object(), line["settings"], "an object of settings");
      commit();
      settings_ = line["settings"];
    } else if (line.contains("ask")) {
      const Index id = to_integer(line["ask"]);
      detail::require(id == ledger_.asked(), "it asks query ", id, " where query ", ledger_.asked(),
                      " is next");
      const auto seed = static_cast<std::uint32_t>(to_integer(member(line, "seed")));
      Profile x = read_profile(game_.space, line);
      commit();
      entries_.push_back({ledger_.open(std::move(x), seed)});
    } else {
      const int id = ledger_.find(to_integer(member(line, "tell"))).id;
      Reply reply = read_reply(line, game_.space.players());
      commit();
      entries_.push_back({ledger_.close(id), std::move(reply)});
    }
  }

 private:
  static GameDescription checked_game(const Json& header) {
    detail::require(header.contains("format") && header["format"] == "arise-journal",
                    "this is not an arise journal");
    const Index version = to_integer(member(header, "version"));
    detail::require(version == journal_version, "the journal has format version ", version,
                    " and this release reads version ", journal_version);
    return read_game(member(header, "game"));
  }

  GameDescription game_;
  std::string fingerprint_;
  Json settings_ = Json::object();
  std::vector<Entry> entries_;
  detail::Ledger ledger_;
};

struct JournalText {
  /// Empty if there is no whole header yet.
  std::optional<History> history{};
  /// The bytes before a last line that a crash cut short.
  std::size_t whole_bytes = 0;
};

/// Only the last line may be incomplete; anything else that is wrong throws, with its line number.
inline JournalText read_journal(std::string_view text) {
  JournalText read;
  for (int number = 1; read.whole_bytes < text.size(); ++number) {
    const std::string_view rest = text.substr(read.whole_bytes);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const bool ended = line.size() < rest.size();
    constexpr std::string_view opening = R"({"format":"arise-journal")";
    const bool ours = read.history || line.starts_with(opening) || opening.starts_with(line);
    if (!ended && ours && !Json::accept(line)) break;
    at_place("line " + std::to_string(number), [&] {
      const std::size_t limit = read.history ? max_line_bytes : max_file_bytes;
      detail::require<TooLarge>(line.size() <= limit, "it is over the limit of ", limit, " bytes");
      if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
      if (read.history) {
        read.history->add(parse_json(line), [] {});
      } else {
        read.history.emplace(parse_json(line));
      }
    });
    read.whole_bytes += line.size() + (ended ? 1 : 0);
  }
  return read;
}

/// Reads a journal without locking or changing it, so a run may be writing to it.
inline History read_history(const std::filesystem::path& path) {
  return at_place("journal " + path.string(), [&] {
    JournalText read = read_journal(read_file(path, max_journal_bytes));
    if (!read.history) throw InvalidInput{"it is empty"};
    return std::move(*read.history);
  });
}

}  // namespace arise::io
