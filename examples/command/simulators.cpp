#include "command/simulators.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include <fmt/core.h>

#include <arise/solver/calls.hpp>

namespace command {
namespace {

using namespace arise;
using namespace std::chrono_literals;

constexpr const char* flush_hint =
    "A simulator must flush its output after each answer (in Python, print(..., flush=True))";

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

Simulators::~Simulators() {
  for (const auto& worker : idle_) worker->child.close_input();
  const auto deadline = std::chrono::steady_clock::now() + (settings_.cancelled ? 200ms : 2s);
  for (const auto& worker : idle_) {
    worker->child.stop(
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()));
  }
}

Outcome Simulators::operator()(const Query& query) {
  std::unique_ptr<Worker> worker;
  std::optional<io::Reply> reply;
  while (!reply) {
    worker = take_worker();
    reply = converse(*worker, query);
  }
  if (!worker->in_doubt) {
    const std::scoped_lock lock{mutex_};
    idle_.push_back(std::move(worker));
  }
  if (!reply->outcome) throw std::runtime_error{reply->error};
  return *reply->outcome;
}

std::unique_ptr<Simulators::Worker> Simulators::take_worker() {
  if (settings_.cancelled) throw Cancelled{};
  const std::scoped_lock lock{mutex_};
  if (idle_.empty()) return std::make_unique<Worker>(settings_.command);
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

std::optional<io::Reply> Simulators::converse(Worker& worker, const Query& query) {
  examples::Child& child = worker.child;
  child.exchange(0ms);
  worker.last_ignored.clear();
  if (next_reply(worker))
    throw std::runtime_error{
        "the simulator gave an answer that was not asked for; it must print one for each query"};
  worker.asked = query.id;
  child.send(io::one_line(io::to_json(space_, query)) + '\n');

  const auto start = std::chrono::steady_clock::now();
  for (bool gone = false; !gone;) {
    const bool exited = child.has_exited();
    const bool moved = child.exchange(exited ? 0ms : 50ms);
    gone = !child.output_is_open() || (exited && !moved);
    if (gone && !child.output().empty()) child.output() += '\n';
    tend_errors(worker);
    if (std::optional<io::Reply> reply = next_reply(worker)) {
      if (!child.has_unread_input() || gone || child.has_exited()) return reply;
      throw std::runtime_error{
          "the simulator answered before it read the query; it must print one answer for each"};
    }
    keep_watch(worker, std::chrono::steady_clock::now() - start);
  }
  if (worker.has_answered && child.has_unread_input()) return std::nullopt;
  const std::string ending = child.stop(1s).value_or("exited");
  throw std::runtime_error{
      fmt::format("the simulator {} before it answered{}", ending, last_words(worker))};
}

void Simulators::keep_watch(Worker& worker, std::chrono::duration<double> waited) {
  if (settings_.cancelled) throw Cancelled{};
  if (waited.count() > settings_.timeout.value_or(infinity)) {
    throw std::runtime_error{fmt::format("the simulator gave no answer within {} s{}{}",
                                         *settings_.timeout, last_words(worker),
                                         any_answer_ ? "" : std::string{". "} + flush_hint)};
  }
  if (waited > 10s && !worker.last_ignored.empty() && !doubted_.exchange(true)) {
    settings_.note(fmt::format("still waiting for call {}{}", worker.asked, last_words(worker)));
  }
  if (waited > 3s && !any_answer_ && !hinted_.exchange(true)) {
    settings_.note(fmt::format("still waiting for the first answer. {}", flush_hint));
  }
}

std::optional<io::Reply> Simulators::next_reply(Worker& worker) {
  std::string& output = worker.child.output();
  std::optional<io::Reply> reply;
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

std::optional<io::Reply> Simulators::read_line(Worker& worker, const std::string& line) {
  if (line.find_first_not_of(" \t\r") == std::string::npos) return std::nullopt;
  io::Json value(io::Json::value_t::discarded);
  try {
    value = io::parse_json(io::without_bare_constants(line));
    if (io::is_reply(value) || looks_like_an_answer(line, value, space_.players())) {
      io::Reply reply = io::read_reply(value, space_.players());
      worker.has_answered = any_answer_ = true;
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

}  // namespace command
