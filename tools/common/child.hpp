#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include <arise/io/append_file.hpp>

namespace tools {

/// Another program, started without a shell, with pipes for its three streams. It has a process
/// group of its own, so that Ctrl-C reaches us alone and stopping it stops its children too.
class Child {
 public:
  /// Throws `arise::InvalidInput` if the program cannot be started.
  explicit Child(const std::vector<std::string>& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(std::chrono::milliseconds{0}); }

  /// Queues bytes for its standard input.
  void send(const std::string& bytes) { unsent_ += bytes; }
  void close_input() { input_.close(); }

  /// Moves bytes both ways, waiting up to `patience` for any. False if there were none.
  bool exchange(std::chrono::milliseconds patience);

  /// What has arrived. The caller removes what it has used.
  std::string& output() { return output_text_; }
  std::string& errors() { return errors_text_; }

  [[nodiscard]] bool output_is_open() const { return output_.is_open(); }
  [[nodiscard]] bool has_unsent_input() const { return !unsent_.empty(); }
  /// Whether it has yet to read something that was sent.
  [[nodiscard]] bool has_unread_input() const;
  [[nodiscard]] bool has_exited() const;
  /// Whether the system has stopped it for using the terminal, which its group does not own.
  [[nodiscard]] bool waits_for_terminal() const;

  /// Gives it `grace` to exit by itself, then terminates its group. Returns how it ended, in words;
  /// nothing if it exited with status 0.
  std::optional<std::string> stop(std::chrono::milliseconds grace);

 private:
  void await_exit(std::chrono::milliseconds patience);

  pid_t id_ = 0;
  std::optional<int> status_;
  arise::io::Descriptor input_;
  arise::io::Descriptor output_;
  arise::io::Descriptor errors_;
  std::string unsent_;
  std::string output_text_;
  std::string errors_text_;
};

/// What gnuplot prints for `script`, whatever the user's own gnuplot settings are.
std::string gnuplot(const std::string& script);

/// Replaces the content of a file, or throws.
void write_file(const std::string& path, const std::string& bytes);

}  // namespace tools
