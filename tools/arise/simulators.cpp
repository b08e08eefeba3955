#include "simulators.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include <arise/solver/calls.hpp>

#include "interrupts.hpp"
#include "pulse.hpp"

namespace command {
namespace {

using namespace arise;
using namespace std::chrono_literals;

constexpr const char* flush_hint =
    "A simulator must flush its output after each answer (in Python, print(..., flush=True))";

constexpr const char* copies_reason =
    R"(prints an answer more than once (print each once, with the query's "id"))";

/// Exact payoffs and shared seeds make honest repeats common, and each test of one costs a wait.
constexpr int repeats_to_trust = 3;
/// One exit after a first answer may be a crash; a second shows a habit.
constexpr int exits_to_believe = 2;
/// How long a process of unknown habits is watched for a copy of its first answer, or an exit.
constexpr auto settling_time = 100ms;
/// Enough for a process, and a launcher in front of it, to wind up.
constexpr auto exit_time = 1s;
/// A call is overdue at this multiple of its process's slowest, and lost at the next.
constexpr double overdue_factor = 2;
constexpr double lost_factor = 20;

/// Whether a line that is no reply was meant as one, rather than as a log line.
bool looks_like_an_answer(const std::string& line, const io::Json& value, Index players) {
  const auto holds_utilities = [&](const io::Json& list) {
    return list.is_array() && std::ssize(list) == players && list[0].is_number();
  };
  if (value.is_discarded())
    return line.find(R"("utilities")") != std::string::npos ||
           line.find("'utilities'") != std::string::npos;
  const std::size_t keys = value.contains("id") ? 2 : 1;
  return holds_utilities(value) || (value.is_object() && value.size() == keys &&
                                    std::any_of(value.begin(), value.end(), holds_utilities));
}

}  // namespace

Simulators::Simulators(ProfileSpace space, Settings settings)
    : space_{std::move(space)}, settings_{std::move(settings)} {
  idle_.push_back(std::make_unique<Worker>(settings_.command));
}

Simulators::~Simulators() { stop_idle(); }

void Simulators::stop_idle() {
  const std::scoped_lock lock{mutex_};
  for (const auto& worker : idle_) worker->child.close_input();
  const auto deadline = std::chrono::steady_clock::now() + (settings_.cancelled ? 200ms : 2s);
  for (const auto& worker : idle_) {
    worker->child.stop(
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()));
  }
}

Outcome Simulators::operator()(const Query& query) {
  const Pulse::Rest rest;
  std::optional<Reply> reply;
  while (!reply) {
    Shift shift{*this};
    reply = converse(*shift.worker, query);
    shift.is_reusable = reply && !shift.worker->in_doubt && !shift.worker->input_closed;
  }
  if (reply->is_infeasible()) throw Infeasible{};
  if (!reply->outcome) throw std::runtime_error{reply->error};
  return *reply->outcome;
}

std::optional<std::string> Simulators::obstacle() {
  const std::scoped_lock lock{mutex_};
  return obstacle_;
}

/// A process that cannot be started is no failed call. The call waits for another, if there is one.
Simulators::Shift::Shift(Simulators& pool) : pool_{pool} {
  std::unique_lock lock{pool.mutex_};
  while (pool.idle_.empty() && !pool.settings_.cancelled && !pool.obstacle_) {
    try {
      pool.idle_.push_back(std::make_unique<Worker>(pool.settings_.command));
    } catch (const std::exception& error) {
      if (pool.busy_ == 0) {
        pool.obstacle_ = error.what();
        break;
      }
      if (!std::exchange(pool.is_short_, true))
        pool.settings_.note(
            fmt::format("{}; the run goes on with {} simulators", error.what(), pool.busy_));
      pool.shift_ended_.wait(lock);
    }
  }
  if (pool.settings_.cancelled || pool.obstacle_) throw Cancelled{};
  worker = std::move(pool.idle_.back());
  pool.idle_.pop_back();
  ++pool.busy_;
}

Simulators::Shift::~Shift() {
  if (!is_reusable) worker.reset();
  const std::scoped_lock lock{pool_.mutex_};
  if (worker) pool_.idle_.push_back(std::move(worker));
  --pool_.busy_;
  pool_.shift_ended_.notify_all();
}

