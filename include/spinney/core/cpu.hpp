#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <string_view>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace spinney {

/// The instruction set of the kernels. It changes speed and never a result.
enum class Isa { best, portable, avx2, avx512 };

constexpr std::string_view name(Isa isa) {
  switch (isa) {
    case Isa::portable:
      return "portable";
    case Isa::avx2:
      return "avx2";
    case Isa::avx512:
      return "avx512";
    default:
      return "best";
  }
}

inline bool is_supported(Isa isa) {
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  if (isa == Isa::avx2) return avx2;
  if (isa == Isa::avx512) {
    return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  }
#endif
  return isa == Isa::best || isa == Isa::portable;
}

inline Isa best_isa() {
  if (is_supported(Isa::avx512)) return Isa::avx512;
  return is_supported(Isa::avx2) ? Isa::avx2 : Isa::portable;
}

namespace detail {

inline constexpr int no_quota = std::numeric_limits<int>::max();

/// The cores' worth of time that one cgroup folder allows, rounded up.
inline int folder_quota(const std::filesystem::path& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream version2(folder / "cpu.max"); version2) {
    version2 >> quota >> period;  // "max" reads as no number
  } else {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<int>((quota + period - 1) / period) : no_quota;
}

/// The tightest quota on the process's cgroup and its ancestors.
/// Lines of `membership` read "id:controllers:/path"; version 2 lists no controllers.
inline int cgroup_quota(const std::filesystem::path& membership = "/proc/self/cgroup",
                        const std::filesystem::path& mount = "/sys/fs/cgroup") {
  int quota = no_quota;
  std::ifstream lines(membership);
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, group)) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    std::filesystem::path folder = mount / controllers;
    quota = std::min(quota, folder_quota(folder));
    for (const auto& step : std::filesystem::path(group).relative_path()) {
      quota = std::min(quota, folder_quota(folder /= step));
    }
  }
  return quota;
}

}  // namespace detail

/// The cores that this process may use, given its affinity mask and its cgroup quota.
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
