#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/json.hpp>
#include <arise/io/matching.hpp>
#include <arise/io/reading.hpp>

namespace arise::io {

inline constexpr int journal_version = 3;
inline constexpr std::size_t max_journal_bytes = std::size_t{1} << 30U;

/// A journal's lines, indexed by call. The lines of calls and of state are parsed only on demand,
/// so that recording one result in a long journal costs little more than in a short one.
class JournalLines {
 public:
  /// The lines of one call, as places in the file.
  struct Entry {
    std::size_t asked = 0;
    std::optional<std::size_t> ended{};
    bool is_withdrawn = false;
    /// The number of the import that brought it, from 1.
    int import = 0;
    /// That of the one that took its place.
    int replaced_by = 0;
  };

  /// The calls of one table, which have the ids from `first` to `end`.
  struct Import {
    int first = 0;
    int end = 0;
    std::string name{};
  };

  /// From now on a damaged line is passed over, and named in `damage`.
  void salvage() { salvages_ = true; }
  std::vector<std::string> damage;

  /// Takes the next part of the file, and returns how many bytes are in whole lines. Only the last
  /// line may be incomplete; anything else that is wrong throws, with its line number.
  std::size_t read(std::string_view text) {
    std::size_t whole = 0;
    while (whole < text.size()) {
      const std::string_view rest = text.substr(whole);
      const std::string_view line = rest.substr(0, rest.find('\n'));
      const bool ended = line.size() < rest.size();
      constexpr std::string_view opening = R"({"format":"arise-journal")";
      const bool ours = game_ || line.starts_with(opening) || opening.starts_with(line);
      if (!ended && ours && !Json::accept(line)) break;
      if (is_torn_batch(rest)) {
        if (!salvages_) break;
        damage.push_back(detail::text("the lines after line ", lines_.size() + 1,
                                      " are only a part of what was written"));
      }
      try {
        at_line(lines_.size(), [&] { index(line); });
      } catch (const InvalidInput& error) {
        if (!salvages_ || !game_) throw;
        damage.emplace_back(error.what());
        damaged_bytes_ += line.size();
      }
      lines_.emplace_back(line);
      whole += line.size() + (ended ? 1 : 0);
    }
    return whole;
  }

  [[nodiscard]] bool has_header() const { return game_.has_value(); }
  [[nodiscard]] Index version() const { return version_; }
  [[nodiscard]] const GameDescription& game() const { return *game_; }
  /// Tells apart tables that have the same actions.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
  /// Those of the latest search.
  [[nodiscard]] const Json& settings() const { return settings_; }
  /// Its command; null if none has been run.
  [[nodiscard]] const Json& simulator() const { return simulator_; }

  /// Whether the actions have changed since the last query.
  [[nodiscard]] bool has_new_actions() const {
    return !entries_.empty() && entries_.back().asked < game_line_;
  }

  [[nodiscard]] const std::vector<Import>& imports() const { return imports_; }

  [[nodiscard]] int next_id() const { return static_cast<int>(entries_.size()); }

  [[nodiscard]] const Entry& entry(Index id) const {
    detail::require(id >= 0 && id < next_id(), "there is no query ", id, "; ", next_id(),
                    " have been asked, with ids from 0");
    return entries_[id];
  }

  void require_pending(Index id) const {
    detail::require(!entry(id).ended, "query ", id, " has been told already; each is told once");
  }

  void require_withdrawn(Index id, bool is_withdrawn) const {
    detail::require(entry(id).is_withdrawn == is_withdrawn, "call ", id,
                    is_withdrawn ? " has not been withdrawn" : " has been withdrawn already");
  }

  void require_game(const GameDescription& game, const std::string& fingerprint) const {
    detail::require_same_players(*game_, game);
    detail::require(fingerprint_ == fingerprint,
                    "it belongs to another game, with another table of payoffs");
  }

  /// Hands `use` the line at this place, parsed.
  template <std::invocable<const Json&> Use>
  auto with_line(std::size_t place, const Use& use) const {  // NOLINT(modernize-use-nodiscard)
    return at_line(place, [&] { return use(parse_json(lines_[place])); });
  }

 protected:
  [[nodiscard]] bool mentions(std::size_t place, std::string_view word) const {
    return lines_[place].find(word) != std::string::npos;
  }

  struct VerdictLine {
    std::size_t place;
    /// The game and the settings that were in force there.
    std::size_t game;
    Json settings;
  };

  /// Games are numbered as they first appear, and a change of names alone makes no new one.
  std::size_t game_number = 0;
  /// For each game, the places of the lines that may hold state.
  std::vector<std::vector<std::size_t>> state_lines;
  std::vector<VerdictLine> verdict_lines;

 private:
  template <std::invocable Work>
  static auto at_line(std::size_t place, const Work& work) -> decltype(work()) {
    return at_place("line " + std::to_string(place + 1), work);
  }

  /// The id in a line that begins as we write it.
  static std::optional<Index> leading_id(std::string_view line, std::string_view opening) {
    Index id = 0;
    if (!line.starts_with(opening)) return std::nullopt;
    const char* const end = line.data() + line.size();
    const std::from_chars_result read = std::from_chars(line.data() + opening.size(), end, id);
    return read.ec == std::errc{} && read.ptr != end && (*read.ptr == ',' || *read.ptr == '}')
               ? std::optional{id}
               : std::nullopt;
  }

