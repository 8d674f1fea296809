#include "support/heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>

namespace {

std::atomic<std::int64_t> allocation_count = 0;
std::atomic<std::int64_t> failing_allocation = -1;
std::atomic<std::int64_t> live_bytes = 0;
std::atomic<std::int64_t> most_bytes = 0;
constexpr auto relaxed = std::memory_order_relaxed;  // so as to hide no race from a sanitizer
constexpr std::size_t plain = alignof(std::max_align_t);

std::int64_t size_of(void* block) { return static_cast<std::int64_t>(malloc_usable_size(block)); }

/// A block starts as garbage, to expose any reliance on fresh pages being zero.
void* allocate(std::size_t size, std::size_t alignment) {
  void* block = nullptr;
  if (allocation_count.fetch_add(1, relaxed) == failing_allocation.load(relaxed) ||
      posix_memalign(&block, std::max(alignment, plain), size) != 0) {
    throw std::bad_alloc();
  }
  std::memset(block, 0xa5, size);
  const std::int64_t bytes = size_of(block);
  const std::int64_t live = live_bytes.fetch_add(bytes, relaxed) + bytes;
  std::int64_t most = most_bytes.load(relaxed);
  while (live > most && !most_bytes.compare_exchange_weak(most, live, relaxed)) {
  }
  return block;
}

void release(void* block) {
  if (block != nullptr) live_bytes.fetch_sub(size_of(block), relaxed);
  std::free(block);
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size, plain); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  try {
    return allocate(size, plain);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { release(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  release(block);
}

namespace test {

HeapWatch::HeapWatch(std::int64_t failing)
    : first_allocation_(allocation_count), bytes_before_(live_bytes) {
  most_bytes = bytes_before_;
  if (failing >= 0) failing_allocation = first_allocation_ + failing;
}

HeapWatch::~HeapWatch() { failing_allocation = -1; }

std::int64_t HeapWatch::allocations() const { return allocation_count - first_allocation_; }
std::int64_t HeapWatch::peak_bytes() const { return most_bytes - bytes_before_; }

}  // namespace test
