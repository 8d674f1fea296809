#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "spinney/core/range.hpp"
#include "spinney/core/simd.hpp"

namespace spinney::detail {

/// One node of a small tree, applied to every row at once.
///
/// Each row carries one byte: the leftmost leaf below the node that it has reached. A sweep
/// relabels the rows that are at its node and go right. It reads rows that are elsewhere too, but
/// a vector at a time and in order.
struct Sweep {
  const std::uint8_t* column = nullptr;
  std::uint8_t from = 0;
  std::uint8_t to = 0;
  /// A bit for each code, arranged for a byte shuffle: by top bit, low 4 bits and middle 3 bits.
  std::array<std::array<std::uint8_t, 16>, 2> left_codes = {};

  void set_side(std::size_t code, std::uint8_t is_left) {
    left_codes[code >> 7][code & 15] |= is_left << (code >> 4 & 7);
  }

  [[nodiscard]] bool goes_left(std::size_t code) const {
    return (left_codes[code >> 7][code & 15] >> (code >> 4 & 7) & 1) != 0;
  }
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/grow/sweep_kernels.inl"
#include "spinney/core/for_each_isa.inl"
