#include "common/child.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

namespace tools {
namespace {

using arise::io::Descriptor;
using namespace std::chrono_literals;

/// The cores that the program was given. Under OMP_PROC_BIND, OpenMP pins this thread to one of
/// them as it is loaded, and only `.preinit_array` runs before that.
cpu_set_t given_cores;
void note_given_cores() { sched_getaffinity(0, sizeof given_cores, &given_cores); }
[[gnu::used, gnu::section(".preinit_array")]] void (*const at_start)() = note_given_cores;

/// The ends for reading and for writing. Neither is inherited as it stands.
std::array<Descriptor, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error{errno, std::generic_category(),
                            "cannot make a pipe to a new process (see ulimit -n)"};
  return {Descriptor{ends[0]}, Descriptor{ends[1]}};
}

void drain(Descriptor& from, std::string& into) {
  std::array<char, 1U << 16U> block{};
  const ssize_t count = read(from.get(), block.data(), block.size());
  if (count > 0) into.append(block.data(), count);
  if (count == 0 || (count < 0 && errno != EINTR)) from.close();
}

}  // namespace

Child::Child(const std::vector<std::string>& command) {
  std::signal(SIGPIPE, SIG_IGN);
  std::array<Descriptor, 2> input = make_pipe();
  std::array<Descriptor, 2> output = make_pipe();
  std::array<Descriptor, 2> errors = make_pipe();
  fcntl(input[1].get(), F_SETFL, O_NONBLOCK);

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input[0].get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output[1].get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, errors[1].get(), STDERR_FILENO);
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGPIPE);
  sigaddset(&defaults, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> words = command;
  std::vector<char*> arguments(words.size() + 1, nullptr);
  for (std::size_t k = 0; k < words.size(); ++k) arguments[k] = words[k].data();
  // A child inherits the cores of the thread that starts it.
  cpu_set_t own_cores;
  sched_getaffinity(0, sizeof own_cores, &own_cores);
  sched_setaffinity(0, sizeof given_cores, &given_cores);
  const int error =
      posix_spawnp(&id_, arguments[0], &streams, &attributes, arguments.data(), environ);
  sched_setaffinity(0, sizeof own_cores, &own_cores);
  posix_spawn_file_actions_destroy(&streams);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw arise::InvalidInput{
        fmt::format("cannot start '{}': {}", command[0], std::generic_category().message(error))};
  }
  input_ = std::move(input[1]);
  output_ = std::move(output[0]);
  errors_ = std::move(errors[0]);
}

bool Child::exchange(std::chrono::milliseconds patience) {
  std::array<pollfd, 3> streams{{{unsent_.empty() ? -1 : input_.get(), POLLOUT, 0},
                                 {output_.get(), POLLIN, 0},
                                 {errors_.get(), POLLIN, 0}}};
  if (poll(streams.data(), streams.size(), static_cast<int>(patience.count())) <= 0) return false;
  if (streams[0].revents != 0) {
    const ssize_t written = write(input_.get(), unsent_.data(), unsent_.size());
    if (written > 0) unsent_.erase(0, written);
    if (written < 0 && errno == EPIPE) input_.close();
  }
  if (streams[1].revents != 0) drain(output_, output_text_);
  if (streams[2].revents != 0) drain(errors_, errors_text_);
  return true;
}

bool Child::has_unread_input() const {
  int waiting = 0;  // a reader may well leave the last newline
  return has_unsent_input() || (ioctl(input_.get(), FIONREAD, &waiting) == 0 && waiting > 1);
}

bool Child::has_exited() const {
  // It is not reaped yet, so that its group's number cannot pass to a stranger before `stop`.
  siginfo_t info{};
  return status_ ||
         (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0);
}

bool Child::waits_for_terminal() const {
  siginfo_t info{};
  return !status_ && waitid(P_PID, id_, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid != 0 && (info.si_status == SIGTTIN || info.si_status == SIGTTOU);
}

void Child::await_exit(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!has_exited() && std::chrono::steady_clock::now() < deadline) {
    exchange(2ms);
    constexpr std::size_t enough = 1U << 20U;
    if (output_text_.size() > enough) output_.close();
    if (errors_text_.size() > enough) errors_text_.erase(0, enough / 2);
  }
}

std::optional<std::string> Child::stop(std::chrono::milliseconds grace) {
  if (!status_) {
    close_input();
    await_exit(grace);
    kill(-id_, SIGTERM);  // a launcher needs this to end its remote work
    kill(-id_, SIGCONT);  // a stopped process cannot act on it
    await_exit(1s);
    kill(-id_, SIGKILL);
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    status_ = status;
    exchange(0ms);
  }
  if (WIFSIGNALED(*status_))
    return fmt::format("was killed by signal {} ({})", WTERMSIG(*status_),
                       strsignal(WTERMSIG(*status_)));
  if (WEXITSTATUS(*status_) != 0)
    return fmt::format("exited with status {}", WEXITSTATUS(*status_));
  return std::nullopt;
}

std::string gnuplot(const std::string& script) {
  Child child{{"gnuplot", "--default-settings"}};
  child.send(script);
  while (child.output_is_open()) {
    child.exchange(100ms);
    if (!child.has_unsent_input()) child.close_input();
  }
  if (const std::optional<std::string> ending = child.stop(5s)) {
    throw std::runtime_error{fmt::format("gnuplot {}: {}", *ending, child.errors())};
  }
  return child.output();
}

void write_file(const std::string& path, const std::string& bytes) {
  std::ofstream file{path, std::ios::binary};
  file << bytes;
  file.close();
  if (!file) throw std::system_error{errno, std::generic_category(), "cannot write " + path};
}

}  // namespace tools
