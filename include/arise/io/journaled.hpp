#pragma once

#include <exception>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arise/io/history.hpp>
#include <arise/io/journal.hpp>
#include <arise/io/json.hpp>
#include <arise/io/settings.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/run.hpp>

namespace arise::io {

/// Brings a new solver to where `history` ends. Its own observer sees none of it; `observer` does.
template <AskAndTell S>
void replay(const History& history, S& solver, const Observer& observer = {}) {
  const Observer own = solver.options().observer;
  solver.observe(observer);
  for (const History::Entry& entry : history.entries()) {
    if (!entry.reply) {
      const int id = solver.ask_for(entry.query.profile, entry.query.seed).id;
      detail::require(id == entry.query.id,
                      "a journal can only be replayed into a solver that has asked nothing");
    } else if (entry.reply->outcome) {
      solver.tell(entry.query.id, *entry.reply->outcome);
    } else {
      solver.fail(entry.query.id, entry.reply->error);
    }
  }
  solver.observe(own);
}

/// A new solver, resumed from a journal and writing to it from then on.
///
///     Solver solver{space, options};
///     io::Journal journal{"run.jsonl", {space}};
///     io::Journaled resumed{solver, journal};
///     Result result = run(resumed, simulate);
template <AskAndTell S>
class Journaled {
 public:
  Journaled(S& solver, Journal& journal)
      : Journaled{solver, journal, to_json(solver.options()), {}} {}

  Journaled(S& solver, Journal& journal, const Json& settings, const Observer& replay_observer)
      : solver_{solver}, journal_{journal} {
    replay(journal.history(), solver, replay_observer);
    solver.resume();
    journal.set_settings(settings);
  }

  [[nodiscard]] const Options& options() const { return solver_.options(); }
  [[nodiscard]] auto result() const -> decltype(std::declval<S>().result()) {
    return solver_.result();
  }

  [[nodiscard]] std::vector<Query> pending() const {
    const std::scoped_lock lock{mutex_};
    return journal_.history().pending();
  }

  std::optional<Query> ask() {
    std::optional<Query> query = solver_.ask();
    const std::scoped_lock lock{mutex_};
    if (query) journal_.ask(*query);
    return query;
  }

  void tell(int id, const Outcome& outcome) {
    write_once(id, {outcome});
    solver_.tell(id, outcome);
  }

  void fail(int id, const std::string& message) {
    write_once(id, {.error = message});
    solver_.fail(id, message);
  }

  /// `run` calls this on a call's own thread, so that no result waits in memory for a busy solver.
  void keep(const detail::Call& call) noexcept {
    if (!call.outcome && !call.error) return;
    const std::scoped_lock lock{mutex_};
    try {
      journal_.tell(call.id, {call.outcome, call.error.value_or("")});
      kept_.insert(call.id);
    } catch (const std::exception&) {
      kept_.erase(call.id);  // the tell that follows tries again, and reports the error
    }
  }

 private:
  void write_once(int id, const Reply& reply) {
    const std::scoped_lock lock{mutex_};
    if (kept_.erase(id) == 0) journal_.tell(id, reply);
  }

  S& solver_;
  Journal& journal_;
  mutable std::mutex mutex_;
  std::set<int> kept_;
};

}  // namespace arise::io
