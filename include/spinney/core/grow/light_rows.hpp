#pragma once

// Rows that are so light, beside the whole table, that fixed point would round them away.
//
// Where they matter, the histograms get each g and h rounded up or down at random, which leaves
// every sum unbiased. A leaf whose sums are coarse is then summed again, from the true g and h.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spinney/base/math/random.hpp"
#include "spinney/base/parallel/workers.hpp"
#include "spinney/core/bins/row_data.hpp"
#include "spinney/core/grow/fixed_point.hpp"

namespace spinney::detail {

/// The rows whose h is changed by more than 1/128 when it is rounded, over all ranks.
struct LightRows {
  double count = 0;
  /// The sum of their h, in the histograms' units.
  double units = 0;
};

/// Nothing, if they are too few to move any sum by a sixteenth of `negligible`, a hessian. It looks
/// at just enough rows to meet 64 light ones if they are not.
inline LightRows find_light_rows(std::span<const RowGradient> rows, const FixedPoint& scale,
                                 double negligible, const RowData& row_data,
                                 const RandomStream& probes, Workers& workers) {
  const Shards::Place place = row_data.place;
  const auto total = static_cast<double>(place.total);
  const double unit = scale.hessian_unit();
  const double harmless = math::quotient(negligible, 8 * unit);
  if (harmless >= total) return {};
  const auto strata =
      static_cast<std::size_t>(math::quotient(64 * total, std::max(64.0, harmless)));
  const Range own = probes.strata_within({place.first, place.first + rows.size()},
                                         std::max<std::size_t>(strata, 1), place.total);
  std::atomic<std::size_t> count = 0;
  std::atomic<std::size_t> parts = 0;
  constexpr double parts_per_unit = 0x1p24;
  workers.run_blocks(own.size(), 1 << 15, [&](Range block, std::size_t) {
    std::size_t own_count = 0;
    std::size_t own_parts = 0;
    for (std::size_t i = own.begin + block.begin; i < own.begin + block.end; ++i) {
      const std::size_t row = strata == place.total ? i : probes.stratified(i, strata, place.total);
      const double h = rows[row - place.first].hessian;
      if (128 * std::abs(FixedPoint::round(h, scale.hessian_anchor) - h) <= h) continue;
      ++own_count;
      own_parts += static_cast<std::size_t>(math::quotient(h, unit) * parts_per_unit);
    }
    count += own_count;
    parts += own_parts;
  });
  const double each = math::quotient(total, static_cast<double>(strata));
  const LightRows light{each * static_cast<double>(row_data.shards.sum(count)),
                        each * static_cast<double>(row_data.shards.sum(parts)) / parts_per_unit};
  return light.count > harmless ? light : LightRows{};
}

/// `first_row` numbers this rank's row 0 among those of all ranks.
inline void dither(const RowGradient* gradients, std::span<const Row> rows, std::size_t first_row,
                   const FixedPoint& scale, const RandomStream& random, RowGradient* out) {
  // Whole units fit a float: one with more than 2^24 of them is whole already.
  const auto to_whole = [](float x, double unit, std::uint64_t bits) {
    const double lift = math::product(static_cast<double>(bits & 0xff'ffff), 0x1p-24);
    const double units = math::quotient(x, unit);
    return std::abs(units) < 0x1p24 ? static_cast<float>(std::floor(units + lift) * unit) : x;
  };
  const double gradient_unit = scale.gradient_unit();
  const double hessian_unit = scale.hessian_unit();
  for (const Row row : rows) {
    const std::uint64_t bits = random[first_row + row];
    out[row] = {to_whole(gradients[row].gradient, gradient_unit, bits),
                to_whole(gradients[row].hessian, hessian_unit, bits >> 32)};
  }
}

/// Whether rounding its rows could have changed a leaf's step by much.
inline bool is_coarse(const Sums& sums, const FixedPoint& scale, double l2) {
  const auto rows = static_cast<double>(sums.rows);
  return rows * scale.hessian_unit() > 0x1p-14 * math::sum(sums.hessian, l2) ||
         rows * scale.gradient_unit() > 0x1p-8 * std::abs(sums.gradient);
}

}  // namespace spinney::detail
