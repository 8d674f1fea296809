#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "spinney/base/callback.hpp"

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace spinney::detail {

/// For a loop that waits on another thread.
inline void pause_core() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

/// A fork-join pool with the contract of `Executor`. Job 0 runs on the caller, and job i is
/// offered to helper i, so that repeated loops find their data in the same cache. The caller takes
/// back any job not yet started, so a sleeping or descheduled helper delays nothing.
class ThreadPool {
 public:
  using Job = Callback<void(int)>;

  void run(int count, const Job& job) {
    const auto others = static_cast<std::size_t>(count - 1);
    start_helpers(others);
    const std::size_t offered = std::min(others, helpers_.size());
    for (std::size_t i = 0; i < offered; ++i) helpers_[i]->offer(job);
    // The offers need no fence, so their cache lines travel together. A helper that falls asleep
    // unseen misses only this job, which the caller takes back.
    for (std::size_t i = 0; i < offered; ++i) helpers_[i]->wake_sleeper();
    job(0);
    for (std::size_t i = 0; i < others; ++i) {
      if (i >= offered || helpers_[i]->take_back()) job(static_cast<int>(i + 1));
    }
    for (std::size_t i = 0; i < offered; ++i) helpers_[i]->wait_until_idle();
  }

 private:
  class alignas(64) Helper {
   public:
    explicit Helper(int index) : thread_([this, index] { serve(index); }) {
      keep_off_this_core(index);
    }
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;
    ~Helper() {
      announce(State::stopping);
      thread_.join();
    }

    void offer(const Job& job) {
      job_ = job;
      state_.store(State::offered, std::memory_order_release);
    }

    void wake_sleeper() {
      if (!helper_asleep_ && !caller_asleep_) return;
      const std::lock_guard lock(mutex_);
      changed_.notify_all();
    }
    bool take_back() { return leave_offered(State::idle); }
    void wait_until_idle() {
      wait(caller_asleep_, [this] { return state_ == State::idle; });
    }

   private:
    enum class State { idle, offered, running, stopping };

    /// Linux often starts or wakes a thread on its maker's core, above all in a virtual machine
    /// whose other cores are asleep, and takes milliseconds to move it. That is all the time that a
    /// small table needs. Where the cores are too few for the threads, it is left to choose.
    void keep_off_this_core([[maybe_unused]] int index) {
#ifdef __linux__
      cpu_set_t cores;
      const int own = sched_getcpu();
      if (own < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) <= index)
        return;
      CPU_CLR(static_cast<std::size_t>(own), &cores);
      pthread_setaffinity_np(thread_.native_handle(), sizeof cores, &cores);
#endif
    }

    bool leave_offered(State next) {
      State expected = State::offered;
      return state_ == expected && state_.compare_exchange_strong(expected, next);
    }

    void serve(int index) {
      while (state_ != State::stopping) {
        wait(helper_asleep_, [this] { return state_ != State::idle; });
        if (!leave_offered(State::running)) continue;
        job_(index);
        announce(State::idle);
      }
    }

    void announce(State state) {
      state_ = state;
      wake_sleeper();
    }

    /// Spins across the short gaps between a tree's loops, yielding in case the core is shared,
    /// and then sleeps.
    template <class Ready>
    void wait(std::atomic<bool>& asleep, const Ready& ready) {
      using Clock = std::chrono::steady_clock;
      const auto deadline = Clock::now() + std::chrono::milliseconds(1);
      do {
        for (int spin = 0; spin < 256; ++spin) {
          if (ready()) return;
          pause_core();
        }
        std::this_thread::yield();
      } while (Clock::now() < deadline);
      std::unique_lock lock(mutex_);
      asleep = true;
      changed_.wait(lock, ready);
      asleep = false;
    }

    std::atomic<State> state_ = State::idle;
    std::atomic<bool> helper_asleep_ = false;
    std::atomic<bool> caller_asleep_ = false;
    Job job_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::thread thread_;  // last, since it starts at once
  };

  /// Threads start when first needed. Results do not depend on their number, so if the system
  /// refuses one, the caller does its share.
  void start_helpers(std::size_t count) {
    try {
      while (!refused_ && helpers_.size() < count) {
        helpers_.push_back(std::make_unique<Helper>(static_cast<int>(helpers_.size()) + 1));
      }
    } catch (const std::system_error&) {
      refused_ = true;
    }
  }

  std::vector<std::unique_ptr<Helper>> helpers_;
  bool refused_ = false;
};

}  // namespace spinney::detail
