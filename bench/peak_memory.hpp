#pragma once

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <stdexcept>
#include <string>

#include "contender.hpp"

namespace bench {

inline double status_mebibytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

/// How far training raises the resident size, in MiB. It runs in a child process, so that no
/// contender inherits another's heap. The parent must not have used OpenMP.
inline double peak_mebibytes(const Contender& contender, const Workload& workload) {
  malloc_trim(0);
  std::array<int, 2> channel{};
  if (pipe(channel.data()) != 0) throw std::runtime_error("cannot make a pipe");
  double peak = 0;
  const pid_t child = fork();
  if (child == 0) {
    const double before = status_mebibytes("VmRSS:");  // a child's high-water mark starts here
    contender.train(workload, workload.rounds);
    peak = status_mebibytes("VmHWM:") - before;
    _exit(write(channel[1], &peak, sizeof peak) == sizeof peak ? 0 : 1);
  }
  close(channel[1]);
  const bool heard = read(channel[0], &peak, sizeof peak) == sizeof peak;
  close(channel[0]);
  waitpid(child, nullptr, 0);
  if (!heard) throw std::runtime_error(contender.name + " failed in a child process");
  return peak;
}

}  // namespace bench
