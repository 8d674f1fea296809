#pragma once

// Writes a file so that a failure or a crash leaves the old one whole.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "spinney/base/text.hpp"

namespace spinney::detail {

/// Where a path leads, once its symbolic links are followed. The file itself need not exist.
/// The functions here return false on failure, and leave the cause in `errno`.
class FileToSave {
 public:
  [[gnu::cold]] explicit FileToSave(const std::filesystem::path& path)
      : given_(path.native()), path_(given_) {
    require(follow_links());
    exists_ = stat(path_.c_str(), &old_) == 0;
    errno = EISDIR;
    require(!exists_ || !S_ISDIR(old_.st_mode));
  }

  [[gnu::cold]] void write(std::string_view bytes) const {
    if (descriptor_ >= 0) {
      (void)std::fflush(stdout);  // what the program has printed comes first
      return require(write_all(descriptor_, bytes));
    }
    if (!is_replaced()) {
      const int file = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
      return require(file >= 0 && close_after(write_all(file, bytes), file));
    }
    const std::string temporary = temporary_name();
    require_or_remove(write_new(temporary, bytes) && rename(temporary.c_str(), path_.c_str()) == 0,
                      temporary);
    // Without this a crash could undo the rename. Not every folder can be opened or synced.
    const int folder = open(folder_.c_str(), O_RDONLY | O_CLOEXEC);
    require(folder < 0 || close_after(fsync(folder) == 0 || errno == EINVAL, folder));
  }

  /// Only trying tells, since permissions say nothing of a full disk. It leaves nothing behind.
  [[gnu::cold]] void try_writing() const {
    if (descriptor_ >= 0) return require(::write(descriptor_, "", 0) == 0);
    if (!is_replaced()) return require(access(path_.c_str(), W_OK) == 0);  // a pipe would wait
    const std::string temporary = temporary_name();
    require_or_remove(write_new(temporary, "?"), temporary);
    unlink(temporary.c_str());
  }

 private:
  bool follow_links() {
    std::array<char, PATH_MAX> found{};
    for (int links = 0; links < 40; ++links) {
      const std::string_view path = path_;
      const std::size_t start = path.rfind('/') + 1;
      if (realpath(concat(path.substr(0, start), ".").c_str(), found.data()) == nullptr)
        return false;
      folder_ = found.data();
      // These links stand for open descriptors, as /dev/stdout does, and must not be followed.
      const std::string_view folder = folder_;
      is_open_ = folder == "/dev/fd" || (folder.starts_with("/proc/") && folder.ends_with("/fd"));
      if (is_open_ && (folder == "/dev/fd" || folder.starts_with(concat("/proc/", getpid(), "/"))))
        descriptor_ = parsed<int>(path.substr(start)).value_or(-1);
      const auto size = is_open_ ? -1 : readlink(path_.c_str(), found.data(), found.size());
      if (size <= 0) return true;
      const std::string_view target(found.data(), static_cast<std::size_t>(size));
      path_ = target.starts_with('/') ? concat(target) : concat(folder, "/", target);
    }
    errno = ELOOP;
    return false;
  }

  /// A pipe, a device or another process's descriptor is written in place.
  [[nodiscard]] bool is_replaced() const {
    return !is_open_ && (!exists_ || S_ISREG(old_.st_mode));
  }

  /// It comes from the process, the thread's stack and the time, so that no two writers share one.
  [[nodiscard]] std::string temporary_name() const {
    std::timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    return concat(folder_, "/.spinney-", getpid(), "-",
                  reinterpret_cast<std::uintptr_t>(&now) % 1000003, "-", now.tv_nsec);
  }

  /// The file has the old one's owner, group and mode before it has any bytes. A process that may
  /// not give a file away may still be able to set its group.
  [[nodiscard]] bool write_new(const std::string& name, std::string_view bytes) const {
    const int file = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          exists_ ? old_.st_mode & S_IRWXU : 0666);
    if (file < 0) return false;
    if (exists_) {
      [[maybe_unused]] const bool has_group =
          fchown(file, old_.st_uid, old_.st_gid) == 0 ||
          fchown(file, static_cast<uid_t>(-1), old_.st_gid) == 0;
      fchmod(file, old_.st_mode & 07777);  // some file systems have no modes
    }
    return close_after(write_all(file, bytes) && fsync(file) == 0, file);
  }

  static bool write_all(int file, std::string_view bytes) {
    while (!bytes.empty()) {
      const auto count = ::write(file, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
  }

  static bool close_after(bool succeeded, int file) {
    const int cause = errno;
    const bool closed = close(file) == 0;
    if (!succeeded) errno = cause;
    return succeeded && closed;
  }

  void require_or_remove(bool succeeded, const std::string& temporary) const {
    const int cause = errno;
    if (!succeeded) unlink(temporary.c_str());
    errno = cause;
    require(succeeded);
  }

  [[gnu::noinline]] void require(bool succeeded) const {
    if (succeeded) return;
    fail(ErrorCode::io, "cannot write ", given_, ": ", std::generic_category().message(errno));
  }

  std::string given_;
  std::string path_;
  std::string folder_;
  /// Whether the path names an open descriptor, and its number if it is this process's.
  bool is_open_ = false;
  int descriptor_ = -1;
  bool exists_ = false;
  struct stat old_ = {};
};

/// Throws unless `replace_file` could make its file now.
inline void check_writable(const std::filesystem::path& path) { FileToSave(path).try_writing(); }

/// Writes beside the file and then renames.
inline void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  FileToSave(path).write(bytes);
}

}  // namespace spinney::detail
