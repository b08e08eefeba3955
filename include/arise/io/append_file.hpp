#pragma once

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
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

/// A file to which each append is on the disk whole or not at all. Its locks are numbered, belong
/// to this object, and end with it or with the process, however that ends.
class AppendFile {
 public:
  /// Holds one lock while it lives, after waiting for it.
  class Guard {
   public:
    Guard(const AppendFile& file, int lock) : file_{file}, lock_{lock} { file.lock(lock, true); }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { static_cast<void>(file_.control(F_OFD_SETLK, F_UNLCK, lock_)); }

   private:
    const AppendFile& file_;
    int lock_;
  };

  /// `flags` are those of POSIX's `open`. A file that is only read takes shared locks.
  AppendFile(const std::filesystem::path& path, int flags)
      : path_{path},
        file_{::open(path.c_str(), flags | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666)},
        kind_{flags == O_RDONLY ? F_RDLCK : F_WRLCK} {
    if (!file_.is_open())
      throw InvalidInput{"it cannot be opened: " + std::generic_category().message(errno)};
    // In place of a standard stream that was closed, it would receive the program's output.
    if (file_.get() <= STDERR_FILENO)
      file_ = Descriptor{::fcntl(file_.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
    detail::require(std::filesystem::is_regular_file(path), "it is not a regular file");
    if ((flags & O_CREAT) == 0 || size() > 0) return;
    // A new file's name is only safe once its folder has been flushed.
    const Descriptor folder{
        ::open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
    if (folder.is_open()) ::fsync(folder.get());
  }

  /// False if another holds it, and this does not wait.
  bool lock(int number, bool waits) const {  // NOLINT(modernize-use-nodiscard): a wait succeeds
    while (control(waits ? F_OFD_SETLKW : F_OFD_SETLK, kind_, number) < 0) {
      if (errno == EAGAIN || errno == EACCES) return false;
      if (errno != EINTR) throw failure(errno, "cannot lock ");
    }
    return true;
  }

  [[nodiscard]] bool is_locked(int number) const {
    return control(F_OFD_GETLK, F_WRLCK, number) != F_UNLCK;
  }

  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(::lseek(file_.get(), 0, SEEK_END));
  }

  [[nodiscard]] std::string read_from(std::size_t offset) const {
    detail::require(offset <= size(), "another program has cut it short");
    std::string bytes(size() - offset, '\0');
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count = ::pread(file_.get(), &bytes[done], bytes.size() - done,
                                    static_cast<off_t>(offset + done));
      if (count <= 0) throw failure(count < 0 ? errno : EIO, "cannot read ");
      done += count;
    }
    return bytes;
  }

  void append(std::string_view bytes) {
    const std::size_t before = size();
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

  void truncate(std::size_t size) {
    if (::ftruncate(file_.get(), static_cast<off_t>(size)) != 0)
      throw failure(errno, "cannot cut a torn line from ");
  }

 private:
  /// Lock k is on byte k. Returns the kind of lock that `fcntl` reports, or -1.
  [[nodiscard]] int control(int command, int kind, int number) const {
    struct flock range{};
    range.l_type = static_cast<short>(kind);
    range.l_whence = SEEK_SET;
    range.l_start = number;
    range.l_len = 1;
    return ::fcntl(file_.get(), command, &range) == 0 ? range.l_type : -1;
  }

  [[nodiscard]] std::system_error failure(int cause, const char* action) const {
    return {cause, std::generic_category(), action + path_.string()};
  }

  std::filesystem::path path_;
  Descriptor file_;
  int kind_;
};

}  // namespace arise::io
