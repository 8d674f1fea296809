#pragma once

// Mathematics that gives the same bits on every CPU and compiler, which libm's does not.
// A loss written with these functions keeps the library's promise of identical models.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "spinney/base/simd/simd.hpp"

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__)
#error "spinney needs NaN and exact rounding: compile the files that include it with -fno-fast-math"
#endif

namespace spinney::detail {

// ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact.
inline constexpr double ln2_high = 0x1.62e42feep-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;

/// 2^exponent, for exponents from -1022 to 1023.
inline double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

/// The e with 2^e <= x < 2^(e + 1), for a positive normal x; -1023 for 0.
inline int exponent_of(double x) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(x) >> 52 & 0x7ff) - 1023;
}

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/base/math/math_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::math {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

inline bool is_nan(double x) { return std::bit_cast<std::uint64_t>(x) << 1 > 0x7ffULL << 53; }
inline bool is_finite(double x) { return std::bit_cast<std::uint64_t>(x) << 1 < 0x7ffULL << 53; }

/// a * b, rounded before any sum that it feeds: never part of a fused multiply-add.
inline double product(double a, double b) { return detail::portable::rounded(a * b); }

/// a + b and a / b, which the compiler may not fuse, regroup or turn into a product.
inline double sum(double a, double b) { return detail::portable::rounded(a + b); }
inline double quotient(double a, double b) {
  using detail::portable::rounded;
  return rounded(rounded(a) / rounded(b));
}

/// Within 4 ulp; 0 below -700 and infinite above 709.
inline double exp(double x) {
  return x > 709 ? infinity : detail::portable::exp_lanes(detail::portable::Doubles{x, x})[0];
}

/// 1 / (1 + e^-x)
inline double sigmoid(double x) {
  return detail::portable::sigmoid_lanes(detail::portable::Doubles{x, x})[0];
}

/// ln x within 2 ulp. With x = 2^k m, m in [sqrt(1/2), sqrt(2)) and s = (m - 1)/(m + 1),
/// ln x = k ln 2 + 2 (s + s^3/3 + s^5/5 + ...).
inline double log(double x) {
  using detail::exponent_of, detail::portable::rounded, detail::power_of_two;
  if (is_nan(x) || x < 0) return nan;
  if (x == 0) return -infinity;
  if (!is_finite(x)) return x;
  const int lift = exponent_of(x) < -1000 ? 100 : 0;
  const auto bits = std::bit_cast<std::uint64_t>(x * power_of_two(lift));
  int k = static_cast<int>(bits >> 52) - 1023 - lift;
  auto m = std::bit_cast<double>((bits << 12 >> 12) | (1023ULL << 52));
  if (m > 0x1.6a09e667f3bcdp0) {
    m = product(m, 0.5);
    ++k;
  }
  const double f = rounded(m - 1);
  const double s = rounded(f / (m + 1));
  const double s2 = product(s, s);
  double series = 0;
#pragma GCC unroll 11
  for (int power = 23; power >= 3; power -= 2) series = product(series + 2.0 / power, s2);
  // 2s = f - s f, which keeps the exact f as the leading term.
  const double log_m = rounded(f - product(s, f - series));
  return product(k, detail::ln2_high) + rounded(log_m + product(k, detail::ln2_low));
}

/// ln(1 + e^x), without overflow.
inline double softplus(double x) { return std::max(x, 0.0) + log(1 + exp(-std::max(x, -x))); }

/// Replaces scores by e^score / (sum of e^score).
inline void softmax(std::span<double> scores) {
  using detail::portable::rounded;
  const double top = *std::max_element(scores.begin(), scores.end());
  double total = 0;
  for (double& score : scores) {
    score = exp(rounded(score - top));
    total = rounded(total + score);
  }
  const double scale = rounded(1 / total);
  for (double& score : scores) score *= scale;
}

}  // namespace spinney::math
