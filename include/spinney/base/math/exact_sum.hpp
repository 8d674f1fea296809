#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spinney/base/math/math.hpp"

namespace spinney::detail {

/// A sum of doubles that rounds only when it is read, so the order of its terms does not matter.
/// It is one long integer in units of 2^-1074, in digits of 32 bits that carry late. Between
/// merges it takes 2^31 terms.
class ExactSum {
 public:
  void add(double x) {
    if (!math::is_finite(x)) {
      ++digits_[math::is_nan(x) ? nans : x > 0 ? highs : lows];
      return;
    }
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const std::uint64_t exponent = bits >> 52 & 0x7ff;
    const std::uint64_t normal = exponent != 0 ? 1 : 0;
    const std::uint64_t mantissa = (bits << 12 >> 12) | normal << 52;
    const std::uint64_t place = exponent - normal;
    const std::uint64_t upper = mantissa >> (32 - place % 32);
    const std::int64_t sign = bits >> 63 == 0 ? 1 : -1;
    digits_[place / 32] += sign * static_cast<std::int64_t>(mantissa << place % 32 & digit_mask);
    digits_[place / 32 + 1] += sign * static_cast<std::int64_t>(upper & digit_mask);
    digits_[place / 32 + 2] += sign * static_cast<std::int64_t>(upper >> 32);
  }

  void merge(ExactSum other) {
    other.carry();
    carry();
    for (std::size_t i = 0; i < digits_.size(); ++i) digits_[i] += other.digits_[i];
  }

  /// Adding these, word by word, merges sums.
  [[nodiscard]] std::span<std::int64_t> words() {
    carry();
    return digits_;
  }

  /// Within an ulp, and exact where a double can be.
  [[nodiscard]] double value() const {
    if (digits_[nans] > 0 || (digits_[highs] > 0 && digits_[lows] > 0)) return math::nan;
    if (digits_[highs] + digits_[lows] > 0)
      return digits_[lows] > 0 ? -math::infinity : math::infinity;
    ExactSum size = *this;
    size.carry();
    const bool negative = size.digits_[top] < 0;
    if (negative) {
      for (std::int64_t& digit : size.digits_) digit = -digit;
      size.carry();
    }
    double total = 0;
    int exponent = -1074;
    for (const std::int64_t digit : size.digits_) {
      if (digit != 0) total = math::sum(total, std::ldexp(static_cast<double>(digit), exponent));
      exponent += 32;
    }
    return negative ? -total : total;
  }

 private:
  static constexpr std::int64_t digit_mask = 0xffff'ffff;
  // The top digit, and after it the counts of the terms that are not finite.
  static constexpr std::size_t top = 66;
  static constexpr std::size_t highs = 67;
  static constexpr std::size_t lows = 68;
  static constexpr std::size_t nans = 69;

  /// Leaves the sign in the top digit.
  void carry() {
    for (std::size_t i = 0; i < top; ++i) {
      digits_[i + 1] += digits_[i] >> 32;
      digits_[i] &= digit_mask;
    }
  }

  std::array<std::int64_t, nans + 1> digits_ = {};
};

}  // namespace spinney::detail
