#include "display.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/wording.hpp"
#include "summary.hpp"

namespace command {
namespace {

using namespace arise;
using namespace std::chrono_literals;
using tools::describe;

std::string duration_in_words(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// The C0 and C1 controls, the line and paragraph separators, and Unicode's Bidi_Control.
bool is_control(unsigned code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
         code == 0x200f || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(const std::string& text) {
  const auto valid = io::Json::parse(io::one_line(text)).get<std::string>();
  std::string out;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto lead = static_cast<unsigned char>(rest.front());
    const auto ones = static_cast<unsigned>(std::countl_one(lead));
    const std::string_view character = rest.substr(0, std::max(ones, 1U));
    unsigned code = lead & (0x7fU >> ones);
    for (const unsigned char next : character.substr(1)) code = (code << 6U) | (next & 0x3fU);
    out += is_control(code) ? fmt::format("\\u{:04x}", code) : std::string{character};
    rest.remove_prefix(character.size());
  }
  return out;
}

Display::Display(io::GameDescription game)
    : game_{std::move(game)},
      on_terminal_{isatty(STDERR_FILENO) != 0},
      next_look_{start_ + (on_terminal_ ? 0s : 2s)} {}

Display::~Display() { clear_line(); }

void Display::clear_line() const {
  if (on_terminal_) std::fputs("\r\033[K", stderr);
}

Result Display::last_look() {
  const std::scoped_lock lock{mutex_};
  return last_look_;
}

void Display::note(const std::string& message) {
  const std::scoped_lock lock{mutex_};
  clear_line();
  std::fputs(("arise: " + printable(message) + '\n').c_str(), stderr);
}

void Display::note_failure(const Progress& progress) {
  if (progress.status == Reply::Status::failed && ++failures_ <= 3)
    note(fmt::format("call {} failed: {}", progress.query.id, progress.error));
}

void Display::count(const Progress& progress, int done, int total, const std::string& stage) {
  ++calls_seen_;
  note_failure(progress);
  const bool is_due = Clock::now() >= next_look_;
  if (is_due) next_look_ = Clock::now() + 10s;
  draw(done, total, ", " + stage, is_due);
}

void Display::update(const Progress& progress, const Options& options) {
  ++calls_seen_;
  note_failure(progress);
  const Clock::time_point now = Clock::now();
  // However quick the calls, the model soon knows enough to say that a target is out of reach.
  const bool may_warn =
      options.checks() || game_.space.has_shared_roles() || game_.space.is_constant_sum();
  const bool is_early_look = may_warn && (calls_seen_ == 30 || calls_seen_ == 100);
  const bool look = now >= next_look_;
  if (look || is_early_look) {
    // A look costs a fit, so looks take a tenth of the time at most.
    const Result result = progress.result();
    if (result.contradiction && !std::exchange(warned_, true)) {
      note(*result.contradiction +
           ". There will be no bound; remove the declaration and resume from the journal");
    }
    if (const auto words = shortfall(result, options); words && !std::exchange(forewarned_, true))
      note(*words);
    if (!result.profile.empty())
      best_ = ", best " + printable(describe(game_.space, result.answer(game_.space), game_.names));
    next_look_ =
        now + std::max<Clock::duration>(10 * (Clock::now() - now), on_terminal_ ? 200ms : 10s);
    const std::scoped_lock lock{mutex_};
    last_look_ = result;
  }
  draw(progress.evaluations, options.budget, best_, look);
}

void Display::draw(int done, int total, const std::string& remark, bool is_due) {
  const double each = std::chrono::duration<double>{Clock::now() - start_}.count() / calls_seen_;
  const std::string line =
      fmt::format("{}, {} left at most{}{}", tools::progress_bar(done, total),
                  duration_in_words(each * std::max(total - done, 0)),
                  failures_ > 0 ? fmt::format(", {} failed", failures_) : "", remark);
  const std::scoped_lock lock{mutex_};
  last_look_.evaluations = done;
  clear_line();
  if (on_terminal_ || is_due)
    std::fputs(
        (on_terminal_ ? tools::first_characters(line, terminal_width() - 1) : line + '\n').c_str(),
        stderr);
}

}  // namespace command
