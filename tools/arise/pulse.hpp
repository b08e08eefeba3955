#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace command {

/// While it lives, says on standard error that the command is at work, whenever that has gone on
/// for two seconds without a simulator call.
class Pulse {
 public:
  /// A wait for a simulator, which has its own progress line.
  struct Rest {
    Rest() { ++waits; }
    Rest(const Rest&) = delete;
    Rest& operator=(const Rest&) = delete;
    ~Rest() {
      --waits;
      ++ended_waits;
    }
  };

  Pulse() : watcher_{[this] { watch(); }} {}
  Pulse(const Pulse&) = delete;
  Pulse& operator=(const Pulse&) = delete;
  ~Pulse();

 private:
  void watch();

  static inline std::atomic<int> waits = 0;
  static inline std::atomic<long> ended_waits = 0;
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::thread watcher_;
};

}  // namespace command
