#include "interrupts.hpp"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "verbs.hpp"

namespace command {

Interrupts::Interrupts(std::function<void()> last_words)
    : watcher_{[this, words = std::move(last_words)] { watch(words); }} {
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = [](int /*signal*/) { received = true; };
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

Interrupts::~Interrupts() {
  {
    const std::scoped_lock lock{mutex_};
    has_ended_ = true;
  }
  ended_.notify_one();
  watcher_.join();
}

void Interrupts::watch(const std::function<void()>& last_words) {
  using namespace std::chrono_literals;
  // Long enough for a busy simulator to be asked to end, and then killed.
  constexpr auto patience = 1300ms;
  std::unique_lock lock{mutex_};
  const auto has_ended = [&] { return has_ended_; };
  while (!received) {
    if (ended_.wait_for(lock, 50ms, has_ended)) return;
  }
  if (ended_.wait_for(lock, patience, has_ended)) return;
  last_words();
  std::fflush(stdout);
  std::_Exit(exit_code::interrupted);
}

}  // namespace command
