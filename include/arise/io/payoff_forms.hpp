#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <arise/io/payoff_rows.hpp>
#include <arise/io/sheet.hpp>

// The three forms in which people keep payoffs: a matrix, match counts, and a table by counts.
namespace arise::detail {

inline io::GameDescription game_of_roles(const std::vector<ProfileSpace::Role>& roles) {
  io::GameDescription game{ProfileSpace::of_roles(roles)};
  for (const ProfileSpace::Role& role : roles) {
    for (Index k = 1; k <= role.count; ++k)
      game.names.push_back(role.count > 1 ? text(role.name, ' ', k) : role.name);
  }
  return game;
}

inline io::GameDescription duel_of(const Names& strategies) {
  return game_of_roles({{"player", ActionSet::named(strategies.all), 2}});
}

/// A strategy gets half of a constant sum against itself, so that cell may be empty.
inline io::PayoffRows read_matrix(Sheet& sheet) {
  const std::vector<std::string>& headings = sheet.header.cells;
  const auto is_label = [&](std::size_t at) { return !folded(sheet.rows.at(0).cells[at]).empty(); };
  std::size_t corner = 0;
  while (!is_label(corner)) ++corner;
  Names names;
  std::vector<std::size_t> columns(headings.size() - corner - 1);
  std::iota(columns.begin(), columns.end(), corner + 1);
  for (const std::size_t at : columns)
    sheet.require_at(sheet.header, at,
                     !name_in(headings[at]).empty() && names.add(headings[at]) + corner + 1 == at,
                     "is not a new strategy's name");
  sheet.note_numbers(columns);
  const Index size = std::ssize(columns);
  Eigen::MatrixXd paid = filled_matrix(size, size, std::nan(""));
  std::vector<const io::CsvRow*> rows(size);
  for (const io::CsvRow& row : sheet.rows) {
    const Index a = names.add(row.cells[corner]);
    sheet.require_at(row, corner, a < size,
                     "heads a row but no column; a matrix has the same strategies both ways");
    sheet.require_at(row, corner, std::exchange(rows[a], &row) == nullptr, "heads two rows");
    for (Index b = 0; b < size; ++b)
      paid(a, b) = sheet.number(row, columns[b]).value_or(std::nan(""));
  }
  for (Index a = 0; a < size; ++a)
    sheet.require_at(sheet.header, columns[a], rows[a] != nullptr,
                     "heads a column but no row; a matrix has the same strategies both ways");
  Interval sums{infinity, -infinity};
  double largest = 0;
  for (Index k = 0; k < paid.size(); ++k) {
    const double sum = paid(k) + paid(k / size, k % size);
    if (!std::isnan(sum)) widen(sums, sum);
    if (!std::isnan(sum)) largest = std::max(largest, std::abs(paid(k)));
  }
  // Win rates that are rounded to two places may sum to 0.99 or 1.01.
  const bool is_constant = sums.width() >= 0 && sums.width() <= 0.025 * largest;
  const auto could_be_pairs = [&](const io::CsvRow& row) {
    return std::all_of(columns.begin(), columns.end(), [&](std::size_t at) {
      return row.cells[at].find(',') != std::string::npos;
    });
  };
  sheet.require_at(sheet.rows[0], columns[0],
                   is_constant || !sheet.is_comma_separated ||
                       !std::all_of(sheet.rows.begin(), sheet.rows.end(), could_be_pairs),
                   "may be one decimal or both players' payoffs; write decimals with a point, or "
                   "give two different players as a .nfg file");
  io::PayoffRows out{duel_of(names)};
  for (Index a = 0; a < size; ++a) {
    for (Index b = 0; b < size; ++b) {
      const bool is_implied = a == b && std::isnan(paid(a, b)) && is_constant;
      if (is_implied) paid(a, b) = (sums.lower + sums.upper) / 4;
      sheet.require_at(*rows[a], columns[b], !std::isnan(paid(a, b)),
                       a == b ? "is needed, as the two players' payoffs have no constant sum"
                              : "is needed; give the row's payoff in every cell off the diagonal");
      if (a <= b)
        out.rows.push_back({out.game.space.profile({a, b}), Eigen::Vector2d{paid(a, b), paid(b, a)},
                            1, rows[a]->line});
    }
  }
  return out;
}

/// Where the wins, the losses and the ties are, if a row heads match counts.
inline std::optional<std::array<std::optional<std::size_t>, 3>> match_columns(
    const io::CsvRow& row) {
  std::array<std::optional<std::size_t>, 3> found;
  for (std::size_t at = 0; at < row.cells.size(); ++at) {
    const std::string key = heading_key(row.cells[at]);
    const std::array kinds{is_among(key, {"wins", "win", "won"}),
                           is_among(key, {"losses", "loss", "lost"}),
                           is_among(key, {"ties", "tie", "tied", "draws", "draw", "drawn"})};
    const auto kind =
        static_cast<std::size_t>(std::find(kinds.begin(), kinds.end(), true) - kinds.begin());
    if (kind == kinds.size()) continue;
    require(!found[kind], "line ", row.line, ": the column ", io::excerpt(row.cells[at]),
            " means the same as an earlier one; delete or rename one");
    found[kind] = at;
  }
  return found[0] && found[1] ? std::optional{found} : std::nullopt;
}

/// The column of the side whose wins are counted, and that of its opponent.
inline std::pair<std::size_t, std::size_t> side_columns(const Sheet& sheet,
                                                        const std::vector<std::size_t>& counted) {
  std::map<std::string, std::size_t> others;
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < sheet.header.cells.size(); ++at) {
    const std::string key = heading_key(sheet.header.cells[at]);
    if (!key.empty() && std::count(counted.begin(), counted.end(), at) == 0)
      others[key] = places.emplace_back(at);
  }
  for (const auto& [own, rival] :
       std::vector<std::pair<std::string, std::string>>{{"a", "b"},
                                                        {"player", "opponent"},
                                                        {"strategy", "opponent"},
                                                        {"player a", "player b"},
                                                        {"player 1", "player 2"}}) {
    if (others.contains(own) && others.contains(rival)) return {others[own], others[rival]};
  }
  require(
      places.size() == 2, "line ", sheet.header.line,
      ": it is not clear which two columns name the sides of a match; head them \"a\" and \"b\", "
      "where the wins are those of a");
  if (heading_key(sheet.header.cells[places[0]]) == "opponent") return {places[1], places[0]};
  return {places[0], places[1]};
}

