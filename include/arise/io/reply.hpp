#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <arise/games/outcome.hpp>
#include <arise/io/json.hpp>
#include <arise/io/reading.hpp>
#include <arise/run/call.hpp>

namespace arise::io {

/// Python writes bare NaN and Infinity, which are not JSON. Outside strings, they become null.
inline std::string without_bare_constants(std::string_view line) {
  constexpr std::array<std::string_view, 3> constants{"NaN", "Infinity", "-Infinity"};
  std::string out;
  bool quoted = false;
  while (!line.empty()) {
    std::size_t length = quoted && line.starts_with('\\') ? 2 : 1;
    std::string_view kept = line.substr(0, length);
    for (const std::string_view constant : constants) {
      if (quoted || !line.starts_with(constant)) continue;
      length = constant.size();
      kept = "null";
    }
    quoted = quoted != line.starts_with('"');
    out += kept;
    line.remove_prefix(std::min(length, line.size()));
  }
  return out;
}

inline bool is_reply(const Json& value) {
  return value.is_object() && (value.contains("utilities") || value.contains("error") ||
                               value.value("infeasible", Json()) == true);
}

/// Whether a line's "error" is a figure in a log, as in {"step": 3, "error": 0.0012}, and tells of
/// no failed call: there is no id, and it is neither a message, true, nor a code on its own.
inline bool is_logged_error(const Json& value) {
  if (!is_reply(value) || value.contains("utilities") || value.contains("id") ||
      value.contains("infeasible"))
    return false;
  const Json& error = value["error"];
  if (value.size() == 1) return error.is_number_float();
  // Iterating over a single value gives that value.
  return std::all_of(error.begin(), error.end(), [](const Json& each) {
    return each.is_null() || each == false || each.is_number();
  });
}

/// {"utilities": [...]}, perhaps with "variances" and "measures", {"error": "..."} or
/// {"infeasible": true}. A value that is null or not finite makes a failed call; any other
/// departure from the form throws.
inline Reply read_reply(const Json& value, Index players) {
  require_kind(is_reply(value), value, R"(an object with "utilities" or "error")");
  if (value.value("infeasible", Json()) == true) return Reply::infeasible();
  const Json error = value.value("error", Json());
  const bool says_no_error = error.empty() || error == false || error == 0 ||
                             (error.is_string() && error.get<std::string>().empty());
  if (!says_no_error || !value.contains("utilities")) {
    return Reply::failure(error.is_string() ? error.get<std::string>() : one_line(error));
  }
  const auto numbers = [&](const char* key) {
    const Json list = value.value(key, Json());
    require_kind(list.is_array() || list.is_null(), list, "a list of numbers");
    Eigen::VectorXd out(std::ssize(list));
    for (Index k = 0; k < out.size(); ++k)
      out[k] = list[k].is_null() ? std::nan("") : to_number(list[k]);
    return out;
  };
  Outcome outcome{numbers("utilities"), numbers("variances")};
  const Json measures = value.value("measures", Json());
  for (const auto& item : measures.items()) {
    if (measures.is_object() && item.value().is_number())
      outcome.measures[item.key()] = to_number(item.value());
  }
  outcome.validate_sizes(players);
  return Reply::of(std::move(outcome));
}

inline Json to_json(const Reply& reply) {
  if (reply.is_infeasible()) return {{"infeasible", true}};
  if (!reply.outcome) return {{"error", reply.error}};
  Json out{{"utilities", to_json(reply.outcome->utilities)}};
  if (reply.outcome->variances.size() > 0) out["variances"] = to_json(reply.outcome->variances);
  if (!reply.outcome->measures.empty()) out["measures"] = reply.outcome->measures;
  return out;
}

}  // namespace arise::io
