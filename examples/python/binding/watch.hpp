#pragma once

#include <chrono>
#include <exception>
#include <utility>

#include "binding.hpp"

namespace binding {

/// Python's say in work that runs without the interpreter's lock: Ctrl-C, and the caller's own
/// function. An exception cancels the work, which then ends in order and writes its checkpoint.
class Watch {
 public:
  /// `keep_going` is None or takes the share done. It must outlive the watch.
  explicit Watch(nb::handle keep_going) : keep_going_(keep_going) {}

  /// Runs `work` without the lock, and then raises what cancelled it.
  template <class Work>
  auto run(const Work& work) {
    try {
      const nb::gil_scoped_release unlocked;
      auto result = work();
      if (!raised_) return result;
    } catch (const spinney::Error&) {
      if (!raised_) throw;
    }
    std::rethrow_exception(raised_);
  }

  /// For the work to call, on the thread that started it.
  bool keep_going(double share_done) {
    if (raised_) return false;
    if (keep_going_.is_none() && Clock::now() < next_look_) return true;
    const nb::gil_scoped_acquire locked;
    next_look_ = Clock::now() + pause;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (keep_going_.is_none()) return true;
      const nb::object answer = keep_going_(share_done);
      return answer.is_none() || static_cast<bool>(nb::bool_(answer));
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
      return false;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Beside a busy Python thread, taking the lock costs 5 ms, which is more than many a round.
  static constexpr std::chrono::milliseconds pause{100};

  nb::handle keep_going_;
  Clock::time_point next_look_ = Clock::now() + pause;
  std::exception_ptr raised_;
};

}  // namespace binding
