#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace command {

/// Simulators are out of the terminal's reach, so every signal must end the run in good order.
class Interrupts {
 public:
  static inline std::atomic<bool> received = false;

  /// If this still lives a moment after a signal, `last_words` runs on another thread, and the
  /// process ends.
  explicit Interrupts(std::function<void()> last_words);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

 private:
  void watch(const std::function<void()>& last_words);

  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::thread watcher_;
};

}  // namespace command
