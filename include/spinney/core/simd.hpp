#pragma once

// Kernels are written once, in a *.inl file, on the vector types of simd.inl.
// for_each_isa.inl compiles them for each instruction set, and SPINNEY_KERNEL picks one.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "spinney/core/isa.hpp"

#define SPINNEY_PRAGMA(text) _Pragma(#text)

#ifdef __clang__
#define SPINNEY_BEGIN_TARGET(features) \
  SPINNEY_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define SPINNEY_END_TARGET SPINNEY_PRAGMA(clang attribute pop)
#else
#define SPINNEY_BEGIN_TARGET(features) \
  SPINNEY_PRAGMA(GCC push_options) SPINNEY_PRAGMA(GCC target(features))
#define SPINNEY_END_TARGET SPINNEY_PRAGMA(GCC pop_options)
#endif

#ifdef __x86_64__
#include <immintrin.h>
#else
// Elsewhere, every choice is the portable kernel.
namespace spinney::detail {
namespace portable {}
namespace avx2 = portable;
namespace avx512 = portable;
}  // namespace spinney::detail
#endif

#ifdef __aarch64__
#include <arm_neon.h>
#endif

#define SPINNEY_KERNEL(isa, ...)                                            \
  ((isa) == ::spinney::Isa::avx512 ? ::spinney::detail::avx512::__VA_ARGS__ \
   : (isa) == ::spinney::Isa::avx2 ? ::spinney::detail::avx2::__VA_ARGS__   \
                                   : ::spinney::detail::portable::__VA_ARGS__)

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

#define SPINNEY_KERNELS "spinney/core/simd.inl"
#include "spinney/core/for_each_isa.inl"
