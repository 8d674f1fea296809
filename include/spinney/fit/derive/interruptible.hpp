#pragma once

#include <algorithm>
#include <cstddef>

#include "spinney/base/callback.hpp"
#include "spinney/base/parallel/workers.hpp"

namespace spinney::detail {

/// Thrown when the caller cancels the deriving of columns. It never leaves the library.
struct Cancelled {};

/// Parallel loops that ask now and then, on the calling thread, whether to go on. They count
/// operations and not seconds, so a small table is never asked about.
class InterruptibleLoops {
 public:
  /// Both must outlive it.
  InterruptibleLoops(Workers& workers, Callback<bool()> keep_going)
      : workers_(workers), keep_going_(keep_going) {}

  [[nodiscard]] const Workers& workers() const { return workers_; }

  /// Calls `body(task)` for each of `tasks`, which take about `operations` each.
  void run(std::size_t tasks, std::size_t operations, Callback<void(std::size_t)> body) {
    const std::size_t batch = std::max(workers_.count(), between_questions / (operations + 1));
    for (std::size_t first = 0; first < tasks; first += batch) {
      const std::size_t count = std::min(batch, tasks - first);
      workers_.run(
          count, [&](std::size_t task, std::size_t) { body(first + task); },
          workers_.count_for(count * operations, 20'000));
      unasked_ += count * operations;
      if (unasked_ < between_questions / 2) continue;
      unasked_ = 0;
      if (!keep_going_()) throw Cancelled{};
    }
  }

 private:
  static constexpr std::size_t between_questions = std::size_t{1} << 28;

  Workers& workers_;
  Callback<bool()> keep_going_;
  std::size_t unasked_ = 0;
};

}  // namespace spinney::detail