/// Whether every result stands twice, as it does in a table that has each pair from both sides.
inline bool is_mirrored(const Sheet& sheet, std::size_t own, std::size_t rival, std::size_t wins,
                        std::size_t losses) {
  std::multiset<std::tuple<std::string, std::string, double, double>> rows;
  std::multiset<std::tuple<std::string, std::string, double, double>> mirrors;
  for (const io::CsvRow& row : sheet.rows) {
    const auto [a, b] = std::pair{folded(row.cells[own]), folded(row.cells[rival])};
    if (a == b) continue;
    rows.emplace(a, b, sheet.count(row, wins), sheet.count(row, losses));
    mirrors.emplace(b, a, sheet.count(row, losses), sheet.count(row, wins));
  }
  return !rows.empty() && rows == mirrors;
}

/// A win pays 1, a loss 0 and a tie a half, and so does a strategy against itself.
inline io::PayoffRows read_matches(Sheet& sheet) {
  const auto results = match_columns(sheet.header).value();
  std::vector<std::size_t> counted;
  for (const std::optional<std::size_t>& at : results) {
    if (at) counted.push_back(*at);
  }
  const auto [own, rival] = side_columns(sheet, counted);
  sheet.note_numbers(counted);
  Names names;
  for (const io::CsvRow& row : sheet.rows) {
    for (const std::size_t at : {own, rival}) {
      sheet.require_at(row, at, !name_in(row.cells[at]).empty(),
                       "is not a strategy; fill it in, or delete the row");
      names.add(row.cells[at]);
    }
  }
  require(!is_mirrored(sheet, own, rival, counted[0], counted[1]),
          "every result stands twice, once from each side, and would count twice; keep one row of "
          "each pair");
  std::vector<std::size_t> used = counted;
  used.insert(used.end(), {own, rival});
  io::PayoffRows out{
      .game = duel_of(names), .most_variance = 0.25, .ignored_columns = sheet.headings_but(used)};
  const ProfileSpace space = out.game.space = out.game.space.with_constant_sum();
  for (const io::CsvRow& row : sheet.rows) {
    const Index a = names.add(row.cells[own]);
    const Index b = names.add(row.cells[rival]);
    for (std::size_t kind = 0; kind < counted.size() && a != b; ++kind) {
      sheet.require_at(row, counted[kind], kind == 2 || sheet.number(row, counted[kind]),
                       "is not a count; write 0 for none");
      const double paid = std::array{1.0, 0.0, 0.5}[kind];
      if (const double calls = sheet.count(row, counted[kind]); calls > 0)
        out.rows.push_back(
            {space.profile({std::min(a, b), std::max(a, b)}),
             a < b ? Eigen::Vector2d{paid, 1 - paid} : Eigen::Vector2d{1 - paid, paid}, calls,
             row.line});
    }
  }
  for (Index a = 0; a < std::ssize(names.all); ++a)
    out.rows.push_back(
        {space.profile({a, a}), {Eigen::Vector2d{0.5, 0.5}, Eigen::Vector2d{0, 0}}, 0});
  return out;
}

