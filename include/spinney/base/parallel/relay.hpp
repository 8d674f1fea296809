#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>

#include "spinney/base/parallel/workers.hpp"

namespace spinney::detail {

/// Runs tasks that come from the results of earlier ones. A worker that finishes a task takes its
/// next at once, where a parallel loop would have it wait for the slowest. Workers do wait for
/// tasks to appear, which the jobs of a caller's executor may not.
class alignas(64) Relay {
 public:
  enum class Taken : std::uint8_t { nothing, last_task, one_of_several };

  /// `take(worker)` hands in that worker's last task, if it had one, and chooses its next. No two
  /// calls of it overlap. It ends when a worker takes nothing and no other is at work.
  static void run(Workers& workers, std::size_t count, Callback<Taken(std::size_t)> take,
                  Callback<void(std::size_t)> work) {
    Relay relay;
    workers.run(count, [&relay, take, work](std::size_t worker, std::size_t) {
      try {
        for (bool has_task = false;;) {
          has_task = relay.take_turn(has_task, take, worker);
          if (has_task) work(worker);
          if (!has_task && !relay.wait_for_spare_task()) return;
        }
      } catch (...) {
        const std::lock_guard lock(relay.lock_);
        relay.news_ = News::over;
        throw;
      }
    });
  }

 private:
  enum class News : std::uint8_t { none, spare_task, over };

  /// It yields now and then, in case the core is shared.
  static void spin(std::size_t count) {
    count % 256 == 255 ? std::this_thread::yield() : pause_core();
  }

  /// A turn is far shorter than a system call.
  struct SpinLock {
    std::atomic_flag is_held;

    void lock() {
      for (std::size_t i = 0; is_held.test_and_set(std::memory_order_acquire);) {
        while (is_held.test(std::memory_order_relaxed)) spin(i++);
      }
    }
    void unlock() { is_held.clear(std::memory_order_release); }
  };

  bool take_turn(bool had_task, Callback<Taken(std::size_t)> take, std::size_t worker) {
    const std::lock_guard lock(lock_);
    if (news_ == News::over) return false;
    const Taken taken = take(worker);
    at_work_ += (taken != Taken::nothing ? 1 : 0) - (had_task ? 1 : 0);
    const News news = taken == Taken::one_of_several ? News::spare_task : News::none;
    news_.store(at_work_ == 0 ? News::over : news, std::memory_order_relaxed);
    return taken != Taken::nothing;
  }

  /// Only one of the waiting workers comes for it, and tells the others if there is another.
  bool wait_for_spare_task() {
    for (std::size_t i = 0;; spin(i++)) {
      News news = news_.load(std::memory_order_relaxed);
      if (news == News::over) return false;
      if (news == News::spare_task && news_.compare_exchange_weak(news, News::none)) return true;
    }
  }

  SpinLock lock_;
  std::atomic<News> news_ = News::none;
  int at_work_ = 0;
};

}  // namespace spinney::detail