  /// Whether `text` begins with lines that were written together, and a crash has cut them short.
  static bool is_torn_batch(std::string_view text) {
    std::optional<Index> left = leading_id(text, R"({"batch":)");
    if (!left) return false;
    for (; *left > 0 && text.find('\n') != std::string_view::npos; --*left)
      text.remove_prefix(text.find('\n') + 1);
    return *left > 0 || (text.find('\n') == std::string_view::npos && !Json::accept(text));
  }

  void index(std::string_view text) {
    detail::require<TooLarge>(text.size() <= max_file_bytes, "it is over the limit of ",
                              max_file_bytes, " bytes");
    if (text.find_first_not_of(" \t\r") == std::string_view::npos) return;
    if (!game_) return read_header(parse_json(text));
    if (const auto id = leading_id(text, R"({"ask":)")) return open(*id);
    if (const auto id = leading_id(text, R"({"tell":)")) return close(*id);
    if (const auto id = leading_id(text, R"({"import":)")) return open_imported(*id, text);
    if (leading_id(text, R"({"batch":)")) return;
    if (text.starts_with(R"({"state":)")) return state_lines[game_number].push_back(lines_.size());
    index_parsed(parse_json(text));
  }

  void index_parsed(const Json& line) {
    if (line.contains("game")) {
      change_game(read_game(line["game"]));
    } else if (line.contains("settings")) {
      require_kind(line["settings"].is_object(), line["settings"], "an object of settings");
      settings_ = line["settings"];
    } else if (line.contains("simulator")) {
      simulator_ = line["simulator"];
    } else if (line.contains("version")) {
      read_version(line);
    } else if (line.contains("verdict")) {
      verdict_lines.push_back({lines_.size(), game_number, settings_});
    } else if (line.contains("withdraw")) {
      set_withdrawn(to_integer(line["withdraw"]), true);
      entries_[to_integer(line["withdraw"])].replaced_by =
          static_cast<int>(to_integer(line.value("replaced_by", Json(0))));
    } else if (line.contains("restore")) {
      set_withdrawn(to_integer(line["restore"]), false);
    } else if (line.contains("ask")) {
      open(to_integer(line["ask"]));
    } else if (line.contains("import")) {
      open_imported(to_integer(line["import"]), one_line(line));
    } else if (line.contains("state")) {
      state_lines[game_number].push_back(lines_.size());
    } else {
      close(to_integer(member(line, "tell")));
    }
  }

  void read_version(const Json& line) {
    version_ = to_integer(member(line, "version"));
    detail::require(version_ >= 1 && version_ <= journal_version, "the journal has format version ",
                    version_, " and this release reads versions up to ", journal_version);
  }

  void read_header(const Json& header) {
    detail::require(header.contains("format") && header["format"] == "arise-journal",
                    "this is not an arise journal");
    read_version(header);
    fingerprint_ = to_text(member(header, "fingerprint"));
    change_game(read_game(member(header, "game")));
  }

  void change_game(GameDescription game) {
    if (game_) detail::require_same_players(*game_, game);
    std::string nameless = one_line(to_json(GameDescription{game.space}));
    const auto number = static_cast<std::size_t>(std::find(games_.begin(), games_.end(), nameless) -
                                                 games_.begin());
    if (number == games_.size()) games_.push_back(std::move(nameless));
    state_lines.resize(games_.size());
    if (std::exchange(game_number, number) != number) {
      game_line_ = lines_.size();
      settings_.erase("answer");
    }
    game_ = std::move(game);
  }

  void add_entry(Index id) {
    // Damage may have taken calls with it, whose lines are longer than this. They point at no line.
    constexpr std::size_t shortest_call = 30;
    if (salvages_ && id > next_id() &&
        id - next_id() <= static_cast<Index>(1 + damaged_bytes_ / shortest_call)) {
      damage.push_back(detail::text("call ", next_id(),
                                    id - next_id() > 1 ? detail::text(" to ", id - 1) : "",
                                    " is missing"));
      entries_.resize(id);
    }
    detail::require(id == next_id(), "it has call ", id, " where call ", next_id(), " is next");
    entries_.push_back({lines_.size()});
  }

  void open(Index id) {
    add_entry(id);
    state_lines[game_number].push_back(lines_.size());
  }

  void open_imported(Index id, std::string_view text) {
    const Json first = text.find(R"("first":)") == std::string_view::npos
                           ? Json()
                           : parse_json(text).value("first", Json());
    add_entry(id);
    close(id);
    if (!first.is_null() || imports_.empty() || imports_.back().end != id)
      imports_.push_back({static_cast<int>(id), 0, first.is_string() ? to_text(first) : ""});
    imports_.back().end = next_id();
    entries_.back().import = static_cast<int>(imports_.size());
    settings_.erase("answer");
  }

  void close(Index id) {
    require_pending(id);
    entries_[id].ended = lines_.size();
  }

  void set_withdrawn(Index id, bool is_withdrawn) {
    require_withdrawn(id, !is_withdrawn);
    entries_[id].is_withdrawn = is_withdrawn;
    settings_.erase("answer");
  }

  std::deque<std::string> lines_;
  std::vector<Entry> entries_;
  Index version_ = 0;
  std::optional<GameDescription> game_;
  std::string fingerprint_;
  Json settings_ = Json::object();
  Json simulator_;
  /// Each game that there has been, without its names, and the place of the last change.
  std::vector<std::string> games_;
  std::size_t game_line_ = 0;
  std::vector<Import> imports_;
  bool salvages_ = false;
  std::size_t damaged_bytes_ = 0;
};

}  // namespace arise::io
