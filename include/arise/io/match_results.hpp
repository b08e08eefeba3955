#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <arise/io/payoff_rows.hpp>
#include <arise/io/sheet.hpp>

// A table of matches between two sides: as counts of wins and losses, or with each one's winner.
namespace arise::detail {

/// Where a table has its results.
struct MatchColumns {
  std::optional<std::size_t> wins;
  std::optional<std::size_t> losses;
  std::optional<std::size_t> ties;
  std::optional<std::size_t> winner;
  std::optional<std::size_t> loser;
  bool has_total = false;

  explicit MatchColumns(const io::CsvRow& header) {
    for (std::size_t at = 0; at < header.cells.size(); ++at) {
      const std::string key = heading_key(header.cells[at]);
      const auto take = [&](std::optional<std::size_t>& column) {
        require(!std::exchange(column, at), "line ", header.line, ": the column ",
                io::excerpt(header.cells[at]),
                " means the same as an earlier one; delete or rename one");
      };
      if (is_among(key, {"wins", "win", "won"})) take(wins);
      if (is_among(key, {"losses", "loss", "lost"})) take(losses);
      if (is_tie(key)) take(ties);
      if (key == "winner") take(winner);
      if (key == "loser") take(loser);
      has_total = has_total || is_among(key, {"games", "matches", "played", "total"});
    }
  }

  static bool is_tie(const std::string& word) {
    return is_among(word, {"ties", "tie", "tied", "draws", "draw", "drawn"});
  }

  [[nodiscard]] bool are_present() const { return winner || (wins && (losses || has_total)); }
  [[nodiscard]] bool are_counts() const { return wins && losses; }

