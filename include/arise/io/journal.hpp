#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/io/append_file.hpp>
#include <arise/io/history.hpp>
#include <arise/io/imports.hpp>
#include <arise/io/settings.hpp>

namespace arise::io {

/// A study as JSON Lines, each on the disk before the call that writes it returns. One solver at a
/// time may use it, beside any number of processes that tell results or read.
class Journal {
 public:
  enum class Access : char {
    /// A solver that stays for a whole run. Other solvers are refused.
    run,
    /// A brief change, such as asking for queries. Other solvers wait.
    edit,
    /// Only results. It never waits for a solver.
    tell,
    read,
    /// To read what is left of a damaged journal.
    salvage
  };

  /// Opens the journal, or creates it for a solver. `game` may have other actions and names than
  /// the journal's, and replaces it with the first write. Throws, and leaves the file as it was, if
  /// it is no journal, has other players, or is in use by a run.
  Journal(const std::filesystem::path& path, const GameDescription& game,
          const std::string& fingerprint = "", Access access = Access::run)
      : Journal{path, access, access == Access::run || access == Access::edit} {
    const Json declared = to_json(read_game(to_json(game)));  // reading names the unnamed players
    if (!history_.has_header() && !only_reads(access)) {
      write({{"format", "arise-journal"},
             {"version", journal_version},
             {"game", declared},
             {"fingerprint", fingerprint}});
    }
    at_journal([&] {
      detail::require(history_.has_header(), "it is empty");
      history_.require_game(read_game(declared), fingerprint);
    });
    if (access != Access::tell && declared != to_json(history_.game())) defer({{"game", declared}});
  }

  /// Opens a journal with its own game.
  explicit Journal(const std::filesystem::path& path, Access access = Access::run)
      : Journal{path, access, false} {
    at_journal([&] { detail::require(history_.has_header(), "it is empty"); });
  }

  /// A write that would pass this size fails as on a full disk.
  std::size_t most_bytes = max_journal_bytes;

  /// As of this object's last write.
  [[nodiscard]] const History& history() const { return history_; }

  /// Throws if the journal's calls came from another command, unless its payoffs are the same.
  void set_simulator(const std::vector<std::string>& command, bool same_payoffs) {
    const Json& known = history_.simulator();
    const Json given = parse_json(one_line(command));
    if (known == given) return;
    bool has_results = false;
    for (int id = 0; id < history_.next_id() && !has_results && !known.is_null(); ++id)
      has_results = history_.call(id).row.status == CallRow::Status::done;
    at_journal([&] {
      detail::require(same_payoffs || !has_results, "its results came from the simulator ",
                      one_line(known), ", and this is ", one_line(given),
                      "; start a new journal, or say --same-payoffs if both give the same payoffs");
    });
    defer({{"simulator", given}});
  }

  /// Throws if they would give the journal's calls other parameters.
  void set_settings(const Json& settings) {
    const auto parameters = [](const Json& all) { return all.value("parameters", Json::object()); };
    at_journal([&] {
      detail::require(
          history_.next_id() == 0 || history_.settings().empty() ||
              read_options(settings).parameters == read_options(history_.settings()).parameters,
          "its calls had the parameters ", one_line(parameters(history_.settings())),
          ", and these are ", one_line(parameters(settings)));
    });
    if (settings != history_.settings()) defer({{"settings", settings}});
    write_lines([] { return std::vector<Json>{}; });
  }

  void ask(const Query& query, const State& state = {}) {
    detail::require(query.id == history_.next_id(), "query ", query.id, " is asked where ",
                    history_.next_id(), " is next");
    Json line{{"ask", query.id}, {"seed", query.seed}};
    line.update(to_json(history_.game().space, query.profile));
    if (Json changes = history_.changes().changes_to(state); !changes.empty())
      line["state"] = std::move(changes);
    write(line);
  }

  void set_state(const State& state) {
    if (const Json changes = history_.changes().changes_to(state); !changes.empty())
      write({{"state", changes}});
  }

  void add_verdict(const Json& verdict) { write({{"verdict", verdict}}); }

