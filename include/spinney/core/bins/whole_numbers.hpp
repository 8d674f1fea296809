#pragma once

// Flags, codes, counts and pixels are mostly small whole numbers, which can index an array.

#include <cstddef>
#include <cstdint>
#include <span>

#include "spinney/base/math/math.hpp"
#include "spinney/base/simd/lane_moves.hpp"

namespace spinney::detail {

inline constexpr std::uint32_t small_numbers = 1024;
/// A longer array pays only for a long column.
inline constexpr std::uint32_t modest_numbers = 16384;

/// The plain twin of the kernel, for one value.
inline bool as_whole_number(double x, std::uint32_t limit, std::uint32_t& number) {
  const bool is_within = x >= 0 && x < limit;
  number = is_within ? static_cast<std::uint32_t>(x) : limit;
  return is_within ? number == x : math::is_nan(x);
}

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/core/bins/whole_numbers.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

/// Returns whether each value is NaN or a whole number from 0 and below `limit`, which is at most
/// 2^31. If so, `numbers` has them all, with `limit` for NaN.
template <class Scalar>
bool as_whole_numbers(Isa isa, std::span<const Scalar> values, std::uint32_t limit,
                      std::uint32_t* numbers) {
  return SPINNEY_KERNEL(isa, as_whole_numbers<Scalar>)(values, limit, numbers);
}

}  // namespace spinney::detail
