#pragma once

// The vector operations that need the intrinsics' headers, which are slow to compile.

#include <array>
#include <cstdint>

#include "spinney/base/simd/simd.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace spinney::detail {

/// Whether the kernel `look_up` is one instruction, rather than a loop.
constexpr bool has_byte_shuffle([[maybe_unused]] Isa isa) {
#ifdef __aarch64__
  return true;
#else
  return isa != Isa::portable;
#endif
}

/// For each byte, the positions of its set bits, one a byte from the lowest.
inline constexpr auto set_bit_positions = [] {
  std::array<std::uint64_t, 256> table{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned bit = 8; bit-- > 0;) {
      if ((byte >> bit & 1) != 0) table[byte] = table[byte] << 8 | bit;
    }
  }
  return table;
}();

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/base/simd/lane_moves.inl"
#include "spinney/base/simd/for_each_isa.inl"
