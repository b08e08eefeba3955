#pragma once

#include <concepts>
#include <cstddef>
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
#include <arise/run/options.hpp>
#include <arise/solver/past.hpp>
#include <arise/solver/run.hpp>

namespace arise::io {

template <class S>
concept Restorable = AskAndTell<S> && requires(S& solver, Past past) {
  solver.restore(std::move(past));
  { solver.state() } -> std::same_as<State>;
  { solver.verdicts() } -> std::convertible_to<std::vector<detail::KeptVerdict>>;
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
    Past past = journal.history().past();
    past.study = read_options(settings);
    written_ = past.verdicts.size();
    solver.restore(std::move(past));
    solver.resume();
    journal.set_settings(settings);
  }

  [[nodiscard]] const Options& options() const { return solver_.options(); }
  [[nodiscard]] Result result() const { return solver_.result(); }
  [[nodiscard]] std::vector<Query> pending() const { return solver_.pending(); }

  [[nodiscard]] const S& solver() const { return solver_; }
  void propose(const MixedProfile& x) { solver_.propose(x); }

  void set_budget(int calls) {
    solver_.set_budget(calls);
    Json settings = journal_.history().settings();
    settings["budget"] = std::max(calls, 1);
    journal_.set_settings(settings);
  }

  std::optional<Query> ask() { return write(solver_.ask()); }
  Query ask_for(const Profile& x, std::optional<Seed> seed = std::nullopt) {
    return *write(solver_.ask_for(x, seed));
  }

  void tell(int id, const Outcome& outcome) {
    write_once(id, {Reply::Status::done, outcome});
    solver_.tell(id, outcome);
  }

  void fail(int id, const std::string& message) {
    write_once(id, Reply::failure(message));
    solver_.fail(id, message);
  }

  void tell_infeasible(int id) {
    write_once(id, Reply::infeasible());
    solver_.tell_infeasible(id);
  }

  /// `run` calls this on a call's own thread, so that no result waits in memory for a busy solver.
  void keep(const detail::Ending& call) noexcept {
    if (!call.reply) return;
    const std::scoped_lock lock{mutex_};
    try {
      journal_.tell(call.id, *call.reply);
      kept_.insert(call.id);
    } catch (const std::exception&) {
      // Another process may have told it. If not, the tell that follows reports the error.
      if (journal_.history().entry(call.id).ended) kept_.insert(call.id);
    }
  }

 private:
  std::optional<Query> write(std::optional<Query> query) {
    const State state = solver_.state();
    write_verdicts();
    const std::scoped_lock lock{mutex_};
    query ? journal_.ask(*query, state) : journal_.set_state(state);
    return query;
  }

  void write_once(int id, const Reply& reply) {
    const std::scoped_lock lock{mutex_};
    if (kept_.erase(id) == 0) journal_.tell(id, reply);
  }

  /// They go before the state, in which their checks are closed.
  void write_verdicts() {
    const std::scoped_lock lock{mutex_};
    for (; written_ < solver_.verdicts().size(); ++written_)
      journal_.add_verdict(detail::verdict_line(solver_.space(), solver_.verdicts()[written_]));
  }

  S& solver_;
  Journal& journal_;
  std::mutex mutex_;
  std::set<int> kept_;
  /// How many of the solver's verdicts the journal has.
  std::size_t written_ = 0;
};

}  // namespace arise::io
