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
#include <arise/io/verdict_lines.hpp>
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
    row.has_costs = settings().value("minimise", Json()) == true;
    if (lines.ended) {
      row.reply = with_line(
          *lines.ended, [&](const Json& line) { return read_reply(line, game().space.players()); });
      row.status = CallRow::status_of(*row.reply);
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

  /// The calls whose lines are sound. What is wrong with the others goes into `damage`.
  std::vector<CallRow> sound_calls() {
    std::vector<CallRow> rows;
    for (int id = 0; id < next_id(); ++id) {
      try {
        if (entry(id).asked > 0) rows.push_back(call(id).row);
      } catch (const InvalidInput& error) {
        damage.emplace_back(error.what());
      }
    }
    return rows;
  }

  /// The calls that count, the verdicts on this game, and the recorded state.
  [[nodiscard]] Past past() const {
    Past out{.next_id = next_id(), .state = changes().state(), .study = read_options(settings())};
    std::map<std::size_t, Call> by_end;
    for (int id = 0; id < next_id(); ++id) {
      Matched each = call(id);
      if (entry(id).import > 0) out.salt = Random{out.salt}.stream(each.row.seed.value_or(0))();
      if (entry(id).is_withdrawn) out.withdrawn.push_back(each.query.value_or(Query{id}));
      if (!each.query || entry(id).is_withdrawn) continue;
      if (each.row.reply) {
        by_end[*entry(id).ended] = {std::move(*each.row.reply), std::move(*each.query)};
      } else {
        out.pending.emplace_back(std::move(*each.query)).parameters = out.study.parameters;
      }
    }
    for (auto& [place, ended] : by_end) out.ended.push_back(std::move(ended));
    for (const VerdictLine& each : verdict_lines) {
      if (each.game != game_number) continue;
      with_line(each.place, [&](const Json& line) {
        if (line["verdict"].contains("details"))
          out.verdicts.push_back(
              detail::read_verdict(game().space, line["verdict"], each.settings));
      });
    }
    return out;
  }

  /// Each verdict, oldest first, with its "standing" and, unless it stands, the "reason". Those on
  /// candidates that a search left on its way are not listed.
  [[nodiscard]] std::vector<Json> verdicts() const {
    using Kind = detail::Standing::Kind;
    const std::vector<detail::Standing> standings =
        verdict_lines.empty() ? std::vector<detail::Standing>{} : present_standings();
    auto next = standings.begin();
    std::vector<Json> all;
    for (const VerdictLine& each : verdict_lines) {
      with_line(each.place, [&](const Json& line) {
        Json verdict = line["verdict"];
        require_kind(member(verdict, "rests_on").is_array(), verdict, "a list of ids");
        detail::Standing standing{Kind::earlier_release,
                                  "its check could not say what it might miss"};
        if (verdict.contains("details")) {
          standing = each.game == game_number
                         ? *next++
                         : detail::Standing{Kind::earlier_game, "the game has changed"};
          if (member(verdict["details"], "ruling") == name(detail::Ruling::improvable)) return;
        }
        verdict.erase("details");
        verdict["standing"] = standing.name();
        verdict["reason"] = standing.holds() ? Json() : Json(standing.reason);
        all.push_back(std::move(verdict));
      });
    }
    return all;
  }

  [[nodiscard]] const detail::StateChanges& changes() const {
    if (changes_of_ != game_number) {
      changes_ = {};
      changes_read_ = 0;
      changes_of_ = game_number;
    }
    for (; changes_read_ < state_lines[game_number].size(); ++changes_read_) {
      if (!mentions(state_lines[game_number][changes_read_], R"("state")")) continue;
      with_line(state_lines[game_number][changes_read_], [&](const Json& line) {
        if (line.contains("state")) changes_.apply(line["state"]);
      });
    }
    return changes_;
  }

 private:
  [[nodiscard]] std::vector<detail::Standing> present_standings() const {
    const Past now = past();
    detail::SampleLog log{game().space.players()};
    now.replay(log, now.study);
    return detail::standings(now.verdicts, {game().space, log, detail::statements_of(now.study)},
                             now.withdrawn_ids());
  }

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
  mutable std::size_t changes_of_ = 0;
};

}  // namespace arise::io
