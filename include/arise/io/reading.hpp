#pragma once

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/io/json.hpp>

namespace arise::io {

inline constexpr std::size_t max_file_bytes = std::size_t{64} << 20U;
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20U;
inline constexpr int max_nesting = 32;
inline constexpr std::size_t max_keys = 10'000;

inline std::string read_file(const std::filesystem::path& file,
                             std::size_t limit = max_file_bytes) {
  const auto require_small = [&](std::uintmax_t size) {
    detail::require<TooLarge>(size <= limit, "the file is over the limit of ", limit, " bytes");
  };
  if (std::error_code error; std::filesystem::is_regular_file(file, error))
    require_small(std::filesystem::file_size(file));
  std::ifstream in{file, std::ios::binary};
  std::string text;
  std::string block(std::size_t{1} << 16U, '\0');
  while (in) {
    in.read(block.data(), std::ssize(block));
    text.append(block, 0, in.gcount());
    require_small(text.size());  // a pipe has no size beforehand
  }
  if (!in.eof() || in.bad())
    throw InvalidInput{"it cannot be read: " + std::generic_category().message(errno)};
  return text;
}

/// Refuses text in another encoding, and names the likely one.
inline void require_utf8(std::string_view text) {
  // Every format here opens with ASCII, which a wider encoding pads with zeros.
  const std::string_view start = text.substr(0, 4);
  const auto zeros = std::count(start.begin(), start.end(), '\0');
  const bool marked = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  const bool widest = zeros == 3 || start == std::string_view{"\xFF\xFE\0\0", 4} ||
                      start == std::string_view{"\0\0\xFE\xFF", 4};
  detail::require(!marked && !widest && zeros != 2, "it is encoded as ",
                  widest ? "UTF-32" : "UTF-16", "; save it as UTF-8");
  for (Index number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (std::all_of(line.begin(), line.end(), [](unsigned char c) { return c < 0x80; })) continue;
    try {
      static_cast<void>(Json(line).dump());
    } catch (const Json::type_error&) {
      throw InvalidInput{detail::text(
          "line ", number, " is not UTF-8, but perhaps Latin-1 or Windows-1252; save it as UTF-8")};
    }
  }
}

/// Builds a value within the limits, and refuses a key that would silently replace another.
class JsonBuilder final : public nlohmann::json_sax<Json> {
 public:
  explicit JsonBuilder(Json& whole) : next_{&whole} {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool end_array() override { return end_object(); }

  bool end_object() override {
    open_.pop_back();
    return true;
  }

  bool key(string_t& name) override {
    Json& object = *open_.back();
    if (object.contains(name))
      throw InvalidInput{"the key \"" + name.substr(0, 200) + "\" appears twice"};
    detail::require<TooLarge>(object.size() < max_keys, "an object has over the limit of ",
                              max_keys, " keys");
    next_ = &object[name];
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    throw InvalidInput{"it is not JSON:" + std::string{message.substr(message.find(']') + 1, 300)}};
  }

 private:
  bool add(Json value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(Json empty) {
    detail::require<TooLarge>(std::ssize(open_) < max_nesting,
                              "the JSON is nested over the limit of ", max_nesting, " deep");
    add(std::move(empty));
    open_.push_back(next_);
    return true;
  }

  std::vector<Json*> open_;
  Json* next_;
};

/// A byte-order mark and comments are skipped.
inline Json parse_json(std::string_view text) {
  Json whole;
  JsonBuilder builder{whole};
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return whole;
}

/// The start of `text`, quoted, for an error message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 200;
  return one_line(std::string{text.substr(0, most)}) + (text.size() > most ? "..." : "");
}

/// Runs `read`, and puts `place` in front of any complaint.
template <std::invocable Read>
auto at_place(const std::string& place, const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const TooLarge& error) {
    throw TooLarge{place + ": " + error.what()};
  } catch (const InvalidInput& error) {
    throw InvalidInput{place + ": " + error.what()};
  }
}

/// `value[key]`, which must be there.
inline const Json& member(const Json& value, const char* key) {
  if (!value.is_object() || !value.contains(key)) {
    throw InvalidInput{detail::text("\"", key, "\" is missing from ", excerpt(one_line(value)))};
  }
  return value[key];
}

inline void require_kind(bool holds, const Json& value, const char* kind) {
  if (!holds)
    throw InvalidInput{
        detail::text("expected ", kind, " and found ", one_line(value).substr(0, 200))};
}

inline double to_number(const Json& value) {
  require_kind(value.is_number(), value, "a number");
  return value.get<double>();
}

inline Index to_integer(const Json& value) {
  const double number = to_number(value);
  require_kind(number == std::trunc(number) && std::abs(number) < 0x1p53, value, "a whole number");
  return static_cast<Index>(number);
}

inline std::string to_text(const Json& value) {
  require_kind(value.is_string(), value, "text in quotes");
  return value.get<std::string>();
}

/// A list of numbers; one number counts as a list of one.
inline Eigen::VectorXd to_vector(const Json& value) {
  if (!value.is_array()) return Eigen::VectorXd::Constant(1, to_number(value));
  Eigen::VectorXd out(std::ssize(value));
  for (Index k = 0; k < out.size(); ++k) out[k] = to_number(value[k]);
  return out;
}

}  // namespace arise::io
