#pragma once

// How many cores this process may use.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>
#include <thread>

#include "spinney/base/text.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace spinney {

namespace detail {

inline constexpr int no_quota = std::numeric_limits<int>::max();

/// The start of a small file, or nothing. A stream would read its numbers in the user's locale.
[[gnu::cold, gnu::noinline]] inline std::string small_file(const std::string& path) {
  std::array<char, 8192> bytes;
  std::FILE* const file = std::fopen(path.c_str(), "r");
  if (file == nullptr) return {};
  const std::size_t size = std::fread(bytes.data(), 1, bytes.size(), file);
  (void)std::fclose(file);
  return {bytes.data(), size};
}

/// The cores' worth of time that one cgroup folder allows, rounded up.
[[gnu::cold]] inline int folder_quota(const std::string& folder) {
  std::string text = small_file(concat(folder, "/cpu.max"));
  if (text.empty()) {  // version 1
    text = concat(small_file(concat(folder, "/cpu.cfs_quota_us")), " ",
                  small_file(concat(folder, "/cpu.cfs_period_us")));
  }
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);  // "max" reads as 0
  const long long period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return no_quota;
  return static_cast<int>(std::min<long long>((quota - 1) / period + 1, no_quota));
}

/// A mount of version 1 need not name the controllers in the order in which a process lists them.
[[gnu::cold]] inline std::string controller_folder(const std::string& mount,
                                                   std::string_view controllers) {
  for (const std::string_view name :
       std::initializer_list<std::string_view>{controllers, "cpu", "cpu,cpuacct", "cpuacct,cpu"}) {
    std::string folder = concat(mount, "/", name);
    if (access(folder.c_str(), F_OK) == 0) return folder;
  }
  return mount;
}

/// The tightest quota on the process's cgroup and its ancestors.
/// Lines of `membership` read "id:controllers:/path"; version 2 lists no controllers.
[[gnu::cold]] inline int cgroup_quota(const std::string& membership = "/proc/self/cgroup",
                                      const std::string& mount = "/sys/fs/cgroup") {
  int quota = no_quota;
  const std::string text = small_file(membership);
  for (std::string_view lines = text; !lines.empty();) {
    std::string_view group = take_line(lines);
    take_until(group, ':');
    const std::string_view controllers = take_until(group, ':');
    if (!controllers.empty() && concat(",", controllers, ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    const std::string root = controller_folder(mount, controllers);
    for (std::size_t end = 0; end <= group.size(); ++end) {
      if (end < group.size() && group[end] != '/') continue;
      quota = std::min(quota, folder_quota(concat(root, group.substr(0, end))));
    }
  }
  return quota;
}

}  // namespace detail

/// The cores that the affinity mask and the cgroup quota allow: what `threads = 0` stands for.
inline int available_threads() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  cores = std::min(cores, detail::cgroup_quota());
#endif
  return std::max(cores, 1);
}

}  // namespace spinney
