#pragma once

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <arise/core/error.hpp>

namespace arise::io {

/// Owns a POSIX file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

  void close() {
    if (is_open()) ::close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

/// A file with one writer at a time, to which each append is on the disk whole or not at all. The
/// system drops the lock when the process ends, however it ends.
class AppendFile {
 public:
  /// Creates the file if need be, and waits up to `patience` for another writer to finish.
  AppendFile(const std::filesystem::path& path, std::chrono::milliseconds patience)
      : path_{path}, file_{::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)} {
    if (!file_.is_open())
      throw InvalidInput{"it cannot be opened: " + std::generic_category().message(errno)};
    detail::require(std::filesystem::is_regular_file(path), "it is not a regular file");
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) throw failure(errno, "cannot lock ");
      detail::require(std::chrono::steady_clock::now() < deadline, "it is locked by another run");
      std::this_thread::sleep_for(std::chrono::milliseconds{20});
    }
    // A new file's name is only safe once its folder has been flushed.
    const Descriptor folder{
        ::open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
    if (folder.is_open()) ::fsync(folder.get());
  }

  void append(std::string_view bytes) {
    const off_t before = ::lseek(file_.get(), 0, SEEK_END);
    while (!bytes.empty()) {
      const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) break;
      bytes.remove_prefix(written < 0 ? 0 : written);
    }
    if (bytes.empty() && ::fsync(file_.get()) == 0) return;
    const int cause = errno;
    truncate(before);
    throw failure(cause, "cannot write to ");
  }

  void truncate(off_t size) {
    if (::ftruncate(file_.get(), size) != 0) throw failure(errno, "cannot cut a torn line from ");
  }

 private:
  [[nodiscard]] std::system_error failure(int cause, const char* action) const {
    return {cause, std::generic_category(), action + path_.string()};
  }

  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace arise::io
