#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <arise/games/outcome.hpp>
#include <arise/io/reply.hpp>
#include <arise/run/query.hpp>
#include <arise/space/profile_space.hpp>

#include "common/child.hpp"
#include "display.hpp"
#include "request.hpp"

namespace command {

/// Simulator processes that answer one JSON line with one JSON line. There are as many as there are
/// calls at once, and one that dies is replaced. It is an `arise::Simulator`, safe on many threads.
class Simulators {
 public:
  struct Settings {
    std::vector<std::string> command;
    /// In seconds, for one call.
    std::optional<double> timeout;
    bool show_errors;
    /// Once set, calls throw `arise::Cancelled`.
    const std::atomic<bool>& cancelled;
    std::function<void(const std::string&)> note;
    /// In seconds, for a process's first call, unless `timeout` is longer.
    std::optional<double> start_timeout{};
  };

  /// Starts the first process, so that a mistyped command shows at once.
  Simulators(arise::ProfileSpace space, Settings settings);
  ~Simulators();

  /// Ends the processes that have no call under way.
  void stop_idle();

  arise::Outcome operator()(const arise::Query& query);

  /// Why no process could be started, if that has cancelled the calls.
  std::optional<std::string> obstacle();

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  struct Worker {
    explicit Worker(const std::vector<std::string>& command) : child{command} {}

    void close_input() {
      child.close_input();
      input_closed = true;
    }

    [[nodiscard]] Seconds waited() const { return Clock::now() - asked_at; }
    [[nodiscard]] bool repeats(const arise::Reply& reply) const {
      return answered > 0 && arise::io::to_json(reply) == last_answer;
    }

    tools::Child child;
    int asked = -1;
    Clock::time_point asked_at;
    int answered = 0;
    arise::io::Json last_answer;
    Seconds slowest{0};
    /// Once it has repeated a query's id, any other id shows an answer out of step.
    bool echoes_ids = false;
    /// An answer that it still owes could be taken for the next query's, so it must not be reused.
    bool in_doubt = false;
    bool input_closed = false;
    bool gone = false;
    std::string last_ignored;
  };

  /// One worker's time on one call.
  class Shift {
   public:
    explicit Shift(Simulators& pool);
    Shift(const Shift&) = delete;
    Shift& operator=(const Shift&) = delete;
    ~Shift();

    std::unique_ptr<Worker> worker;
    bool is_reusable = false;

   private:
    Simulators& pool_;
  };

  /// Nothing if the query must go to another worker, as this one will never answer it.
  std::optional<arise::Reply> converse(Worker& worker, const arise::Query& query);
  /// Whether the worker may be sent a query.
  bool is_ready(Worker& worker);
  /// The next answer. Nothing if the worker has gone, or once the call has lasted `until`.
  std::optional<arise::Reply> await_reply(Worker& worker, Seconds until);
  /// As `await_reply`, for as long as the worker may yet answer.
  std::optional<arise::Reply> await_answer(Worker& worker);
  /// An answer without an id that equals the one before may be a copy of it. This finds the
  /// query's own answer by reading on, to the end of the output if need be.
  std::optional<arise::Reply> resolve_repeat(Worker& worker, arise::Reply repeat);
  [[nodiscard]] Seconds timeout() const {
    return Seconds{settings_.timeout.value_or(arise::infinity)};
  }
  void stop_reusing(const std::string& reason);
  /// Throws if the wait must end, and speaks up if it looks like a hang.
  void keep_watch(Worker& worker);
  std::optional<arise::Reply> next_reply(Worker& worker);
  std::optional<arise::Reply> read_line(Worker& worker, const std::string& line);
  void tend_errors(Worker& worker) const;
  static std::string last_words(Worker& worker);

  arise::ProfileSpace space_;
  Settings settings_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
  int busy_ = 0;
  std::condition_variable shift_ended_;
  /// Fewer processes could be started than there are jobs.
  bool is_short_ = false;
  std::optional<std::string> obstacle_;
  std::atomic<bool> any_answer_ = false;
  /// Whether a process has answered a second query, with no copy of its first answer between.
  std::atomic<bool> serves_many_ = false;
  std::atomic<bool> one_call_each_ = false;
  std::atomic<int> early_exits_ = 0;
  std::atomic<int> honest_repeats_ = 0;
  std::atomic<bool> hinted_ = false;
  std::atomic<bool> doubted_ = false;
  std::atomic<int> ignored_lines_ = 0;
};

/// As the user asked for them. Their notes go to `display`, and an interrupt cancels their calls.
Simulators::Settings simulator_settings(const Request& request, Display& display);

}  // namespace command
