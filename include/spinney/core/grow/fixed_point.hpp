#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "spinney/base/math/math.hpp"
#include "spinney/core/grow/leaf_solver.hpp"

namespace spinney::detail {

/// One row's weighted derivatives, as stored between the loss and the grower.
struct RowGradient {
  float gradient;
  float hessian;
};

/// Bounds on the sums of |g| and of h over a tree's rows.
struct Magnitudes {
  double gradient = 0;
  double hessian = 0;
};

/// A histogram cell: two wrapping integers that one instruction adds.
/// Lane 0 is G. Lane 1 is H, above the row count. Integer sums do not depend on order, which is
/// why threads and instruction sets cannot change a model.
using Cell [[gnu::vector_size(16)]] = std::uint64_t;

/// The units of one tree's cells: the finest powers of two at which no sum overflows.
///
/// Between 2^52 and 2^53 units, doubles are one unit apart. So adding an anchor of 1.5 * 2^52 units
/// rounds a number to whole units and leaves their count in the low bits, and the reverse turns
/// a count back. Sums stay below 2^51 units, so as doubles they are exact and add exactly.
struct FixedPoint {
  double gradient_anchor = 0;
  double hessian_anchor = 0;
  std::uint64_t count_bits = 0;

  FixedPoint() = default;
  FixedPoint(const Magnitudes& bound, std::size_t rows) : count_bits(std::bit_width(rows)) {
    // Each sum has one spare bit, for the rounding of its terms.
    gradient_anchor = anchor(bound.gradient, 50);
    hessian_anchor = anchor(bound.hessian, std::min(50, 63 - static_cast<int>(count_bits)));
  }

  [[nodiscard]] std::uint64_t count_mask() const { return (std::uint64_t{1} << count_bits) - 1; }

  /// The average one of n rows has about 2^49 / n units of |g|, and 2^62 / n^2 of h.
  [[nodiscard]] double gradient_unit() const { return from_units(1, gradient_anchor); }
  [[nodiscard]] double hessian_unit() const { return from_units(1, hessian_anchor); }

  /// Rounds x to whole units of that anchor.
  static double round(double x, double anchor) { return math::sum(math::sum(x, anchor), -anchor); }

  /// The plain twin of the kernels' conversion.
  [[nodiscard]] Cell to_cell(const RowGradient& row) const {
    return Cell{to_units(row.gradient, gradient_anchor),
                (to_units(row.hessian, hessian_anchor) << count_bits) + 1};
  }

  [[nodiscard]] Sums to_sums(Cell cell) const {
    return {from_units(cell[0], gradient_anchor), from_units(cell[1] >> count_bits, hessian_anchor),
            static_cast<std::int64_t>(cell[1] & count_mask())};
  }

 private:
  static double anchor(double bound, int bits) {
    const int smallest_float = -149;
    const int unit = std::max(exponent_of(bound), smallest_float) + 1 - bits;
    return 1.5 * power_of_two(unit + 52);
  }
  static std::uint64_t to_units(double x, double anchor) {
    return std::bit_cast<std::uint64_t>(x + anchor) - std::bit_cast<std::uint64_t>(anchor);
  }
  static double from_units(std::uint64_t units, double anchor) {
    return math::sum(std::bit_cast<double>(std::bit_cast<std::uint64_t>(anchor) + units), -anchor);
  }
};

}  // namespace spinney::detail
