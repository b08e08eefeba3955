// A libFuzzer target: whatever the bytes, a reader succeeds or throws InvalidInput.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <arise/io/history.hpp>
#include <arise/io/nfg.hpp>
#include <arise/io/settings.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace arise;
  const std::string_view text{reinterpret_cast<const char*>(data), size};
  try {
    if (text.starts_with('N')) {
      io::read_nfg(text);
    } else if (const io::JournalText read = io::read_journal(io::without_bare_constants(text));
               read.history) {
      io::read_options(read.history->settings()).validate();
    }
  } catch (const InvalidInput&) {
    return 0;
  }
  return 0;
}
