#include <csignal>
#include <cstdio>
#include <sstream>

#include <fmt/core.h>

#include "display.hpp"
#include "request.hpp"
#include "verbs.hpp"

int main(int argc, char** argv) {
  using namespace command;
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file at its size limit is an error to report
  try {
    const std::optional<Request> request = parse_request({argv + 1, argv + argc});
    if (!request) return exit_code::done;
    const int code = request->run(*request);
    if (std::fflush(stdout) != 0) throw std::runtime_error{"cannot write to standard output"};
    return code;
  } catch (const std::exception& error) {
    // A run that loses its disk has one message for each result that it could not save.
    const bool is_bad_input = dynamic_cast<const arise::InvalidInput*>(&error) != nullptr;
    std::istringstream messages{is_bad_input ? printable(error.what()) : error.what()};
    for (std::string line; std::getline(messages, line);)
      fmt::print(stderr, "arise: {}\n", printable(line));
    return is_bad_input ? exit_code::bad_input : exit_code::failed_run;
  }
}
