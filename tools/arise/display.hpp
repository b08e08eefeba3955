#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include <arise/io/game_file.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/result.hpp>

namespace command {

/// Progress and notes on standard error: one line redrawn on a terminal, and a line now and then
/// elsewhere.
class Display {
 public:
  explicit Display(arise::ProfileSpace space);
  ~Display();

  void update(const arise::Progress& progress, int budget);

  void clear_line() const;

  /// The result as of the last look at it. Safe on any thread.
  [[nodiscard]] arise::Result last_look();

  /// Safe on any thread.
  void note(const std::string& message);

 private:
  using Clock = std::chrono::steady_clock;

  arise::ProfileSpace space_;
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

using Rows = std::vector<std::vector<std::string>>;

/// The answer and how far to trust it, as labelled sentences.
Rows summary(const arise::io::GameDescription& game, const arise::Result& result,
             const arise::Options& options);

/// One row a player, after a row of headings.
Rows player_table(const arise::io::GameDescription& game, const arise::Result& result,
                  const arise::Options& options);

void print_summary(const arise::io::GameDescription& game, const arise::Result& result,
                   const arise::Options& options);

/// `text` as valid UTF-8, with a JSON escape for each character that could steer a terminal, break
/// a line or reorder one. A line of JSON keeps its meaning.
std::string printable(const std::string& text);

}  // namespace command
