#pragma once

// Kernels are written once, in a *.inl file, on the vector types of simd.inl.
// for_each_isa.inl compiles them for each instruction set, and SPINNEY_KERNEL picks one.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "spinney/base/simd/isa.hpp"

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

#ifndef __x86_64__
// Elsewhere, every choice is the portable kernel.
namespace spinney::detail {
namespace portable {}
namespace avx2 = portable;
namespace avx512 = portable;
}  // namespace spinney::detail
#endif

#define SPINNEY_KERNEL(isa, ...)                                            \
  ((isa) == ::spinney::Isa::avx512 ? ::spinney::detail::avx512::__VA_ARGS__ \
   : (isa) == ::spinney::Isa::avx2 ? ::spinney::detail::avx2::__VA_ARGS__   \
                                   : ::spinney::detail::portable::__VA_ARGS__)

#define SPINNEY_KERNELS "spinney/base/simd/simd.inl"
#include "spinney/base/simd/for_each_isa.inl"