  /// `query` may repeat the query's "seed" and "indices", which must then be right: every journal's
  /// ids start at 0.
  void tell(Index id, Reply reply, const Json& query = {}) {
    if (reply.outcome) reply.outcome->validate_sizes(history_.game().space.players());
    if (reply.outcome) reply = Reply::of(std::move(*reply.outcome));
    constexpr std::size_t longest_error = 10'000;
    if (reply.error.size() > longest_error) reply.error.resize(longest_error);
    Json line{{"tell", id}};
    line.update(to_json(reply));
    try {
      write_lines([&] {
        history_.require_pending(id);
        require_same_query(id, query);
        require_in_range(reply);
        return std::vector<Json>(1, line);
      });
    } catch (const std::system_error& error) {
      Json answer{{"id", id}};
      answer.update(to_json(reply));
      throw std::runtime_error{std::string{error.what()} +
                               ". This result is not saved: " + one_line(answer)};
    }
  }

  /// Adds the rows that have results and are not there yet; none of them if any is bad, or if it
  /// takes `options` to tell whether they are there.
  Imported import_calls(const std::vector<CallRow>& rows, const ImportOptions& options = {}) {
    Imported counts;
    // An import that changes nothing leaves the file's game as it was.
    std::string unwritten;
    write_lines([&] {
      Json settings = history_.settings();
      const bool minimises = read_options(settings).minimise;
      for (const CallRow& row : rows) {
        detail::require(!row.has_costs || minimises || options.minimise,
                        "the table holds costs, and the study takes values for utilities, which "
                        "the players want high; add --minimise");
        if (row.reply && row.status != CallRow::Status::withdrawn)
          at_place(detail::text("line ", row.line), [&] { require_in_range(*row.reply); });
      }
      detail::Importer importer{history_, rows, options};
      counts = importer.counts;
      settings["minimise"] = true;
      settings.erase("answer");
      if (options.minimise && !minimises)
        importer.lines.insert(importer.lines.begin(), Json{{"settings", settings}});
      if (importer.lines.empty()) unwritten = std::exchange(deferred_, "");
      return std::move(importer.lines);
    });
    deferred_ = unwritten;
    return counts;
  }

  /// These calls stay in the journal and no longer count, and neither do verdicts that rest on
  /// them.
  void withdraw(const std::set<int>& ids) {
    write_lines([&] {
      std::vector<Json> lines;
      for (const int id : ids) {
        history_.require_withdrawn(id, false);
        lines.push_back({{"withdraw", id}});
      }
      return lines;
    });
  }

  /// These withdrawn calls count again.
  void undo_withdrawal(const std::set<int>& ids) {
    write_lines([&] {
      std::map<std::pair<Profile, Seed>, int> results;
      for (const Call& call : history_.past().ended) {
        if (call.outcome) results[{call.query.profile, call.query.seed}] = call.query.id;
      }
      std::vector<Json> lines;
      for (const int id : ids) {
        history_.require_withdrawn(id, true);
        const int successor = history_.entry(id).replaced_by;
        for (int other = 0; successor > 0 && other < history_.next_id(); ++other) {
          detail::require(
              history_.entry(other).import != successor || history_.entry(other).is_withdrawn,
              "import ", successor, " has taken the place of call ", id,
              "; withdraw its calls first");
        }
        const History::Matched call = history_.call(id);
        if (call.query && call.row.reply && call.row.reply->outcome) {
          const int other =
              results.try_emplace({call.query->profile, call.query->seed}, id).first->second;
          detail::require(other == id, "call ", other, " has taken the place of call ", id,
                          ", on the same profile and seed; withdraw that first");
          at_place(detail::text("call ", id), [&] { require_in_range(*call.row.reply); });
        }
        lines.push_back({{"restore", id}});
      }
      return lines;
    });
  }

  void withdraw(int id) { withdraw(std::set{id}); }

 private:
  /// Held for one write or read; by the one solver; and by a solver that will not soon leave.
  enum Lock : char { writing, solving, running };

  static bool only_reads(Access access) {
    return access == Access::read || access == Access::salvage;
  }

