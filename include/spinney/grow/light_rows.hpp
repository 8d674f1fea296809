#pragma once

// Rows that are so light, beside the whole table, that fixed point would round them away.
//
// Where they matter, the histograms get each g and h rounded up or down at random, which leaves
// every sum unbiased. A leaf whose sums are coarse is then summed again, from the true g and h.

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/grow/fixed_point.hpp"
#include "spinney/grow/partition.hpp"
#include "spinney/math/random.hpp"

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

/// `first_row` numbers the first of `rows` among those of all ranks.
inline void dither(std::span<const RowGradient> rows, std::size_t first_row,
                   const FixedPoint& scale, const RandomStream& random, RowGradient* out) {
  // Whole units fit a float: one with more than 2^24 of them is whole already.
  const auto to_whole = [](float x, double unit, std::uint64_t lot) {
    const double lift = math::product(static_cast<double>(lot & 0xff'ffff), 0x1p-24);
    const double units = math::quotient(x, unit);
    return std::abs(units) < 0x1p24 ? static_cast<float>(std::floor(units + lift) * unit) : x;
  };
  const double gradient_unit = scale.gradient_unit();
  const double hessian_unit = scale.hessian_unit();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint64_t lot = random[first_row + i];
    out[i] = {to_whole(rows[i].gradient, gradient_unit, lot),
              to_whole(rows[i].hessian, hessian_unit, lot >> 32)};
  }
}

/// Whether rounding its rows could have changed a leaf's step by much.
inline bool is_coarse(const Sums& sums, const FixedPoint& scale, double l2) {
  const auto rows = static_cast<double>(sums.rows);
  return rows * scale.hessian_unit() > 0x1p-14 * math::sum(sums.hessian, l2) ||
         rows * scale.gradient_unit() > 0x1p-8 * std::abs(sums.gradient);
}

/// G and H of some leaves, over all ranks. What rounding takes from each row is summed too, in
/// units so much finer that this sum has 50 bits. Both sums are exact, in any order.
inline std::vector<Sums> sum_finely(std::span<const std::size_t> leaves, const Partition& partition,
                                    const RowGradient* gradients, const FixedPoint& scale,
                                    const Shards& shards, Workers& workers) {
  using Pair [[gnu::vector_size(16)]] = double;
  struct Parts {
    Pair whole = {};
    Pair rest = {};
    double rows = 0;
  };
  const Pair anchor{scale.gradient_anchor, scale.hessian_anchor};
  const Pair fine_anchor =
      portable::rounded(anchor * power_of_two(static_cast<int>(scale.count_bits) - 51));
  const auto fold = [count = leaves.size()](std::vector<Parts> parts) {
    for (std::size_t i = count; i < parts.size(); ++i) {
      Parts& sum = parts[i % count];
      sum = {sum.whole + parts[i].whole, sum.rest + parts[i].rest, sum.rows + parts[i].rows};
    }
    parts.resize(count);
    return parts;
  };
  std::vector<Parts> parts(partition.blocks() * leaves.size());
  workers.run(parts.size(), [&](std::size_t task, std::size_t) {
    const auto rows = partition.rows(leaves[task % leaves.size()], task / leaves.size());
    Parts sum{.rows = static_cast<double>(rows.size())};
    for (const Row row : rows) {
      const Pair own{gradients[row].gradient, gradients[row].hessian};
      const Pair whole = (own + anchor) - anchor;
      sum.whole += whole;
      sum.rest += (own - whole + fine_anchor) - fine_anchor;
    }
    parts[task] = sum;
  });
  std::vector<Sums> sums;
  for (const auto& [whole, rest, rows] : fold(shards.join(fold(std::move(parts))))) {
    sums.push_back({whole[0] + rest[0], whole[1] + rest[1], static_cast<std::int64_t>(rows)});
  }
  return sums;
}

}  // namespace spinney::detail
