#pragma once

#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <arise/solver/calls.hpp>
#include <arise/solver/run.hpp>

namespace arise::detail {

[[noreturn]] inline void rethrow_with(const std::exception_ptr& first,
                                      const std::vector<std::string>& more) {
  if (more.empty()) std::rethrow_exception(first);
  const auto joined = [&](std::string all, const char* separator) {
    for (const std::string& each : more) all += separator + each;
    return all;
  };
  try {
    std::rethrow_exception(first);
  } catch (const InvalidInput& error) {
    throw InvalidInput{joined(error.what(), "; also, ")};
  } catch (const std::exception& error) {
    throw std::runtime_error{joined(error.what(), "\n")};
  }
}

ARISE_DECL bool make_calls(const Parties& parties, const std::vector<Query>& pending, int jobs) {
  Calls calls{parties.simulate, parties.keep, jobs};
  auto next = pending.begin();
  bool cancelled = false;
  std::exception_ptr refusal;
  std::vector<std::string> later_refusals;
  const auto start_one = [&] {
    if (cancelled || refusal || !calls.has_room() || calls.has_ended()) return false;
    const std::optional<Query> query = next != pending.end() ? *next++ : parties.ask();
    if (query) calls.start(*query);
    return query.has_value();
  };
  while (true) {
    try {
      if (start_one()) continue;
      if (calls.is_idle()) break;
      const Ending call = calls.wait();
      cancelled = cancelled || !call.reply;
      if (call.reply) parties.tell(call.id, *call.reply);
    } catch (const std::exception& error) {
      // The calls under way are still worth keeping, or naming if they cannot be kept.
      if (refusal) later_refusals.emplace_back(error.what());
      if (!refusal) refusal = std::current_exception();
    }
  }
  if (refusal) rethrow_with(refusal, later_refusals);
  return !cancelled;
}

}  // namespace arise::detail
