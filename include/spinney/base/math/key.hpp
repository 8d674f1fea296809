#pragma once

// Floating-point numbers as integers of the same order. Comparing keys gives NaN a definite place,
// whatever the compiler's flags, and the next number up is the next key.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

namespace spinney::detail {

template <class Real>
using Key = std::conditional_t<std::is_same_v<Real, float>, std::int32_t, std::int64_t>;

template <class Real>
inline constexpr Key<Real> highest_key = std::numeric_limits<Key<Real>>::max();

/// Both zeros give 0, and a NaN lies beyond one of the infinities.
template <class Real>
constexpr Key<Real> key_of(Real x) {
  const auto bits = std::bit_cast<Key<Real>>(x);
  const Key<Real> sign = bits >> (8 * sizeof bits - 1);
  return ((bits & highest_key<Real>)^sign) - sign;
}

template <class Real>
constexpr Real from_key(Key<Real> key) {
  return std::bit_cast<Real>(key < 0 ? -key | ~highest_key<Real> : key);
}

template <class Real>
inline constexpr Key<Real> infinity_key = key_of(std::numeric_limits<Real>::infinity());

/// The key of the greatest `Real` that is at most x.
template <class Real>
Key<Real> floor_key(double x) {
  const auto nearest = static_cast<Real>(x);
  return key_of(nearest) - (key_of<double>(nearest) > key_of(x) ? 1 : 0);
}

inline double just_below(double x) { return from_key<double>(key_of(x) - 1); }

/// The greatest double that rounds to a float below `limit`, which must be above -infinity.
inline double greatest_rounding_below(float limit) {
  const auto widened = [](std::int32_t key) {
    if (key == infinity_key<float>) return 0x1p128;  // as if the floats went on
    return key == -infinity_key<float> ? -0x1p128 : double{from_key<float>(key)};
  };
  const std::int32_t below = key_of(limit) - 1;
  const double middle = (widened(below) + widened(below + 1)) / 2;
  return below % 2 == 0 ? middle : just_below(middle);  // a tie rounds to the even float
}

/// How many of `sorted` are less than `value`, with no branch on the value.
template <class T>
[[gnu::always_inline]] inline std::size_t count_below(std::span<const T> sorted, T value) {
  if (sorted.empty()) return 0;
  std::size_t first = 0;
  for (std::size_t size = sorted.size(); size > 1; size -= size / 2) {
    first += size / 2 & -static_cast<std::size_t>(sorted[first + size / 2 - 1] < value);
  }
  return first + (sorted[first] < value ? 1 : 0);
}

}  // namespace spinney::detail