  [[nodiscard]] std::vector<std::size_t> used() const {
    if (!are_counts()) return {winner.value()};
    return ties ? std::vector{*wins, *losses, *ties} : std::vector{*wins, *losses};
  }
};

/// Whether the headings say that the wins are those of the side under `own`. They `are_alone` if
/// the table has no other column but its results.
inline bool are_side_headings(const std::string& own, const std::string& rival, bool are_alone) {
  if (is_among(rival, {"opponent", "vs", "vs.", "versus", "against", "enemy", "rival"}))
    return are_alone || is_among(own, {"player", "strategy"});
  const auto ends_in = [&](char first, char second) {
    return own.ends_with(first) && rival == own.substr(0, own.size() - 1) + second;
  };
  return ends_in('a', 'b') || ends_in('1', '2');
}

/// The column of the side whose wins are counted, and that of its opponent.
inline std::pair<std::size_t, std::size_t> side_columns(const Sheet& sheet,
                                                        const MatchColumns& columns) {
  if (!columns.are_counts() && columns.loser) return {columns.winner.value(), *columns.loser};
  const std::vector<std::size_t> used = columns.used();
  std::vector<std::pair<std::size_t, std::string>> others;
  for (std::size_t at = 0; at < sheet.header.cells.size(); ++at) {
    std::string key = heading_key(sheet.header.cells[at]);
    if (!key.empty() && std::count(used.begin(), used.end(), at) == 0)
      others.emplace_back(at, std::move(key));
  }
  // A winner's name says whose win it is.
  if (others.size() == 2 && !columns.are_counts()) return {others[0].first, others[1].first};
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (const auto& [own, own_key] : others) {
    for (const auto& [rival, rival_key] : others) {
      if (own_key == "a" && rival_key == "b") return {own, rival};
      if (own != rival && are_side_headings(own_key, rival_key, others.size() == 2))
        pairs.emplace_back(own, rival);
    }
  }
  require(pairs.size() == 1, "line ", sheet.header.line,
          ": it is not clear which two columns name the sides of a match, and whose the wins are; "
          "head them \"a\" and \"b\", where any wins are those of a");
  return pairs[0];
}

/// One row: two strategies, and the wins, losses and ties of the first.
struct Meeting {
  Index a;
  Index b;
  std::array<double, 3> results;
  int line;
};

inline std::array<double, 3> counted_results(const Sheet& sheet, const io::CsvRow& row,
                                             const MatchColumns& columns) {
  for (const std::size_t at : {*columns.wins, *columns.losses})
    sheet.require_at(row, at, sheet.number(row, at).has_value(),
                     "is not a count; write 0 for none");
  return {sheet.count(row, *columns.wins), sheet.count(row, *columns.losses),
          columns.ties ? sheet.count(row, *columns.ties) : 0};
}

inline std::array<double, 3> one_result(const Sheet& sheet, const io::CsvRow& row,
                                        std::size_t winner, std::size_t own, std::size_t rival) {
  if (is_same_name(row.cells[winner], row.cells[own])) return {1, 0, 0};
  if (is_same_name(row.cells[winner], row.cells[rival])) return {0, 1, 0};
  sheet.require_at(row, winner, MatchColumns::is_tie(folded(row.cells[winner])),
                   "is neither side of this match; write the winner's name, or \"tie\"");
  return {0, 0, 1};
}

/// Whether the table has its results from both sides. Counts show that if most rows have a mirror
/// image, even with a typing slip. Single matches often have one by chance, so it takes them all.
inline bool is_mirrored(const std::vector<Meeting>& meetings) {
  std::multiset<std::tuple<Index, Index, double, double>> unmatched;
  bool has_counts = false;
  for (const auto& [a, b, results, line] : meetings) {
    has_counts = has_counts || results[0] + results[1] + results[2] > 1;
    if (unmatched.extract({b, a, results[1], results[0]}).empty())
      unmatched.emplace(a, b, results[0], results[1]);
  }
  return !meetings.empty() &&
         (has_counts ? 2 * unmatched.size() < meetings.size() : unmatched.empty());
}

/// A win pays 1, a loss 0 and a tie a half, and so does a strategy against itself.
inline void add_meetings(io::PayoffRows& out, const std::vector<Meeting>& meetings) {
  const ProfileSpace& space = out.game.space;
  // By the pair in order, and what the first was paid: the matches, and the first line with one.
  std::map<std::tuple<Index, Index, double>, std::pair<double, int>> totals;
  for (const auto& [a, b, results, line] : meetings) {
    for (std::size_t kind = 0; kind < results.size(); ++kind) {
      const double paid = std::array{1.0, 0.0, 0.5}[kind];
      const auto key = a < b ? std::tuple{a, b, paid} : std::tuple{b, a, 1 - paid};
      if (results[kind] > 0) totals.try_emplace(key, 0, line).first->second.first += results[kind];
    }
  }
  for (const auto& [key, total] : totals) {
    const auto [a, b, paid] = key;
    out.rows.push_back(
        {space.profile({a, b}), Eigen::Vector2d{paid, 1 - paid}, total.first, total.second});
  }
  for (Index a = 0; a < space.actions(0).size(); ++a)
    out.rows.push_back(
        {space.profile({a, a}), {Eigen::Vector2d{0.5, 0.5}, Eigen::Vector2d{0, 0}}, 0});
}

inline io::PayoffRows read_matches(Sheet& sheet) {
  const MatchColumns columns{sheet.header};
  require(columns.are_counts() || !columns.wins, "line ", sheet.header.line,
          ": the matches that were not won may have been lost or tied; add a column \"losses\", "
          "and \"ties\" if there were any");
  require(columns.are_counts() || !columns.ties, "line ", sheet.header.line,
          ": beside a winner, a column of ties is not read; head the sides \"a\" and \"b\", and "
          "write \"tie\" as the winner");
  std::vector<std::size_t> used = columns.used();
  const auto [own, rival] = side_columns(sheet, columns);
  if (columns.are_counts()) sheet.note_numbers(used);
  Names names;
  std::vector<Meeting> meetings;
  for (const io::CsvRow& row : sheet.rows) {
    for (const std::size_t at : {own, rival})
      sheet.require_at(row, at, !name_in(row.cells[at]).empty(),
                       "is not a strategy; fill it in, or delete the row");
    const Index a = names.add(row.cells[own]);
    const Index b = names.add(row.cells[rival]);
    if (a == b) continue;
    meetings.push_back({a, b,
                        columns.are_counts() ? counted_results(sheet, row, columns)
                                             : one_result(sheet, row, used[0], own, rival),
                        row.line});
  }
  require(!is_mirrored(meetings),
          "its results stand twice, once from each side, and would count twice; keep one row of "
          "each pair, or if they are different matches, add them up as wins and losses");
  used.insert(used.end(), {own, rival});
  io::PayoffRows out{.game = duel_of(names.all),
                     .most_variance = 0.25,
                     .ignored_columns = sheet.headings_but(used)};
  out.game.space = out.game.space.with_constant_sum();
  add_meetings(out, meetings);
  return out;
}

}  // namespace arise::detail
