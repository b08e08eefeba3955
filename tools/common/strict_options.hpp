#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>

#include <CLI/CLI.hpp>

namespace tools {

inline constexpr const char* empty_value = "the value is empty";

/// Drops leading zeros, after which CLI11 would read octal. Returns the complaint, if any.
inline std::string make_decimal(std::string& value) {
  const std::size_t sign = value.starts_with('-') || value.starts_with('+') ? 1 : 0;
  if (value.size() == sign || value.find_first_not_of("0123456789", sign) != std::string::npos)
    return value + " is not a whole number in decimal digits";
  value.erase(sign, std::min(value.find_first_not_of('0', sign), value.size() - 1) - sign);
  return "";
}

/// CLI11 may take the comma in 0,05 for a separator of thousands, and drop it.
inline std::string check_number(const std::string& value) {
  char* end = nullptr;
  static_cast<void>(std::strtod(value.c_str(), &end));
  return *end == '\0' ? "" : value + " is not a number; write it with a decimal point, as in 0.05";
}

/// Makes every option of every verb refuse an empty value, which CLI11 reads as 0, and any number
/// that it could misread. A list is one word, so that it does not swallow the next.
inline void make_values_strict(CLI::App& app) {
  for (CLI::Option* const option : app.get_options()) {
    if (option->get_expected_min() == 0) continue;
    const std::string type = option->get_type_name();
    const bool whole = type.starts_with("INT") || type.starts_with("UINT");
    const bool real = type.starts_with("FLOAT");
    const auto strict = [whole, real](std::string& value) -> std::string {
      if (value.empty()) return empty_value;
      if (real) return check_number(value);
      return whole ? make_decimal(value) : "";
    };
    if (option->get_delimiter() != '\0') option->allow_extra_args(false);
    option->transform(CLI::Validator{strict, ""});
  }
  for (CLI::App* const verb : app.get_subcommands({})) make_values_strict(*verb);
}

}  // namespace tools
