#include "pulse.hpp"

#include <chrono>
#include <cstdio>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

namespace command {

Pulse::~Pulse() {
  {
    const std::scoped_lock lock{mutex_};
    has_ended_ = true;
  }
  ended_.notify_one();
  watcher_.join();
}

void Pulse::watch() {
  constexpr int first_word = 2;
  constexpr int period = 10;
  std::unique_lock lock{mutex_};
  long seen = 0;
  int seconds = 0;
  while (!ended_.wait_for(lock, std::chrono::seconds{1}, [&] { return has_ended_; })) {
    const long ended = ended_waits;
    seconds = waits > 0 || std::exchange(seen, ended) != ended ? 0 : seconds + 1;
    if (seconds == first_word || (seconds > 0 && seconds % period == 0))
      std::fputs(fmt::format("{}arise: still working, after {} s\n",
                             isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "", seconds)
                     .c_str(),
                 stderr);
  }
}

}  // namespace command
