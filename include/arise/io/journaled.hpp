#pragma once

#include <concepts>
#include <exception>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arise/io/journal.hpp>
#include <arise/io/json.hpp>
#include <arise/io/settings.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/past.hpp>
#include <arise/solver/run.hpp>

namespace arise::io {

template <class S>
concept Restorable = AskAndTell<S> && requires(S& solver, Past past) {
  solver.restore(std::move(past));
  { solver.state() } -> std::same_as<State>;
  { solver.evidence() } -> std::same_as<std::optional<std::vector<int>>>;
};

/// A new solver, resumed from a journal and writing to it from then on.
///
///     Solver solver{space, options};
///     io::Journal journal{"run.jsonl", {space}};
///     io::Journaled resumed{solver, journal};
///     Result result = run(resumed, simulate);
template <Restorable S>
class Journaled {
 public:
  Journaled(S& solver, Journal& journal) : Journaled{solver, journal, to_json(solver.options())} {}

  /// `settings` are for whoever continues the search without this program.
  Journaled(S& solver, Journal& journal, const Json& settings)
      : solver_{solver}, journal_{journal} {
    solver.restore(journal.history().past());
    solver.resume();
    journal.set_settings(settings);
  }

  [[nodiscard]] const Options& options() const { return solver_.options(); }
  [[nodiscard]] Result result() const { return solver_.result(); }
  [[nodiscard]] std::vector<Query> pending() const { return solver_.pending(); }

  std::optional<Query> ask() {
    std::optional<Query> query = solver_.ask();
    const State state = solver_.state();
    if (!query) keep_verdict();
    const std::scoped_lock lock{mutex_};
    query ? journal_.ask(*query, state) : journal_.set_state(state);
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
  void keep(const detail::Ending& call) noexcept {
    if (!call.outcome && !call.error) return;
    const std::scoped_lock lock{mutex_};
    try {
      journal_.tell(call.id, {call.outcome, call.error.value_or("")});
      kept_.insert(call.id);
    } catch (const std::exception&) {
      // Another process may have told it. If not, the tell that follows reports the error.
      if (journal_.history().entry(call.id).ended) kept_.insert(call.id);
    }
  }

 private:
  void write_once(int id, const Reply& reply) {
    const std::scoped_lock lock{mutex_};
    if (kept_.erase(id) == 0) journal_.tell(id, reply);
  }

  void keep_verdict() {
    const std::optional<std::vector<int>> evidence = solver_.evidence();
    if (!evidence || !solver_.pending().empty()) return;
    const Json result = to_json(solver_.space(), solver_.result());
    Json verdict{{"terms", to_json(solver_.options())}, {"rests_on", *evidence}};
    verdict["terms"].erase("budget");
    for (const char* key :
         {"stop", "loss_bound", "regret_bound", "indices", "actions", "strategies", "check"}) {
      if (result.contains(key)) verdict[key] = result[key];
    }
    const std::scoped_lock lock{mutex_};
    for (const Json& known : journal_.history().verdicts()) {
      const auto agrees = [&](const char* key) {
        return known.value(key, Json()) == verdict.value(key, Json());
      };
      if (known["standing"] == "stands" && agrees("terms") && agrees("stop") &&
          agrees("loss_bound") && agrees("actions") && agrees("strategies") &&
          member(known, "check").value("requested", Json()) == verdict["check"]["requested"])
        return;
    }
    journal_.add_verdict(verdict);
  }

  S& solver_;
  Journal& journal_;
  std::mutex mutex_;
  std::set<int> kept_;
};

}  // namespace arise::io
