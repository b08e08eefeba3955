#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/io/csv.hpp>
#include <arise/io/json.hpp>
#include <arise/io/reading.hpp>

namespace arise::detail {

/// The digits of a whole part, which may be grouped as 1,234,567 or 12,34,567 by one of `marks`.
inline std::optional<std::string> ungrouped(std::string whole, std::string_view marks) {
  std::size_t at = whole.find_first_not_of(decimal_digits);
  if (at == std::string::npos) return whole;
  const char mark = whole[at];
  if (at == 0 || at > 3 || whole[0] == '0' || marks.find(mark) == std::string_view::npos)
    return std::nullopt;
  while (at < whole.size()) {
    const std::size_t end = std::min(whole.find(mark, at + 1), whole.size());
    if (end - at != 4 && (end - at != 3 || end == whole.size())) return std::nullopt;
    at = end;
  }
  std::erase(whole, mark);
  return only_digits(whole) ? std::optional{whole} : std::nullopt;
}

/// `folded` text as a JSON fraction, if it is a number with this decimal `mark`.
inline std::optional<std::string> json_spelling(std::string_view cell, char mark) {
  const std::string sign = cell.starts_with('-') ? "-" : "";
  if (cell.find_first_of("+-") == 0) cell.remove_prefix(1);
  const std::string exponent{cell.substr(std::min(cell.find('e'), cell.size()))};
  cell.remove_suffix(exponent.size());
  const std::size_t point = std::min(cell.find(mark), cell.size());
  const std::string fraction{cell.substr(std::min(point + 1, cell.size()))};
  const std::string_view groups = mark == '.' ? ", '" : ". '";
  auto whole = ungrouped(std::string{cell.substr(0, point)}, exponent.empty() ? groups : "");
  if (!whole || !only_digits(fraction) || (whole->empty() && fraction.empty())) return std::nullopt;
  whole->erase(0, whole->find_first_not_of('0'));
  return sign + (whole->empty() ? "0" : *whole) + '.' + fraction + '0' + exponent;
}

}  // namespace arise::detail

namespace arise::io {

/// Reads the numbers of one file, which all have the same decimal mark: `note` each cell, then
/// `read` each. A complaint reads on from the cell's text.
class CsvNumbers {
 public:
  explicit CsvNumbers(char separator) : plain_{separator == ','} {}

  void note(std::string_view cell, int line) {
    const std::string plain = detail::folded(cell);
    const bool point = detail::json_spelling(plain, '.').has_value();
    const bool comma = detail::json_spelling(plain, ',').has_value();
    if (comma && plain.find(',') != std::string::npos) plain_ = false;
    if (point == comma) return;
    if (!mark_) {
      mark_ = point ? '.' : ',';
      witness_ = detail::text(excerpt(cell), " on line ", line);
    }
    if (point != (mark_ == '.'))
      throw InvalidInput{"has another decimal mark than " + witness_ + "; use one throughout"};
  }

  /// Empty for an empty cell, or one that says that its value is missing.
  [[nodiscard]] std::optional<double> read(std::string_view cell) const {
    const std::string plain = detail::folded(cell);
    if (detail::is_among(plain, {"", "na", "n/a", "#n/a", "null", "none"})) return std::nullopt;
    const std::string_view word =
        std::string_view{plain}.substr(plain.find_first_of("+-") == 0 ? 1 : 0);
    if (word == "nan") return std::nan("");
    if (detail::is_among(word, {"inf", "infinity"})) return plain[0] == '-' ? -infinity : infinity;
    const std::optional<std::string> spelling = detail::json_spelling(plain, mark_.value_or('.'));
    for (const char* unit : {"%", "$", "\u20AC", "\u00A3", "\u00A5"}) {
      detail::require(plain.find(unit) == std::string::npos,
                      "has a percent or currency sign; format the column as plain numbers");
    }
    const Json value = Json::parse(spelling.value_or(""), nullptr, /*allow_exceptions=*/false);
    detail::require(value.is_number() && plain.find('\0') == std::string::npos,
                    "is not a number; write one such as -12.5 or 1e-3");
    detail::require(mark_ || plain_ || spelling == detail::json_spelling(plain, ','),
                    "may have a decimal mark or a thousands separator, and no other number in the "
                    "file settles which; add a 0 after the decimals, or remove the separator");
    return value.get<double>();
  }

 private:
  /// Comma-separated, with no comma that could be a decimal mark.
  bool plain_;
  std::optional<char> mark_;
  std::string witness_;
};

}  // namespace arise::io
