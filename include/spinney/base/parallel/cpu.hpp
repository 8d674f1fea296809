#pragma once

// How many cores this process may use.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#include "spinney/base/error.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace spinney {

namespace detail {

inline constexpr int no_quota = std::numeric_limits<int>::max();

/// The cores' worth of time that one cgroup folder allows, rounded up.
[[gnu::cold]] inline int folder_quota(const std::string& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream version2(concat(folder, "/cpu.max")); version2) {
    version2 >> quota >> period;  // "max" reads as no number
  } else {
    std::ifstream(concat(folder, "/cpu.cfs_quota_us")) >> quota;
    std::ifstream(concat(folder, "/cpu.cfs_period_us")) >> period;
  }
  return quota > 0 && period > 0 ? static_cast<int>((quota + period - 1) / period) : no_quota;
}

/// A mount of version 1 need not name the controllers in the order in which a process lists them.
inline std::string controller_folder(const std::string& mount, const std::string& controllers) {
  for (const char* name : {controllers.c_str(), "cpu", "cpu,cpuacct", "cpuacct,cpu"}) {
    std::string folder = concat(mount, "/", name);
    if (std::error_code ignored; std::filesystem::is_directory(folder, ignored)) return folder;
  }
  return mount;
}

/// The tightest quota on the process's cgroup and its ancestors.
/// Lines of `membership` read "id:controllers:/path"; version 2 lists no controllers.
[[gnu::cold]] inline int cgroup_quota(const std::string& membership = "/proc/self/cgroup",
                                      const std::string& mount = "/sys/fs/cgroup") {
  int quota = no_quota;
  std::ifstream lines(membership);
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, group)) {
    if (!controllers.empty() && concat(",", controllers, ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    const std::string root = controller_folder(mount, controllers);
    if (!group.ends_with('/')) group += '/';
    for (std::size_t end = 0; end < group.size(); ++end) {
      if (group[end] != '/') continue;
      quota = std::min(quota, folder_quota(root + group.substr(0, end)));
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
