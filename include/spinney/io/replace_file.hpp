#pragma once

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "spinney/base/error.hpp"
#include "spinney/base/math/digest.hpp"

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace spinney::detail {

inline std::error_code last_system_error() { return {errno, std::generic_category()}; }

inline std::error_code write_file(const std::filesystem::path& path, std::string_view bytes,
                                  bool is_temporary) {
  std::FILE* file = std::fopen(path.string().c_str(), is_temporary ? "wbx" : "wb");
  if (file == nullptr) return last_system_error();
  bool written =
      std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0;
#if __has_include(<unistd.h>)
  if (is_temporary) written = written && fsync(fileno(file)) == 0;
#endif
  const std::error_code error = written ? std::error_code{} : last_system_error();
  return std::fclose(file) != 0 && written ? last_system_error() : error;
}

/// From the time, the thread's stack and the process, so that no two writers share one.
inline std::string temporary_name() {
  Digest digest;
  digest.add(std::chrono::system_clock::now().time_since_epoch().count(),
             reinterpret_cast<std::uintptr_t>(&digest));
#if __has_include(<unistd.h>)
  digest.add(getpid());
#endif
  return concat(".spinney-", digest.value);
}

/// Throws unless `replace_file` could make its file now. It leaves nothing behind.
[[gnu::cold]] inline void check_writable(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::error_code error;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::is_other(old)) return;  // opening a pipe would wait for its reader
  if (fs::is_directory(old)) error = std::make_error_code(std::errc::is_a_directory);
  const fs::path target = fs::is_regular_file(old) ? fs::canonical(path, error) : path;
  const fs::path temporary = target.parent_path() / temporary_name();
  if (!error) error = write_file(temporary, "", true);
  fs::remove(temporary, ignored);
  if (error) fail(ErrorCode::io, "cannot write ", path.string(), ": ", error.message());
}

/// Writes beside `path` and then renames, so that a failure or a crash leaves the old file whole.
/// Follows a symbolic link and keeps the old file's permissions.
[[gnu::cold]] inline void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::error_code error;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    error = write_file(path, bytes, false);  // a pipe or a device must not be replaced
  } else {
    const fs::path target = fs::exists(old) ? fs::canonical(path, error) : path;
    const fs::path temporary = target.parent_path() / temporary_name();
    if (!error) error = write_file(temporary, bytes, true);
    if (!error && fs::exists(old)) fs::permissions(temporary, old.permissions(), ignored);
    if (!error) fs::rename(temporary, target, error);
    if (error) fs::remove(temporary, ignored);
  }
  if (error) fail(ErrorCode::io, "cannot write ", path.string(), ": ", error.message());
}

}  // namespace spinney::detail
