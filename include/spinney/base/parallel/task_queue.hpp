#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/base/range.hpp"

namespace spinney::detail {

/// Deals tasks [0, n) to owners in equal runs. An owner that finishes early helps its neighbours.
/// Every task runs exactly once, provided that every owner calls `drain`.
class TaskQueue {
 public:
  void deal(std::size_t tasks, std::size_t owners) {
    if (runs_.size() < owners) runs_ = std::vector<Run>(owners);
    owners_ = owners;
    for (std::size_t owner = 0; owner < owners; ++owner) {
      const Range share = nth_share(owner, owners, tasks);
      runs_[owner].next.store(share.begin, std::memory_order_relaxed);
      runs_[owner].end = share.end;
    }
  }

  /// Owner i gets the tasks from ends[i - 1] up to ends[i].
  void deal(std::span<const std::size_t> ends) {
    deal(0, ends.size());
    for (std::size_t owner = 0; owner < ends.size(); ++owner) {
      runs_[owner].next.store(owner == 0 ? 0 : ends[owner - 1], std::memory_order_relaxed);
      runs_[owner].end = ends[owner];
    }
  }

  template <class Body>
  void drain(std::size_t owner, const Body& body) {
    // Looking at every other run would cost owners^2 cache misses.
    constexpr std::size_t runs_visited = 8;
    for (std::size_t step = 0; step < std::min(owners_, runs_visited); ++step) {
      Run& run = runs_[(owner + step) % owners_];
      while (run.next.load(std::memory_order_relaxed) < run.end) {
        const std::size_t task = run.next.fetch_add(1, std::memory_order_relaxed);
        if (task < run.end) body(task);
      }
    }
  }

 private:
  struct alignas(64) Run {
    std::atomic<std::size_t> next = 0;
    std::size_t end = 0;
  };

  std::vector<Run> runs_;
  std::size_t owners_ = 0;
};

}  // namespace spinney::detail
