#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <string>

#include <fmt/format.h>

#include <arise/core/types.hpp>

// Numbers as people write them. A place is the power of ten of the last digit shown.
namespace tools {

enum class Rounding : char { nearest, up, down };

inline constexpr int usual_digits = 3;
inline constexpr int error_digits = 2;
/// Of a value that has no uncertainty to speak of.
inline constexpr int exact_digits = 6;

/// The place of the last of so many significant digits.
inline int place_of(double value, int digits) {
  if (value == 0 || !std::isfinite(value)) return 0;
  const std::string text = fmt::format("{:.{}e}", value, digits - 1);
  return std::stoi(text.substr(text.find('e') + 1)) - digits + 1;
}

inline double rounded(double value, int place, Rounding rounding = Rounding::nearest) {
  const double units = std::round(value / std::pow(10.0, place));
  if (!std::isfinite(units)) return value;
  // By way of decimal text, so that 0.2 stays the 0.2 that was typed.
  const auto at = [place](double count) {
    return std::strtod(fmt::format("{:.0f}e{}", count, place).c_str(), nullptr);
  };
  if (rounding == Rounding::up && at(units) < value) return at(units + 1);
  if (rounding == Rounding::down && at(units) > value) return at(units - 1);
  return at(units);
}

/// Whether zeros would be harder to count than an exponent is to read.
inline bool needs_exponent(double value) {
  constexpr arise::Interval plain{1e-7, 1e15};
  return value != 0 && !plain.contains(std::abs(value));
}

/// With commas between the thousands.
inline std::string to_place(double value, int place, Rounding rounding = Rounding::nearest) {
  constexpr int most_decimals = 15;
  const double shown = rounded(value, place, rounding);
  if (needs_exponent(shown)) return fmt::format("{}", shown);
  if (shown == 0 && -place > exact_digits) return "0";
  std::string text = fmt::format("{:.{}f}", std::abs(shown), std::clamp(-place, 0, most_decimals));
  for (std::size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3)
    text.insert(end - 3, ",");
  return shown < 0 ? '-' + text : text;
}

/// To so many significant digits, without zeros at the end of a fraction.
inline std::string number(double value, int digits = usual_digits,
                          Rounding rounding = Rounding::nearest) {
  std::string text = to_place(value, place_of(value, digits), rounding);
  if (text.find('.') == std::string::npos || text.find('e') != std::string::npos) return text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

inline std::string whole(arise::Index count) { return to_place(static_cast<double>(count), 0); }

/// A setting, with all the digits that it was given.
inline std::string in_full(double value) {
  constexpr int typed_digits = 14;
  return number(value, typed_digits);
}

/// Never rounded down, and with the digits that it takes to show that it meets `target`.
inline std::string at_most(double bound, double target = arise::infinity) {
  constexpr int most_digits = 14;
  int digits = usual_digits;
  while (digits < most_digits && bound <= target &&
         rounded(bound, place_of(bound, digits), Rounding::up) > target)
    ++digits;
  return number(bound, digits, Rounding::up);
}

inline std::string at_least(double bound) { return number(bound, usual_digits, Rounding::down); }

/// The place that `error` leaves worth showing. A large value keeps four digits all the same.
inline int place_for(double value, double error) {
  constexpr int whole_digits = 4;
  return std::min(place_of(error, error_digits), std::max(place_of(value, whole_digits), 0));
}

/// Whether `error` is no more than the arithmetic's own.
inline bool is_negligible(double error, double value) {
  constexpr double precision = 1e-12;
  return error <= precision * std::abs(value);
}

/// Such as "22,090 ± 2,200", or the value alone if it has no error.
inline std::string estimate(double value, double error) {
  if (is_negligible(error, value)) return number(value, exact_digits);
  if (!std::isfinite(error)) return "unknown";
  return to_place(value, place_for(value, error)) + " ± " +
         to_place(error, place_of(error, error_digits));
}

/// Rounded outwards, to digits that suit its width.
inline std::string describe(arise::Interval interval) {
  if (interval.upper == arise::infinity)
    return interval.lower > 0 ? "at least " + at_least(interval.lower) : "unknown";
  if (is_negligible(interval.width(), interval.upper)) return number(interval.upper, exact_digits);
  const int place = place_of(interval.width() / 2, error_digits);
  return (interval.lower == 0 ? "0" : to_place(interval.lower, place, Rounding::down)) + " to " +
         to_place(interval.upper, place, Rounding::up);
}

}  // namespace tools
