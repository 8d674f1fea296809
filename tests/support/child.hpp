#pragma once

#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <spinney/base/error.hpp>

namespace test {

/// Whether `check` returns true in a forked child, within a minute.
template <class Check>
bool holds_in_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(check() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// Whether `work` throws an error of output once no file may grow past `room` bytes. The limit
/// stays, so this is for a child.
template <class Work>
bool fails_on_full_disk(rlim_t room, const Work& work) try {
  std::signal(SIGXFSZ, SIG_IGN);
  const rlimit limit{room, room};
  setrlimit(RLIMIT_FSIZE, &limit);
  work();
  return false;
} catch (const spinney::Error& error) {
  return error.code() == spinney::ErrorCode::io;
}

inline bool pin_to_one_core() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  return sched_setaffinity(0, sizeof cores, &cores) == 0;
}

}  // namespace test
