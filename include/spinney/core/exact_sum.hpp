#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "spinney/core/math.hpp"

namespace spinney::detail {

/// A sum of doubles that rounds only when it is read, so the order of its terms does not matter.
/// It is one long integer in units of 2^-1074, in digits of 32 bits that carry late. Between
/// merges it takes 2^31 terms.
class ExactSum {
 public:
  void add(double x) {
    if (!math::is_finite(x)) {
      not_finite_ += x;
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
    not_finite_ += other.not_finite_;
  }

  /// Within an ulp, and exact where a double can be.
  [[nodiscard]] double value() const {
    if (!math::is_finite(not_finite_)) return not_finite_;
    ExactSum size = *this;
    size.carry();
    const bool negative = size.digits_.back() < 0;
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

  /// Leaves the sign in the last digit.
  void carry() {
    for (std::size_t i = 0; i + 1 < digits_.size(); ++i) {
      digits_[i + 1] += digits_[i] >> 32;
      digits_[i] &= digit_mask;
    }
  }

  std::array<std::int64_t, 67> digits_ = {};
  double not_finite_ = 0;
};

}  // namespace spinney::detail
