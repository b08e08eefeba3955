#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <arise/io/calls_header.hpp>
#include <arise/io/csv.hpp>
#include <arise/io/csv_numbers.hpp>

namespace arise::detail {

/// A CSV table from its header on, whose complaints give the line, the column and the cell.
class Sheet {
 public:
  Sheet(std::string_view table, char separator, int header_line)
      : is_comma_separated{separator == ','}, numbers_{separator} {
    io::CsvReader reader{table, separator};
    while (header.line < header_line) header = reader.next().value();
    reader.be_strict();
    while (std::optional<io::CsvRow> row = reader.next()) rows.push_back(std::move(*row));
    while (folded(header.cells.back()).empty()) header.cells.pop_back();
    for (io::CsvRow& row : rows) {
      for (std::size_t at = header.cells.size(); at < row.cells.size(); ++at) {
        require_at(row, at, folded(row.cells[at]).empty(),
                   "is past the last heading; quote any cell that holds a separator, such as a "
                   "decimal comma, or give the column a heading");
      }
      row.cells.resize(header.cells.size());
    }
  }

  io::CsvRow header;
  std::vector<io::CsvRow> rows;
  bool is_comma_separated;

  /// The headings of all the other columns.
  [[nodiscard]] std::vector<std::string> headings_but(const std::vector<std::size_t>& used) const {
    std::vector<std::string> others;
    for (std::size_t at = 0; at < header.cells.size(); ++at) {
      if (!folded(header.cells[at]).empty() && std::count(used.begin(), used.end(), at) == 0)
        others.push_back(header.cells[at]);
    }
    return others;
  }

  /// Before any number is read: these columns have them all.
  void note_numbers(const std::vector<std::size_t>& columns) {
    for (const io::CsvRow& row : rows) {
      for (const std::size_t at : columns)
        at_cell(row, at, [&] { numbers_.note(row.cells[at], row.line); });
    }
  }

  /// Nothing for an empty cell, or a dash.
  [[nodiscard]] std::optional<double> number(const io::CsvRow& row, std::size_t at) const {
    std::optional<double> value;
    if (!is_among(folded(row.cells[at]), {"-", "\u2014", "nan"}))
      at_cell(row, at, [&] { value = numbers_.read(row.cells[at]); });
    require_at(row, at, std::abs(value.value_or(0)) <= max_utility, "is not a finite number");
    return value;
  }

  [[nodiscard]] double count(const io::CsvRow& row, std::size_t at) const {
    const double value = number(row, at).value_or(0);
    require_at(row, at, value >= 0 && value == std::trunc(value),
               "is not a count; write a whole number");
    return value;
  }

  void require_at(const io::CsvRow& row, std::size_t at, bool holds,
                  const std::string& complaint) const {
    if (!holds) at_cell(row, at, [&] { throw InvalidInput{complaint}; });
  }

 private:
  template <std::invocable Work>
  void at_cell(const io::CsvRow& row, std::size_t at, const Work& work) const {
    try {
      work();
    } catch (const InvalidInput& error) {
      const bool is_named = at < header.cells.size() && !folded(header.cells[at]).empty();
      throw InvalidInput{text("line ", row.line, ", column ",
                              is_named ? io::excerpt(header.cells[at]) : text(at + 1), ": ",
                              row.cells[at].empty() ? "the empty cell" : io::excerpt(row.cells[at]),
                              ' ', error.what())};
    }
  }

  io::CsvNumbers numbers_;
};

/// A cell's text without the spaces around it.
inline std::string name_in(std::string_view cell) {
  const auto strip = [&] {
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00A0", "\u2009", "\u202F"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
    return cell.size();
  };
  for (std::size_t size = cell.size(); std::exchange(size, strip()) != cell.size();) continue;
  return io::from_csv_text(cell);
}

inline bool is_same_name(std::string_view a, std::string_view b) {
  return folded(name_in(a)) == folded(name_in(b));
}

/// Numbers names as they first come. Two that differ only in letter case are one.
class Names {
 public:
  Index add(std::string_view cell) {
    const std::string name = name_in(cell);
    const auto [entry, is_new] = numbers_.try_emplace(folded(name), std::ssize(all));
    if (is_new) all.push_back(name);
    return entry->second;
  }

  std::vector<std::string> all;

 private:
  std::map<std::string, Index> numbers_;
};

}  // namespace arise::detail
