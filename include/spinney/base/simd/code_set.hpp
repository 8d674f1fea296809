#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spinney/base/simd/lane_moves.hpp"

namespace spinney::detail {

/// A bit for each byte, arranged for a byte shuffle: by its top bit, low 4 bits and middle 3 bits.
/// The kernel `is_in` tests a vector of bytes.
struct CodeSet {
  std::array<std::array<std::uint8_t, 16>, 2> bits = {};

  /// `is_member` holds 1 or 0 for each code.
  static CodeSet of(std::span<const std::uint8_t, 256> is_member) {
    using Row16 [[gnu::vector_size(16)]] = std::uint8_t;
    CodeSet set;
    for (std::size_t top = 0; top < 2; ++top) {
      Row16 packed{};
      for (std::size_t middle = 8; middle-- > 0;) {
        packed += packed + portable::load<Row16>(&is_member[128 * top + 16 * middle]);
      }
      portable::store(set.bits[top].data(), packed);
    }
    return set;
  }

  [[nodiscard]] bool contains(std::uint8_t code) const {
    return (bits[code >> 7][code & 15] >> (code >> 4 & 7) & 1) != 0;
  }
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/base/simd/code_set.inl"
#include "spinney/base/simd/for_each_isa.inl"
