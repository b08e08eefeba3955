#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <csv.h>

#include <arise/core/error.hpp>

namespace arise::detail {

inline constexpr std::string_view decimal_digits = "0123456789";

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

inline bool only_digits(std::string_view word) {
  return word.find_first_not_of(decimal_digits) == std::string_view::npos;
}

/// With ASCII letters in lower case, typeset spaces and minus signs plain, and no outer spaces.
inline std::string folded(std::string_view cell) {
  std::string out;
  for (const char c : cell) {
    out += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (static_cast<unsigned char>(c) < 0x80) continue;
    for (const std::string_view space : {"\u00A0", "\u2009", "\u202F"})
      if (out.ends_with(space)) out.replace(out.size() - space.size(), space.size(), " ");
    if (out.ends_with("\u2212") || out.ends_with("\u2013")) out.replace(out.size() - 3, 3, "-");
    if (out.ends_with("\u2019")) out.replace(out.size() - 3, 3, "'");
  }
  out.erase(out.find_last_not_of(" \t\r\n") + 1);
  return out.erase(0, out.find_first_not_of(" \t\r\n"));
}

/// Whether `folded` text has a digit, and no word that a number, an amount or a date could not.
inline bool looks_like_value(std::string_view cell) {
  constexpr std::string_view marks = "0123456789 .,:/+-%$()'";
  constexpr std::string_view months =
      " january february march april may june july august september october november december";
  const std::size_t digit = cell.find_first_of(decimal_digits);
  for (std::size_t at = cell.find_first_not_of(marks); at < cell.size();) {
    const std::string word{cell.substr(at, cell.find_first_of(marks, at) - at)};
    const bool month = word.size() >= 3 && months.find(' ' + word) != std::string_view::npos;
    const bool suffix = at > digit && is_among(word, {"e", "am", "pm", "a", "p", "t", "z"});
    if (!month && !suffix && !is_among(word, {"\u20AC", "\u00A3", "\u00A5"})) return false;
    at = cell.find_first_not_of(marks, at + word.size());
  }
  return digit != std::string_view::npos;
}

}  // namespace arise::detail

namespace arise::io {

inline constexpr std::size_t max_row_cells = 100'000;

/// The cells with commas between them and a line feed after. Those that hold any usual separator
/// are quoted, since a spreadsheet may split at it.
inline std::string csv_line(const std::vector<std::string>& cells) {
  std::string out;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) out += ',';
    if (cell.find_first_of(",;\t\"\r\n") == std::string::npos && !cell.starts_with(' ') &&
        !cell.ends_with(' ')) {
      out += cell;
      continue;
    }
    std::string quoted(2 * cell.size() + 2, '\0');
    out.append(quoted, 0, csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
  }
  return out + '\n';
}

/// With an apostrophe in front if a spreadsheet would take it for a formula, a value or nothing.
inline std::string csv_text(std::string_view name) {
  const std::string plain = detail::folded(name);
  const bool small_integer =
      detail::only_digits(name) && name.size() <= 9 && (name == "0" || !name.starts_with('0'));
  const bool guard = plain.empty() || plain.find_first_of("=+-@'") == 0 ||
                     name.find_first_of("\t\r") == 0 ||
                     detail::is_among(plain, {"true", "false"}) ||
                     (!small_integer && detail::looks_like_value(plain));
  return (guard ? "'" : "") + std::string{name};
}

/// The inverse of `csv_text`. An apostrophe that it would not have added stays.
inline std::string from_csv_text(std::string_view cell) {
  return std::string{
      cell.substr(cell.starts_with('\'') && csv_text(cell.substr(1)) == cell ? 1 : 0)};
}

/// The shortest text that reads back as `value`; empty if it is not finite.
inline std::string csv_number(double value) {
  if (!std::isfinite(value)) return {};
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr};
}

struct CsvRow {
  std::vector<std::string> cells{};
  /// Where it starts, from 1.
  int line = 0;
};

/// The rows of `text`, which must outlive it, less the empty ones.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator) : rest_{text} {
    if (rest_.starts_with("\uFEFF")) rest_.remove_prefix(3);
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, std::size_t{1} << 16U);
  }
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader() { csv_free(&parser_); }

  /// From here on a stray quotation mark throws, for it could hide the rows after it.
  void be_strict() { csv_set_opts(&parser_, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI); }

  std::optional<CsvRow> next() {
    while (!rest_.empty()) {
      row_ = {.line = line_};
      for (ended_ = false; !ended_ && !rest_.empty();) feed_line();
      if (!ended_) require_quoting(csv_fini(&parser_, on_cell, on_end, this) == 0);
      detail::require<TooLarge>(row_.cells.size() <= max_row_cells, "line ", row_.line,
                                " has over the limit of ", max_row_cells, " cells");
      for (const std::string& cell : row_.cells)
        if (!detail::folded(cell).empty()) return std::move(row_);
    }
    return std::nullopt;
  }

 private:
  static void on_cell(void* bytes, std::size_t size, void* self) {
    std::vector<std::string>& cells = static_cast<CsvReader*>(self)->row_.cells;
    if (cells.size() <= max_row_cells) cells.emplace_back(static_cast<const char*>(bytes), size);
  }

  static void on_end(int /*terminator*/, void* self) {
    static_cast<CsvReader*>(self)->ended_ = true;
  }

  /// libcsv does not count lines, so it gets one at a time.
  void feed_line() {
    const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size() - 1);
    const std::size_t size = end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1);
    require_quoting(csv_parse(&parser_, rest_.data(), size, on_cell, on_end, this) == size);
    rest_.remove_prefix(size);
    ++line_;
  }

  void require_quoting(bool holds) const {
    detail::require(holds, "line ", row_.line, ", column ", row_.cells.size() + 1,
                    ": a quotation mark is stray or never closed; put the whole cell in quotation "
                    "marks, and double those inside it");
  }

  csv_parser parser_{};
  std::string_view rest_;
  CsvRow row_;
  int line_ = 1;
  bool ended_ = false;
};

}  // namespace arise::io
