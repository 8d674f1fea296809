#pragma once

#include <cstdint>

namespace test {

/// Watches operator new, on all threads, from its construction on.
class HeapWatch {
 public:
  /// Allocation number `failing`, counted from 0, throws std::bad_alloc.
  explicit HeapWatch(std::int64_t failing = -1);
  HeapWatch(const HeapWatch&) = delete;
  HeapWatch& operator=(const HeapWatch&) = delete;
  ~HeapWatch();

  [[nodiscard]] std::int64_t allocations() const;
  [[nodiscard]] std::int64_t peak_bytes() const;

 private:
  std::int64_t first_allocation_;
  std::int64_t bytes_before_;
};

}  // namespace test