/// The columns of one strategy in a table by counts.
struct CountColumns {
  std::string name{};
  std::optional<std::size_t> count{};
  std::optional<std::size_t> paid{};
  std::optional<std::size_t> error{};
  bool is_cost = false;
};

/// Those of each strategy that has a count, in their order.
inline std::vector<CountColumns> count_columns(const io::CsvRow& row) {
  Names names;
  std::vector<CountColumns> all;
  for (std::size_t at = 0; at < row.cells.size(); ++at) {
    const std::string heading = name_in(row.cells[at]);
    const std::size_t last = heading.find_last_of(" _\n");
    const std::string word = last == std::string::npos ? "" : folded(heading.substr(last + 1));
    if (!is_among(word, {"count", "utility", "payoff", "cost", "error"})) continue;
    const Index k = names.add(heading.substr(0, last));
    all.resize(names.all.size(), {names.all[k]});
    all[k].is_cost = all[k].is_cost || word == "cost";
    std::optional<std::size_t>& place = word == "count" ? all[k].count : all[k].paid;
    require(!std::exchange(word == "error" ? all[k].error : place, at), "line ", row.line,
            ": the column ", io::excerpt(heading),
            " means the same as an earlier one; delete or rename one");
  }
  std::erase_if(all, [](const CountColumns& each) { return !each.count; });
  return all;
}

