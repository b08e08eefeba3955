#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <arise/gp/outcome.hpp>
#include <arise/io/reply.hpp>
#include <arise/samples/query.hpp>
#include <arise/space/profile_space.hpp>

#include "support/child.hpp"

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
  };

  /// Starts the first process, so that a mistyped command shows at once.
  Simulators(arise::ProfileSpace space, Settings settings);
  ~Simulators();

  arise::Outcome operator()(const arise::Query& query);

 private:
  struct Worker {
    explicit Worker(const std::vector<std::string>& command) : child{command} {}

    examples::Child child;
    int asked = -1;
    bool has_answered = false;
    /// Once it has repeated a query's id, any other id shows an answer out of step.
    bool echoes_ids = false;
    /// An answer that it still owes could be taken for the next query's, so it must not be reused.
    bool in_doubt = false;
    std::string last_ignored;
  };

  std::unique_ptr<Worker> take_worker();
  /// Nothing if the worker had gone before it read the query.
  std::optional<arise::io::Reply> converse(Worker& worker, const arise::Query& query);
  /// Throws if the wait must end, and speaks up if it looks like a hang.
  void keep_watch(Worker& worker, std::chrono::duration<double> waited);
  std::optional<arise::io::Reply> next_reply(Worker& worker);
  std::optional<arise::io::Reply> read_line(Worker& worker, const std::string& line);
  void tend_errors(Worker& worker) const;
  static std::string last_words(Worker& worker);

  arise::ProfileSpace space_;
  Settings settings_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
  std::atomic<bool> any_answer_ = false;
  std::atomic<bool> hinted_ = false;
  std::atomic<bool> doubted_ = false;
  std::atomic<int> ignored_lines_ = 0;
};

}  // namespace command
