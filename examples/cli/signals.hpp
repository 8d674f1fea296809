#pragma once

namespace cli {

/// While it lives, SIGINT, SIGTERM and SIGHUP are noted, and do not end the program. That holds for
/// repeats too, since `timeout` and `mpirun` send each more than once.
class SignalWatch {
 public:
  SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();
};

/// The last that was noted, or 0.
int noted_signal();

/// After this, a write to a closed pipe fails, and does not end the program.
void survive_closed_pipes();

/// Flushes standard output, and refuses if that fails. If its reader has left, as `head` does, the
/// program ends quietly by SIGPIPE.
void flush_output();

}  // namespace cli
