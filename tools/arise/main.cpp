#include <csignal>
#include <cstdio>
#include <sstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "display.hpp"
#include "pulse.hpp"
#include "request.hpp"
#include "verbs.hpp"

namespace {

/// The next file to be opened would take the number of a closed standard stream, and its output.
/// Writing to a closed standard output still fails, since that would lose the answer.
void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace command;
  reserve_standard_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file at its size limit is an error to report
  try {
    const std::optional<Request> request = parse_request({argv + 1, argv + argc});
    if (!request) return exit_code::done;
    std::optional<Pulse> pulse;
    if (request->verb != "tell") pulse.emplace();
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
