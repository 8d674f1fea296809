#pragma once

// Storing the rows' gradients, and drawing rows by them.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "spinney/base/math/exact_sum.hpp"
#include "spinney/base/range.hpp"
#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/core/grow/fixed_point.hpp"
#include "spinney/core/settings.hpp"

namespace spinney::detail {

/// Keeps a row with probability p = min(1, sqrt((g * gradient_scale)^2 + (h * hessian_scale)^2)),
/// or with `even_odds` if that is set instead.
/// Whether it does depends on the key and the row's number alone.
struct RowDraw {
  float gradient_scale = 0;
  float hessian_scale = 0;
  std::uint32_t key_low = 0;
  std::uint32_t key_high = 0;
  float even_odds = 0;

  /// p^2, before the cap at 1.
  [[nodiscard]] float squared_odds(const RowGradient& row) const {
    using portable::rounded;
    const float g = rounded(row.gradient * gradient_scale);
    const float h = rounded(row.hessian * hessian_scale);
    return std::max(rounded(even_odds * even_odds), rounded(rounded(g * g) + rounded(h * h)));
  }

  /// The plain twin of the kernel. u is uniform in (0, 1), from a 32-bit hash that vectorises.
  [[nodiscard]] bool keeps(Row number, const RowGradient& row) const {
    using portable::rounded;
    std::uint32_t x = (number + key_low) * 0x9e3779b1U;
    x = (x ^ (x >> 16) ^ key_high) * 0x21f0aaadU;
    x = (x ^ (x >> 15)) * 0x735a2d97U;
    const float u = rounded(static_cast<float>((x >> 8) | 1) * 0x1p-24F);
    return rounded(u * u) < squared_odds(row);
  }
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/core/grow/gradient_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

inline bool narrow_gradients(Isa isa, const double* pairs, std::size_t rows, RowGradient* out) {
  return SPINNEY_KERNEL(isa, narrow_gradients)(pairs, rows, out);
}

inline void add_to_mix(Isa isa, const RowGradient* gradients, std::size_t rows, MixFactors factors,
                       RowGradient* mixed) {
  SPINNEY_KERNEL(isa, add_to_mix)(gradients, rows, factors, mixed);
}

inline Magnitudes sum_magnitudes(Isa isa, std::span<const RowGradient> rows) {
  return SPINNEY_KERNEL(isa, sum_magnitudes)(rows);
}

/// Adds to the two sums at `sums`.
inline void add_magnitudes(const Magnitudes& term, ExactSum* sums) {
  sums[0].add(term.gradient);
  sums[1].add(term.hessian);
}

/// Writes the kept rows to `out` and returns their number. Unless the odds are even, each gets its
/// gradients over p in `reweighted`, which leaves every sum unbiased, and 1 / p in `factors`.
inline std::size_t draw_and_reweight(Isa isa, const RowDraw draw, const RowGradient* gradients,
                                     Range rows, Row* out, RowGradient* reweighted,
                                     float* factors) {
  const std::size_t kept = SPINNEY_KERNEL(isa, draw_rows)(draw, gradients, rows, out);
  if (draw.even_odds > 0) return kept;
  for (const Row row : std::span(out, kept)) {
    const RowGradient own = gradients[row];
    // The barrier keeps the cap from becoming a branch, which would be mispredicted.
    const float odds = portable::lesser_of(draw.squared_odds(own), portable::rounded(1.0F));
    const float factor = 1 / std::sqrt(odds);
    reweighted[row] = {own.gradient * factor, own.hessian * factor};
    factors[row] = factor;
  }
  return kept;
}

}  // namespace spinney::detail
