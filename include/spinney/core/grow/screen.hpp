#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/core/bins/layout.hpp"
#include "spinney/core/grow/fixed_point.hpp"
#include "spinney/core/settings.hpp"

namespace spinney::detail {

/// Bounds each feature's best score(left) + score(right) from above, with vector arithmetic, so
/// that the exact finder need only look at the features that could win.
///
/// The bound ignores l1, the cap and the hessian limit, which only lower a score. Its rounding may
/// differ between instruction sets; `slack` covers that, so it never changes which split wins.
struct Screen {
  static constexpr double slack = 1 + 1e-12;

  FixedPoint scale;
  Cell total;
  double l2;
  std::int64_t min_rows;
  /// With fewer categories, each is only tried against the rest.
  std::size_t least_for_sets;
  /// The scan leaves memory idle, so it fetches the cells that lie this many bytes further on.
  std::uintptr_t prefetch_offset = 0;

  /// Any l2 within these limits keeps the arithmetic finite, and moves no bound below its score.
  Screen(const TreeSettings& settings, const FixedPoint& units, Cell leaf_total)
      : scale(units),
        total(leaf_total),
        l2(std::clamp(settings.solver.l2, 1e-100, 1e100)),
        min_rows(settings.min_rows),
        least_for_sets(
            units.to_sums(total).rows < 2 * std::int64_t{settings.categories.min_group_rows}
                ? 32
                : std::min<std::size_t>(32, to_size(settings.categories.max_one_against_rest))) {}

  /// No grouping of categories scores more than giving each its own leaf, with l2 shared out.
  [[nodiscard]] double score_of_separate_bins(std::span<const Sums> bins) const {
    const double share = l2 / static_cast<double>(bins.size());
    double score = 0;
    for (const Sums& sums : bins) score += sums.gradient * sums.gradient / (sums.hessian + share);
    return score * (1 + 1e-10);  // a long sum rounds more than one cut's score
  }
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/core/grow/screen_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"
