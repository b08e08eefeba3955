// A libFuzzer target: whatever the bytes, a reader succeeds or throws InvalidInput.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <arise/io/calls_table.hpp>
#include <arise/io/history.hpp>
#include <arise/io/imports.hpp>
#include <arise/io/nfg.hpp>
#include <arise/io/settings.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace arise;
  const std::string_view text{reinterpret_cast<const char*>(data), size};
  try {
    if (text.starts_with('N')) {
      io::read_nfg(text);
    } else if (io::History history; text.starts_with('{')) {
      history.read(io::without_bare_constants(text));
      if (!history.has_header()) return 0;
      io::read_options(history.settings()).validate();
      static_cast<void>(history.past());
      static_cast<void>(history.verdicts());
      io::write_calls(history.game(), history.calls());
    } else {
      history.read(
          R"({"format":"arise-journal","version":2,"fingerprint":"","game":{"players":[)"
          R"({"name":"a","actions":["x","y"]},{"name":"b","actions":{"min":0,"max":1}}]}})");
      const detail::Importer importer{history, io::read_calls(text, history.game()).rows, {}};
    }
  } catch (const InvalidInput&) {
    return 0;
  }
  return 0;
}
