#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/core/random.hpp>
#include <arise/io/call_row.hpp>
#include <arise/io/journal_lines.hpp>
#include <arise/io/matching.hpp>
#include <arise/io/reply.hpp>
#include <arise/io/state_changes.hpp>
#include <arise/solver/past.hpp>

namespace arise::io {

/// What a journal's lines mean for its present game.
class History : public JournalLines {
 public:
  /// A call, with its query if the game has its profile.
  struct Matched {
    CallRow row;
    std::optional<Query> query{};
  };

  [[nodiscard]] Matched call(int id) const {
    const Entry& lines = entry(id);
    Matched out = with_line(lines.asked, [&](const Json& line) { return asked(id, line); });
    CallRow& row = out.row;
    row.status = CallRow::Status::pending;
    if (lines.ended) {
      row.reply = with_line(
          *lines.ended, [&](const Json& line) { return read_reply(line, game().space.players()); });
      row.status = row.reply->outcome ? CallRow::Status::done : CallRow::Status::failed;
    }
    if (!out.query) row.status = CallRow::Status::outside;
    if (lines.is_withdrawn) row.status = CallRow::Status::withdrawn;
    return out;
  }

  /// Every call, whether or not it counts.
  [[nodiscard]] std::vector<CallRow> calls() const {
    std::vector<CallRow> rows;
    rows.reserve(next_id());
    for (int id = 0; id < next_id(); ++id) rows.push_back(call(id).row);
    return rows;
  }

  /// The calls that count, and the recorded state.
  [[nodiscard]] Past past() const {
    Past out{.next_id = next_id(), .state = changes().state()};
    std::map<std::size_t, Call> by_end;
    for (int id = 0; id < next_id(); ++id) {
      Matched each = call(id);
      if (entry(id).is_imported()) out.salt = Random{out.salt}.stream(each.row.seed.value_or(0))();
      if (!each.query || entry(id).is_withdrawn) continue;
      if (Reply* const reply = each.row.reply ? &*each.row.reply : nullptr) {
        by_end[*entry(id).ended] = {std::move(*each.query), std::move(reply->outcome),
                                    std::move(reply->error)};
      } else {
        out.pending.push_back(std::move(*each.query));
      }
    }
    for (auto& [place, ended] : by_end) out.ended.push_back(std::move(ended));
    for (const int id : withdrawn_ids) out.withdrawn.push_back(call(id).query.value_or(Query{id}));
    return out;
  }

  /// Each check's verdict, oldest first. Its "standing" is "stands", "withdrawn" if a call that it
  /// rested on was, "earlier game" if the actions have changed since, or "earlier release" if it
  /// came from a check that could not say what it might miss.
  [[nodiscard]] std::vector<Json> verdicts() const {
    std::vector<Json> all;
    for (const std::size_t place : verdict_lines) {
      with_line(place, [&](const Json& line) {
        Json& verdict = all.emplace_back(line["verdict"]);
        require_kind(member(verdict, "rests_on").is_array(), verdict, "a list of ids");
        verdict["standing"] = place > game_line ? "stands" : "earlier game";
        if (!member(verdict, "check").contains("rarest")) verdict["standing"] = "earlier release";
        for (const Json& id : Json(verdict["rests_on"])) {
          if (entry(to_integer(id)).is_withdrawn) verdict["standing"] = "withdrawn";
        }
      });
    }
    return all;
  }

  [[nodiscard]] const detail::StateChanges& changes() const {
    if (changes_since_ != game_line) {
      changes_ = {};
      changes_read_ = 0;
      changes_since_ = game_line;
    }
    for (; changes_read_ < state_lines.size(); ++changes_read_) {
      with_line(state_lines[changes_read_], [&](const Json& line) {
        if (line.contains("state")) changes_.apply(line["state"]);
      });
    }
    return changes_;
  }

 private:
  [[nodiscard]] Matched asked(int id, const Json& line) const {
    Matched out{{.id = id, .actions = member(line, "actions")}};
    if (line.contains("seed")) out.row.seed = static_cast<Seed>(to_integer(line["seed"]));
    const ProfileSpace& space = game().space;
    // A table never changes, though its labels may.
    std::optional<Profile> x =
        !fingerprint().empty() && line.contains("indices")
            ? read_profile(space, line)
            : detail::find_profile(space, out.row.actions, line.value("indices", Json()));
    if (x) out.query = {id, std::move(*x), out.row.seed.value_or(first_foreign_seed + id)};
    return out;
  }

  // The state as far as it has been read.
  mutable detail::StateChanges changes_;
  mutable std::size_t changes_read_ = 0;
  mutable std::size_t changes_since_ = 0;
};

}  // namespace arise::io