  Journal(const std::filesystem::path& path, Access access, bool creates)
      : path_{path}, file_{at_journal([&] {
          return AppendFile{path, only_reads(access) ? O_RDONLY : O_RDWR | (creates ? O_CREAT : 0)};
        })} {
    at_journal([&] {
      const char* const refusal = "it is locked by another run";
      if (access == Access::run) detail::require(file_.lock(running, false), refusal);
      while ((access == Access::run || access == Access::edit) && !file_.lock(solving, false)) {
        detail::require(!file_.is_locked(running), refusal);
        std::this_thread::sleep_for(std::chrono::milliseconds{20});
      }
      if (access == Access::salvage) history_.salvage();
      read_news(unread(AppendFile::Guard{file_, writing}));
    });
    if (history_.has_header() && history_.version() < journal_version)
      defer({{"version", journal_version}});
  }

  template <std::invocable Work>
  auto at_journal(const Work& work) const -> decltype(work()) {  // NOLINT(modernize-use-nodiscard)
    return at_place("journal " + path_.string(), work);
  }

  [[nodiscard]] std::string unread(const AppendFile::Guard& /*writing*/) const {
    detail::require<TooLarge>(file_.size() <= max_journal_bytes, "the file is over the limit of ",
                              max_journal_bytes, " bytes");
    return file_.read_from(read_bytes_);
  }

  void read_news(std::string_view text) {
    if (!text.empty() && lacks_newline_ && text.front() == '\n') {
      text.remove_prefix(1);
      ++read_bytes_;
      lacks_newline_ = false;
    }
    const std::size_t whole = history_.read(text);
    read_bytes_ += whole;
    if (whole > 0) lacks_newline_ = text[whole - 1] != '\n';
  }

  /// The line counts at once, and reaches the file with the next write.
  void defer(const Json& line) {
    const std::string text = checked_text(line);
    history_.read(text);
    deferred_ += text;
  }

  static std::string checked_text(const Json& line) {
    const std::string text = one_line(line);
    detail::require<TooLarge>(text.size() <= max_file_bytes,
                              "a journal line would be over the limit of ", max_file_bytes,
                              " bytes");
    return text + '\n';
  }

  void write(const Json& line) {
    write_lines([&] { return std::vector<Json>(1, line); });
  }

  /// `make` sees what others have written meanwhile, and may throw.
  template <std::invocable Make>
  void write_lines(const Make& make) {
    const AppendFile::Guard guard{file_, writing};
    at_journal([&] { read_news(unread(guard)); });
    const std::vector<Json> lines = make();
    std::string text = lines.size() > 1 ? checked_text({{"batch", lines.size()}}) : "";
    for (const Json& line : lines) text += checked_text(line);
    const std::string bytes = (lacks_newline_ ? "\n" : "") + deferred_ + text;
    if (bytes.empty()) return;
    if (read_bytes_ + bytes.size() > most_bytes) {
      throw std::system_error{
          std::make_error_code(std::errc::file_too_large),
          detail::text("cannot write to ", path_.string(), ", which would be over the limit of ",
                       most_bytes, " bytes; export its calls, and import them to a new journal")};
    }
    if (file_.size() > read_bytes_) file_.truncate(read_bytes_);
    file_.append(bytes);
    read_bytes_ += bytes.size();
    lacks_newline_ = false;
    deferred_.clear();
    history_.read(text);
  }

  void require_same_query(Index id, const Json& given) const {
    for (const char* key : {"seed", "indices"}) {
      if (!given.contains(key)) continue;
      const Json asked = history_.with_line(history_.entry(id).asked,
                                            [&](const Json& line) { return member(line, key); });
      // A change of the game may have renumbered the actions since.
      const std::optional<Query> now = history_.call(static_cast<int>(id)).query;
      detail::require(
          given[key] == asked || (now && given[key] == to_json(history_.game().space, *now)[key]),
          "its \"", key, "\" differs from that of query ", id);
    }
  }

  void require_in_range(const Reply& reply) const {
    if (reply.outcome) read_options(history_.settings()).require_in_range(reply.outcome->utilities);
  }

  std::filesystem::path path_;
  AppendFile file_;
  History history_;
  std::size_t read_bytes_ = 0;
  bool lacks_newline_ = false;
  std::string deferred_;
};

}  // namespace arise::io