std::optional<Reply> Simulators::converse(Worker& worker, const Query& query) {
  if (!is_ready(worker)) return std::nullopt;
  tools::Child& child = worker.child;
  worker.asked = query.id;
  worker.asked_at = Clock::now();
  child.send(io::one_line(io::to_json(space_, query)) + '\n');

  std::optional<Reply> reply = await_answer(worker);
  if (!reply) {
    if (worker.answered > 0 && child.has_unread_input()) return std::nullopt;
    // A launcher reads the query even if the simulator behind it has left after its one answer.
    if (worker.answered == 1 && !serves_many_) {
      if (++early_exits_ >= exits_to_believe) stop_reusing("exits after each answer");
      return std::nullopt;
    }
    const std::string ending = child.stop(exit_time).value_or("exited");
    throw std::runtime_error{
        fmt::format("the simulator {} before it answered{}", ending, last_words(worker))};
  }
  worker.slowest = std::max(worker.slowest, worker.waited());
  const bool repeats = !worker.echoes_ids && worker.repeats(*reply);
  if (repeats && child.has_unread_input()) {
    stop_reusing(copies_reason);
    return std::nullopt;
  }
  if (child.has_unread_input() && !worker.gone && !child.has_exited()) {
    throw std::runtime_error{
        "the simulator answered before it read the query; it must print one answer for each"};
  }
  if (repeats && (honest_repeats_ < repeats_to_trust || one_call_each_))
    reply = resolve_repeat(worker, std::move(*reply));
  if (!reply) return std::nullopt;
  if (++worker.answered > 1 && !one_call_each_) serves_many_ = true;
  worker.last_answer = io::to_json(*reply);
  return reply;
}

bool Simulators::is_ready(Worker& worker) {
  if (worker.answered > 0 && one_call_each_) {
    worker.child.stop(exit_time);
    tend_errors(worker);
    return false;
  }
  const bool unknown = worker.answered == 1 && !serves_many_ && !worker.echoes_ids;
  worker.child.exchange(unknown ? settling_time : 0ms);
  worker.last_ignored.clear();
  const std::optional<Reply> extra = next_reply(worker);
  if (!extra) return true;
  if (!worker.repeats(*extra)) {
    throw std::runtime_error{
        "the simulator gave an answer that was not asked for; it must print one for each query"};
  }
  stop_reusing(copies_reason);
  return false;
}

std::optional<Reply> Simulators::await_reply(Worker& worker, Seconds until) {
  tools::Child& child = worker.child;
  std::optional<Reply> reply = next_reply(worker);
  while (!reply && !worker.gone && worker.waited() < until) {
    keep_watch(worker);
    const bool exited = child.has_exited();
    const bool moved = child.exchange(exited ? 0ms : 50ms);
    worker.gone = !child.output_is_open() || (exited && !moved);
    if (worker.gone && !child.output().empty()) child.output() += '\n';
    tend_errors(worker);
    reply = next_reply(worker);
  }
  return reply;
}

std::optional<Reply> Simulators::await_answer(Worker& worker) {
  if (worker.answered == 1 && !serves_many_) {
    // A relay can outlive its simulator until its input ends. One that is only slow still answers.
    const Seconds overdue = std::min(overdue_factor * worker.slowest + exit_time, timeout() / 2);
    if (std::optional<Reply> reply = await_reply(worker, overdue)) return reply;
    if (!worker.gone && !worker.child.has_unread_input()) worker.close_input();
  }
  return await_reply(worker, Seconds{infinity});
}

std::optional<Reply> Simulators::resolve_repeat(Worker& worker, Reply repeat) {
  // The call may be over already, so these waits must not use up its time.
  const auto listen = [&](Seconds patience) {
    worker.asked_at = Clock::now();
    return await_reply(worker, std::min(patience, timeout()));
  };
  std::optional<Reply> next;
  if (serves_many_) {
    // It does not copy every answer, so a wait for a second one will do, and keeps the process.
    next = listen(overdue_factor * worker.slowest + settling_time);
    if (!next) {
      ++honest_repeats_;
      return repeat;
    }
  } else if (!worker.input_closed) {
    next = listen(exit_time);
    if (!next && worker.gone) {  // it left unbidden, so its one answer came twice
      stop_reusing(copies_reason);
      return std::nullopt;
    }
  }
  worker.close_input();
  const Seconds lost = lost_factor * worker.slowest + 5 * exit_time;
  if (!next) next = listen(lost);
  if (!next && worker.gone) {
    ++honest_repeats_;
    return repeat;
  }
  stop_reusing(next ? copies_reason : "does not exit when its input closes");
  while (next && worker.repeats(*next)) {
    next = listen(lost);
    if (!next && worker.gone) return repeat;
  }
  if (next) return next;
  throw std::runtime_error{
      R"(the simulator gave the same answer twice, which may be a copy; print the query's "id")"};
}

