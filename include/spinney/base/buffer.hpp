#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

#include "spinney/base/range.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace spinney::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// For the whole huge pages within memory that is not yet touched.
inline void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page, huge_page, data, bytes) != nullptr)
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

/// A large array of plain values. Unlike a vector it starts uninitialised, so its pages are first
/// touched in parallel, and it asks for huge pages, since rows are read in scattered order.
/// Kernels that work in whole vectors may touch `padding` bytes past its end.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  static constexpr std::size_t padding = 256;

  Buffer() = default;
  explicit Buffer(std::size_t size) : size_(size) {
    const std::size_t bytes = round_up(size * sizeof(T) + padding, 64);
    const std::align_val_t alignment{bytes >= huge_page ? huge_page : 64};
    data_ = {static_cast<T*>(::operator new(bytes, alignment)), Release{alignment}};
    ask_for_huge_pages(data_.get(), bytes);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  [[nodiscard]] std::span<T> span() { return {data(), size_}; }
  [[nodiscard]] std::span<const T> span() const { return {data(), size_}; }

 private:
  struct Release {
    std::align_val_t alignment;
    void operator()(T* data) const { ::operator delete(data, alignment); }
  };

  std::unique_ptr<T, Release> data_;
  std::size_t size_ = 0;
};

}  // namespace spinney::detail
