#pragma once

#include <initializer_list>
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

/// A reference to something printable. Erasing its type lets all messages share one formatter.
class Part {
 public:
  template <Printable T>
  Part(const T& value)
      : value_{static_cast<const void*>(&value)},
        print_{[](std::ostream& out, const void* each) { out << *static_cast<const T*>(each); }} {}

  void print(std::ostream& out) const { print_(out, value_); }

 private:
  const void* value_;
  void (*print_)(std::ostream&, const void*);
};

[[gnu::noinline]] inline std::string joined_text(std::initializer_list<Part> parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(12);
  for (const Part& part : parts) part.print(out);
  return out.str();
}

template <Printable... Parts>
std::string text(const Parts&... parts) {
  return joined_text({parts...});
}

template <class Error>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::initializer_list<Part> message) {
  throw Error{joined_text(message)};
}

/// Takes its parts by value, so that literals of every length share one instantiation.
template <class Error = InvalidInput, Printable... Parts>
void require(bool holds, Parts... message) {
  if (!holds) [[unlikely]]
    fail<Error>({message...});
}

}  // namespace detail
}  // namespace arise