void Simulators::stop_reusing(const std::string& reason) {
  if (!one_call_each_.exchange(true))
    settings_.note(fmt::format("the simulator {}, so each call gets a new process", reason));
}

void Simulators::keep_watch(Worker& worker) {
  if (settings_.cancelled) throw Cancelled{};
  if (worker.child.waits_for_terminal()) {
    throw std::runtime_error{
        "the simulator or its launcher tried to prompt on the terminal, which it cannot use; let "
        "it start without a prompt (for ssh, use a key or an agent)" +
        last_words(worker)};
  }
  const Seconds waited = worker.waited();
  const bool starting = worker.answered == 0;
  // An absent limit compares as the lesser.
  const std::optional<double> limit =
      starting ? std::max(settings_.timeout, settings_.start_timeout) : settings_.timeout;
  if (limit && waited.count() > *limit) {
    throw std::runtime_error{fmt::format(
        "the simulator gave no answer within {} s{}{}{}", *limit, last_words(worker),
        starting ? ". That includes its start; if that is slow, allow more with --start-timeout"
                 : "",
        any_answer_ ? "" : std::string{". "} + flush_hint)};
  }
  if (waited > 10s && !worker.last_ignored.empty() && !doubted_.exchange(true)) {
    settings_.note(fmt::format("still waiting for call {}{}", worker.asked, last_words(worker)));
  }
  if (waited > 3s && !any_answer_ && !hinted_.exchange(true)) {
    settings_.note(fmt::format("still waiting for the first answer. {}", flush_hint));
  }
}

std::optional<Reply> Simulators::next_reply(Worker& worker) {
  std::string& output = worker.child.output();
  std::optional<Reply> reply;
  std::size_t used = 0;
  while (!reply) {
    const std::size_t end = output.find('\n', used);
    if (std::min(end, output.size()) - used > io::max_line_bytes) {
      throw std::runtime_error{fmt::format(
          "the simulator printed a line over the limit of {} bytes", io::max_line_bytes)};
    }
    if (end == std::string::npos) break;
    reply = read_line(worker, output.substr(used, end - used));
    used = end + 1;
  }
  output.erase(0, used);
  return reply;
}

std::optional<Reply> Simulators::read_line(Worker& worker, const std::string& line) {
  if (line.find_first_not_of(" \t\r") == std::string::npos) return std::nullopt;
  io::Json value(io::Json::value_t::discarded);
  try {
    value = io::parse_json(io::without_bare_constants(line));
    if (!io::is_logged_error(value) &&
        (io::is_reply(value) || looks_like_an_answer(line, value, space_.players()))) {
      Reply reply = io::read_reply(value, space_.players());
      any_answer_ = true;
      const bool matches = value.contains("id") && value["id"] == worker.asked;
      detail::require(matches || !worker.echoes_ids || !value.contains("id"),
                      "it is for another query than ", worker.asked);
      worker.echoes_ids = worker.echoes_ids || matches;
      worker.in_doubt = !value.contains("utilities") && !matches;  // a log line, perhaps
      return reply;
    }
  } catch (const InvalidInput& error) {
    if (!value.is_discarded() || looks_like_an_answer(line, value, space_.players())) {
      throw std::runtime_error{fmt::format("bad answer {}: {}", io::excerpt(line), error.what())};
    }
  }
  worker.last_ignored = io::excerpt(line);
  if (++ignored_lines_ <= 3)
    settings_.note("ignoring simulator output that is no answer: " + worker.last_ignored);
  return std::nullopt;
}

void Simulators::tend_errors(Worker& worker) const {
  constexpr std::size_t kept = 4096;
  std::string& errors = worker.child.errors();
  if (settings_.show_errors) std::fwrite(errors.data(), 1, errors.size(), stderr);
  errors.erase(
      0, settings_.show_errors ? errors.size() : errors.size() - std::min(errors.size(), kept));
}

std::string Simulators::last_words(Worker& worker) {
  constexpr std::size_t shown = 600;
  std::string errors = worker.child.errors();
  errors.erase(errors.find_last_not_of(" \r\n") + 1);
  errors.erase(0, errors.size() - std::min(errors.size(), shown));
  const std::string& partial = worker.child.output();
  const std::string line = partial.empty() ? worker.last_ignored : io::excerpt(partial);
  return (line.empty() ? "" : "; its last output was " + line) +
         (errors.empty() ? "" : "; its standard error ended with: " + errors);
}

Simulators::Settings simulator_settings(const Request& request, Display& display) {
  return {request.simulator,
          request.timeout,
          request.show_errors,
          Interrupts::received,
          [&display](const std::string& message) { display.note(message); },
          request.start_timeout};
}

}  // namespace command
