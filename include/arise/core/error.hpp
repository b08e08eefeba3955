#pragma once

#include <locale>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace arise {

/// Misuse of the library. The message names the value and the rule that it breaks.
class InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Input past a stated limit. The message gives the size, the limit and the way out.
class TooLarge : public InvalidInput {
 public:
  using InvalidInput::InvalidInput;
};

namespace detail {

template <class T>
concept Printable = requires(std::ostream& out, const T& value) { out << value; };

template <Printable... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(12);
  (out << ... << parts);
  return out.str();
}

/// Takes its parts by value, so that literals of every length share one instantiation.
template <class Error = InvalidInput, Printable... Parts>
void require(bool holds, Parts... message) {
  if (!holds) throw Error{text(message...)};
}

}  // namespace detail
}  // namespace arise
