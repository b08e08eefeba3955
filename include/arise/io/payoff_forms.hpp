#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <arise/io/match_results.hpp>
#include <arise/io/payoff_rows.hpp>
#include <arise/io/sheet.hpp>

// The three forms in which people keep payoffs: a matrix, match results, and a table by counts.
namespace arise::detail {

/// The sum of every two opposite cells, if it is that of scores, win rates or percentages.
inline std::optional<double> usual_sum(const Eigen::MatrixXd& paid, bool with_diagonal) {
  // Win rates that are rounded to two places may sum to 0.99 or 1.01.
  constexpr double rounding = 0.0101;
  Interval sums{infinity, -infinity};
  double largest = 0;
  for (Index b = 0; b < paid.cols(); ++b) {
    for (Index a = 0; a < b || (a == b && with_diagonal && !std::isnan(paid(b, b))); ++a) {
      widen(sums, paid(a, b) + paid(b, a));
      largest = std::max(largest, std::abs(paid(a, b)));
    }
  }
  for (const double total : {0, 1, 100}) {
    const double slack = rounding * (total > 0 ? total : largest);
    if (sums.width() >= 0 && sums.lower >= total - slack && sums.upper <= total + slack)
      return total;
  }
  return std::nullopt;
}

/// A strategy gets half of a constant sum against itself, so that cell may be empty.
inline void fill_diagonal(Eigen::MatrixXd& paid, const Sheet& sheet,
                          const std::vector<const io::CsvRow*>& rows,
                          const std::vector<std::size_t>& columns) {
  const std::optional<double> sum = usual_sum(paid, /*with_diagonal=*/false);
  sheet.require_at(*rows[0], columns[0], sum.value_or(0) == 0 || !paid.diagonal().isZero(0),
                   "is doubtful: these look like win rates, where a strategy gets half against "
                   "itself. Leave the diagonal empty; or if it does pay 0, give a table by counts");
  for (Index a = 0; a < paid.rows(); ++a) {
    if (!std::isnan(paid(a, a))) continue;
    sheet.require_at(*rows[a], columns[a], sum.has_value(),
                     "is needed, as opposite cells do not all sum to 0, 1 or 100");
    paid(a, a) = sum.value_or(0) / 2;
  }
}

inline io::PayoffRows read_matrix(Sheet& sheet) {
  const std::vector<std::string>& headings = sheet.header.cells;
  const auto is_label = [&](std::size_t at) { return !folded(sheet.rows.at(0).cells[at]).empty(); };
  std::size_t corner = 0;
  while (!is_label(corner)) ++corner;
  Names names;
  std::vector<std::size_t> columns;
  for (std::size_t at = corner + 1; at < headings.size(); ++at) {
    // A column of remarks has no number, and no row.
    if (std::none_of(sheet.rows.begin(), sheet.rows.end(), [&](const io::CsvRow& row) {
          return looks_like_value(folded(row.cells[at])) ||
                 is_same_name(row.cells[corner], headings[at]);
        }))
      continue;
    sheet.require_at(
        sheet.header, at,
        !name_in(headings[at]).empty() && names.add(headings[at]) == std::ssize(columns),
        "is not a new strategy's name");
    columns.push_back(at);
  }
  sheet.note_numbers(columns);
  const Index size = std::ssize(columns);
  Eigen::MatrixXd paid = filled_matrix(size, size, std::nan(""));
  std::vector<const io::CsvRow*> rows(size);
  for (const io::CsvRow& row : sheet.rows) {
    const Index a = names.add(row.cells[corner]);
    sheet.require_at(row, corner, a < size,
                     "heads a row but no column; a matrix has the same strategies both ways");
    sheet.require_at(row, corner, std::exchange(rows[a], &row) == nullptr, "heads two rows");
    for (Index b = 0; b < size; ++b) {
      paid(a, b) = sheet.number(row, columns[b]).value_or(std::nan(""));
      sheet.require_at(row, columns[b], a == b || !std::isnan(paid(a, b)),
                       "is needed; give the row's payoff in every cell off the diagonal");
    }
  }
  for (Index a = 0; a < size; ++a)
    sheet.require_at(sheet.header, columns[a], rows[a] != nullptr,
                     "heads a column but no row; add its row, or delete the column");
  const auto could_be_pairs = [&](const io::CsvRow& row) {
    return std::all_of(columns.begin(), columns.end(), [&](std::size_t at) {
      return row.cells[at].find(',') != std::string::npos;
    });
  };
  sheet.require_at(sheet.rows[0], columns[0],
                   usual_sum(paid, /*with_diagonal=*/true) || !sheet.is_comma_separated ||
                       !std::all_of(sheet.rows.begin(), sheet.rows.end(), could_be_pairs),
                   "may be one decimal or both players' payoffs; write decimals with a point, or "
                   "give two different players as a .nfg file");
  std::vector<std::size_t> used = columns;
  used.push_back(corner);
  io::PayoffRows out{.game = duel_of(names.all), .ignored_columns = sheet.headings_but(used)};
  fill_diagonal(paid, sheet, rows, columns);
  for (Index a = 0; a < size; ++a) {
    for (Index b = a; b < size; ++b)
      out.rows.push_back({out.game.space.profile({a, b}), Eigen::Vector2d{paid(a, b), paid(b, a)},
                          1, rows[a]->line});
  }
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
         std::any_of(
             header.cells.begin() + static_cast<Index>(corner) + 1, header.cells.end(),
             [&](const std::string& cell) { return is_same_name(cell, next.cells[corner]); }) &&
         (folded(header.cells[corner]).empty() || !looks_like_value(folded(header.cells[corner])));
}

}  // namespace arise::detail

namespace arise::io {

/// A matrix, match results or a table by counts, as docs/formats.md describes them, in UTF-8 as a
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
      if (std::any_of(counts.begin(), counts.end(),
                      [](const detail::CountColumns& each) { return each.paid; })) {
        first = {row.line, separator, detail::read_counts};
      } else if (detail::MatchColumns{row}.are_present()) {
        first = {row.line, separator, detail::read_matches};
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