/// "buyer: ZIP count" is of the role "buyer". The first row tells how many players each role has.
inline io::PayoffRows read_counts(Sheet& sheet) {
  const std::vector<CountColumns> columns = count_columns(sheet.header);
  const bool has_roles = std::all_of(columns.begin(), columns.end(), [](const CountColumns& each) {
    return each.name.find(':') != std::string::npos;
  });
  Names role_names;
  std::vector<std::vector<CountColumns>> by_role;
  std::vector<std::size_t> numeric;
  for (CountColumns each : columns) {
    sheet.require_at(sheet.header, *each.count, each.paid.has_value(),
                     "has no column of utilities beside it");
    sheet.require_at(sheet.header, *each.paid, each.is_cost == columns[0].is_cost,
                     "differs from the others: head them all as utilities, or all as costs");
    const std::size_t colon = has_roles ? each.name.find(':') : std::string::npos;
    const Index role = role_names.add(has_roles ? each.name.substr(0, colon) : "player");
    each.name = name_in(each.name.substr(colon + 1));
    by_role.resize(role_names.all.size());
    by_role[role].push_back(each);
    numeric.insert(numeric.end(), {*each.count, *each.paid, each.error.value_or(*each.paid)});
  }
  sheet.note_numbers(numeric);
  const auto members = [&](const io::CsvRow& row, const std::vector<CountColumns>& role) {
    double total = 0;
    for (const CountColumns& each : role) total += sheet.count(row, *each.count);
    return static_cast<Index>(std::min<double>(total, 10 * max_players));
  };
  std::vector<ProfileSpace::Role> roles;
  for (const std::vector<CountColumns>& role : by_role) {
    std::vector<std::string> actions(role.size());
    std::transform(role.begin(), role.end(), actions.begin(),
                   [](const CountColumns& each) { return each.name; });
    roles.push_back(
        {role_names.all[roles.size()], ActionSet::named(actions), members(sheet.rows[0], role)});
  }
  io::PayoffRows out{.game = game_of_roles(roles),
                     .has_costs = columns[0].is_cost,
                     .ignored_columns = sheet.headings_but(numeric)};
  for (const io::CsvRow& row : sheet.rows) {
    std::vector<Index> actions;
    std::vector<double> paid;
    std::vector<double> variances;
    for (std::size_t r = 0; r < roles.size(); ++r) {
      require(members(row, by_role[r]) == roles[r].count, "line ", row.line, ": its counts for ",
              io::excerpt(roles[r].name), " add up to ", members(row, by_role[r]),
              ", and those of line ", sheet.rows[0].line, " to ", roles[r].count,
              "; each row is one profile of the same players");
      for (Index a = 0; a < std::ssize(by_role[r]); ++a) {
        const CountColumns& each = by_role[r][a];
        const auto count = static_cast<std::size_t>(sheet.count(row, *each.count));
        if (count == 0) continue;
        const std::optional<double> value = sheet.number(row, *each.paid);
        sheet.require_at(row, *each.paid, value.has_value(),
                         "is needed, as somebody plays this strategy");
        actions.insert(actions.end(), count, a);
        paid.insert(paid.end(), count, *value);
        if (const auto error = each.error ? sheet.number(row, *each.error) : std::nullopt)
          variances.insert(variances.end(), count, *error * *error);
      }
    }
    require(variances.empty() || variances.size() == paid.size(), "line ", row.line,
            ": give an error for every strategy that is played, or for none");
    out.rows.push_back({out.game.space.profile(std::move(actions)), paid, 1, row.line});
    out.rows.back().outcome.variances =
        Eigen::VectorXd::Map(variances.data(), std::ssize(variances));
  }
  return out;
}

/// Whether the row after `header` begins with one of its headings, in the column before them.
inline bool heads_matrix(const io::CsvRow& header, const io::CsvRow& next) {
  std::size_t corner = 0;
  while (folded(next.cells[corner]).empty()) ++corner;
  return corner + 1 < header.cells.size() &&
         std::any_of(header.cells.begin() + static_cast<Index>(corner) + 1, header.cells.end(),
                     [&](const std::string& cell) {
                       return folded(name_in(cell)) == folded(name_in(next.cells[corner]));
                     }) &&
         (folded(header.cells[corner]).empty() || !looks_like_value(folded(header.cells[corner])));
}

}  // namespace arise::detail

namespace arise::io {

/// A matrix, match counts or a table by counts, as docs/formats.md describes them, in UTF-8 as a
/// spreadsheet saves it. Nothing if no row heads any of those.
inline std::optional<PayoffRows> read_payoffs(std::string_view text) {
  constexpr int most_title_rows = 20;
  struct Start {
    int line;
    char separator;
    PayoffRows (*read)(detail::Sheet&);
  };
  std::optional<Start> first;
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvReader reader{text, separator};
    std::optional<CsvRow> next = reader.next();
    for (int k = 0; k <= most_title_rows && next && (!first || next->line < first->line); ++k) {
      const CsvRow row = *std::exchange(next, reader.next());
      if (!next || row.cells.size() < 2) continue;
      const std::vector<detail::CountColumns> counts = detail::count_columns(row);
      if (detail::match_columns(row)) {
        first = {row.line, separator, detail::read_matches};
      } else if (std::any_of(counts.begin(), counts.end(),
                             [](const detail::CountColumns& each) { return each.paid; })) {
        first = {row.line, separator, detail::read_counts};
      } else if (detail::heads_matrix(row, *next)) {
        first = {row.line, separator, detail::read_matrix};
      }
    }
  }
  if (!first) return std::nullopt;
  detail::Sheet sheet{text, first->separator, first->line};
  return first->read(sheet);
}

}  // namespace arise::io
