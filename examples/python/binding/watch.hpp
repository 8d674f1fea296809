#pragma once

#include <chrono>
#include <exception>
#include <spinney/fit/monitor.hpp>
#include <utility>

#include "binding.hpp"

namespace binding {

/// Lets Python interrupt work that runs without the interpreter's lock, by Ctrl-C or by a listener.
/// An exception cancels the work, which then ends in order and writes its checkpoint.
class Watch {
 public:
  /// `listener` is a `_watching.Listener`, and must outlive the watch.
  explicit Watch(nb::handle listener)
      : listener_(listener), hears_all_(nb::cast<bool>(listener.attr("hears_all"))) {}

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
    raise();
  }

  /// Once an answer has been false because of an exception, this ends work that takes no answer.
  [[noreturn]] void raise() const { std::rethrow_exception(raised_); }

  /// The work calls one of these on the thread that started it, and goes on if the answer is true.
  bool at_share(double share_done) {
    return ask([&] { return listener_.attr("at_share")(share_done); });
  }

  bool after_round(const spinney::Progress& progress) {
    return ask([&] {
      nb::list latest;
      for (const spinney::Curve& curve : progress.history) latest.append(curve.values.back());
      return listener_.attr("after_round")(progress.rounds_done, progress.rounds_wanted, latest);
    });
  }

  /// For work that has no progress to tell, and that only Ctrl-C stops.
  bool is_not_interrupted() {
    return ask([] { return nb::bool_(true); });
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Beside a busy Python thread, taking the lock costs 5 ms, which is more than many a round.
  static constexpr std::chrono::milliseconds pause{100};

  template <class Question>
  bool ask(const Question& question) {
    if (raised_) return false;
    if (!hears_all_ && Clock::now() < next_look_) return true;
    const nb::gil_scoped_acquire locked;
    next_look_ = Clock::now() + pause;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return nb::cast<bool>(question());
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
      return false;
    }
  }

  nb::handle listener_;
  bool hears_all_;
  Clock::time_point next_look_ = Clock::now() + pause;
  std::exception_ptr raised_;
};

}  // namespace binding
