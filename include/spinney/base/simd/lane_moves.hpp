#pragma once

// The vector operations that move data between lanes. On x86 each names its instruction, since
// <immintrin.h> would add a second to the compilation of every file that serves a model.

#include <array>
#include <cstdint>

#include "spinney/base/simd/simd.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// The operands of an instruction with one source or two, in AT&T's syntax and in Intel's.
#define SPINNEY_UNARY " {%1, %0|%0, %1}"
#define SPINNEY_BINARY " {%2, %1, %0|%0, %1, %2}"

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
