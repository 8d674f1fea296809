#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <utility>

#include "spinney/base/callback.hpp"
#include "spinney/base/error.hpp"
#include "spinney/base/parallel/cpu.hpp"
#include "spinney/base/parallel/execution.hpp"
#include "spinney/base/parallel/task_queue.hpp"
#include "spinney/base/parallel/thread_pool.hpp"

namespace spinney::detail {

/// Parallel loops, on a private pool or on the caller's executor.
class Workers {
 public:
  using Task = Callback<void(std::size_t, std::size_t)>;

  static constexpr int max_threads = 4096;

  explicit Workers(const Execution& execution)
      : isa_(execution.isa == Isa::best ? best_isa() : execution.isa),
        executor_(execution.executor) {
    check_option(execution.threads >= 0 && execution.threads <= max_threads, "threads",
                 "from 0 to 4096", execution.threads);
    check_option(is_supported(isa_), "isa", "one that this CPU has", name(isa_));
    active_ = count_ = to_size(execution.threads > 0 ? execution.threads : available_threads());
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  /// Loops use only so many of the workers.
  [[nodiscard]] std::size_t active() const { return active_; }
  void set_active(std::size_t active) { active_ = active; }
  [[nodiscard]] bool are_on_executor() const { return static_cast<bool>(executor_); }
  [[nodiscard]] Isa isa() const { return isa_; }

  /// How many workers are worth waking for `work`, if each should get at least `grain`.
  [[nodiscard]] std::size_t count_for(std::size_t work, std::size_t grain) const {
    return std::clamp<std::size_t>(work / grain, 1, active_);
  }

  /// Calls `body(task, worker)` for each task in [0, tasks), on at most `limit` workers. No two
  /// calls overlap on one `worker`. If tasks throw, the lowest one's exception is thrown here.
  void run(std::size_t tasks, Task body, std::size_t limit = max_threads) {
    const std::size_t workers = std::min({tasks, active_, limit});
    if (workers <= 1) {
      for (std::size_t task = 0; task < tasks; ++task) body(task, std::size_t{0});
    } else {
      if (tasks > workers) queue_.deal(tasks, workers);
      run_parallel(tasks, workers, body, tasks > workers);
    }
  }

  /// The same for tasks that the caller has dealt: worker i starts on those from ends[i - 1] up to
  /// ends[i].
  void run_dealt(std::span<const std::size_t> ends, Task body) {
    if (ends.size() == 1 || ends.back() <= 1) return run(ends.back(), body, 1);
    queue_.deal(ends);
    run_parallel(ends.back(), ends.size(), body, true);
  }

  /// Calls `body(range, worker)` for each block of [0, total).
  void run_blocks(std::size_t total, std::size_t block_size,
                  Callback<void(Range, std::size_t)> body) {
    run(ceil_div(total, block_size), [&](std::size_t block, std::size_t worker) {
      body(nth_block(block, block_size, total), worker);
    });
  }

 private:
  /// Unless the tasks are queued, each worker has the one of its own number.
  void run_parallel(std::size_t tasks, std::size_t workers, Task body, bool are_queued) {
    std::atomic<std::size_t> first_failed = tasks;
    std::exception_ptr failure;
    std::mutex failure_mutex;
    const auto job = [&, body, are_queued](int worker) {
      const auto attempt = [&](std::size_t task) {
        try {
          if (task < first_failed.load(std::memory_order_relaxed)) body(task, to_size(worker));
        } catch (...) {
          const std::lock_guard lock(failure_mutex);
          if (task > first_failed) return;
          first_failed = task;
          failure = std::current_exception();
        }
      };
      are_queued ? queue_.drain(to_size(worker), attempt) : attempt(to_size(worker));
    };
    if (executor_) {
      executor_(static_cast<int>(workers), std::cref(job));
    } else {
      pool_.run(static_cast<int>(workers), job);
    }
    if (failure) std::rethrow_exception(failure);
  }

  Isa isa_;
  Executor executor_;
  std::size_t count_ = 1;
  std::size_t active_ = 1;
  TaskQueue queue_;
  ThreadPool pool_;
};

}  // namespace spinney::detail
