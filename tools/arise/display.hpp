#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include <arise/io/game_file.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>

namespace command {

/// Progress and notes on standard error: one line redrawn on a terminal, and a line now and then
/// elsewhere.
class Display {
 public:
  explicit Display(arise::io::GameDescription game);
  ~Display();

  void update(const arise::Progress& progress, const arise::Options& options);

  /// For calls that are part of something larger: `done` of `total`, at this stage.
  void count(const arise::Progress& progress, int done, int total, const std::string& stage);
  void clear_line() const;

  /// The result as of the last look at it. Safe on any thread.
  [[nodiscard]] arise::Result last_look();

  /// Safe on any thread.
  void note(const std::string& message);

 private:
  using Clock = std::chrono::steady_clock;

  void note_failure(const arise::Progress& progress);
  /// Off a terminal, only if it `is_due`.
  void draw(int done, int total, const std::string& remark, bool is_due);

  arise::io::GameDescription game_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_look_;
  int calls_seen_ = 0;
  int failures_ = 0;
  bool warned_ = false;
  bool forewarned_ = false;
  std::string best_;
  arise::Result last_look_;
  std::mutex mutex_;
};

/// `text` as valid UTF-8, with a JSON escape for each character that could steer a terminal, break
/// a line or reorder one. A line of JSON keeps its meaning.
std::string printable(const std::string& text);

}  // namespace command
