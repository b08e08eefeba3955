#include <csignal>
#include <cstdio>

#include <fmt/core.h>

#include "command/display.hpp"
#include "command/request.hpp"
#include "command/verbs.hpp"

int main(int argc, char** argv) {
  using namespace command;
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file at its size limit is an error to report
  try {
    const std::optional<Request> request = parse_request({argv + 1, argv + argc});
    if (!request) return exit_code::done;
    auto* verb = command::simulate;
    if (request->verb == "ask") verb = ask;
    if (request->verb == "tell") verb = tell;
    if (request->verb == "status") verb = status;
    const int code = verb(*request);
    if (std::fflush(stdout) != 0) throw std::runtime_error{"cannot write to standard output"};
    return code;
  } catch (const std::exception& error) {
    fmt::print(stderr, "arise: {}\n", printable(error.what()));
    return dynamic_cast<const arise::InvalidInput*>(&error) != nullptr ? exit_code::bad_input
                                                                       : exit_code::failed_run;
  }
}
