#pragma once

#include <algorithm>
#include <cstddef>

namespace spinney::detail {

/// Finds how many threads finish a short, repeated job soonest. That depends on the delay between
/// the cores, which differs tenfold among machines, so it is timed. Now and then a job runs on half
/// or twice the threads, and that number stays if it beats the jobs on both sides of it.
class ThreadTuner {
 public:
  explicit ThreadTuner(std::size_t most) : most_(most), threads_(most) {}

  /// The next job should use so many.
  [[nodiscard]] std::size_t threads() const { return wait_ == 0 ? other() : threads_; }

  void record(double seconds) {
    if (wait_ > 0) {
      // In a long job the threads' meetings cost little, and a trial would cost much.
      if (wait_ > 1 || seconds < longest_job || threads_ < most_) --wait_;
      before_ = seconds;
    } else if (wait_-- == 0) {
      trial_ = seconds;
    } else {
      decide(trial_ < 0.97 * std::min(before_, seconds));
      before_ = seconds;
    }
  }

 private:
  static constexpr double longest_job = 2e-3;

  [[nodiscard]] std::size_t other() const {
    const bool goes_down = threads_ == most_ || (threads_ > 1 && tries_fewer_);
    return goes_down ? (threads_ + 1) / 2 : std::min(most_, 2 * threads_);
  }

  /// After a gain it goes on the same way, and after a loss it turns round and waits longer.
  void decide(bool trial_won) {
    tries_fewer_ = (other() < threads_) == trial_won;
    const std::size_t next = trial_won ? other() : threads_;
    const bool can_go_on = next > 1 && next < most_;
    pause_ = trial_won && can_go_on ? 1 : std::min(4 * pause_ + 2, 100);
    threads_ = next;
    wait_ = pause_;
  }

  std::size_t most_;
  std::size_t threads_;
  bool tries_fewer_ = true;
  /// The jobs until the next trial: 0 during it, and -1 during the job after it.
  int wait_ = 2;
  int pause_ = 1;
  double before_ = 0;
  double trial_ = 0;
};

}  // namespace spinney::detail
