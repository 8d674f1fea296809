#pragma once

// From a column's value counts to its bins.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "spinney/base/math/sort_ends.hpp"
#include "spinney/core/bins/feature_bins.hpp"
#include "spinney/core/bins/value_counter.hpp"
#include "spinney/model/tree.hpp"

namespace spinney::detail {

/// A bin's number must fit 16 bits.
inline constexpr std::size_t most_bins = 65535;

struct BinLimits {
  std::size_t max_bins;
  std::size_t min_rows;
  /// Whether categories that could be learned get bins beyond `max_bins`.
  bool bins_learnable_categories = false;
};

/// An edge with low <= edge < high. It is one step above the rounded midpoint, so that a value
/// written as the midpoint goes left: 1.7/2 + 1.9/2 is just below 1.8.
inline double edge_between(double low, double high) {
  constexpr double largest = std::numeric_limits<double>::max();
  if (!math::is_finite(high)) return largest;
  if (!math::is_finite(low)) return high > -largest ? -largest : low;
  const double middle = math::product(low, 0.5) + math::product(high, 0.5);
  // An edge of 0 would hide from an export that it parts values which LightGBM reads as zero.
  if (middle == 0) return high > zero_limit ? 0 : low;
  const auto bits = std::bit_cast<std::uint64_t>(middle);
  const auto edge = std::bit_cast<double>(middle > 0 ? bits + 1 : bits - 1);
  return low <= edge && edge < high ? edge : low;
}

/// Few values: close a bin once it holds `min_rows`.
inline std::vector<double> edges_of_few(std::span<const ValueCount> values, std::size_t min_rows) {
  std::vector<double> edges;
  std::size_t held = 0;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    held += values[i].rows;
    if (held < min_rows) continue;
    edges.push_back(edge_between(values[i].value, values[i + 1].value));
    held = 0;
  }
  return edges;
}

/// Many values: quantiles. A value that would fill a bin alone is heavy and gets its own; the
/// light values share the remaining bins evenly.
inline std::vector<double> edges_of_many(std::span<const ValueCount> values, BinLimits limits) {
  std::size_t total = 0;
  for (const ValueCount& value : values) total += value.rows;
  const std::size_t bins = std::clamp<std::size_t>(total / limits.min_rows, 1, limits.max_bins);
  const auto is_heavy = [&](std::size_t i) { return values[i].rows * bins >= total; };
  std::size_t light_rows = total;
  std::size_t light_bins = bins;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_heavy(i)) continue;
    light_rows -= values[i].rows;
    --light_bins;
  }

  std::vector<double> edges;
  std::size_t held = 0;
  for (std::size_t i = 0; i + 1 < values.size() && edges.size() + 1 < bins; ++i) {
    held += values[i].rows;
    // A bin is full at light_rows / light_bins; before a heavy value, half of that will do.
    const bool full = held * light_bins * (is_heavy(i + 1) ? 2 : 1) >= light_rows;
    if (!is_heavy(i) && (!full || held < limits.min_rows)) continue;
    edges.push_back(edge_between(values[i].value, values[i + 1].value));
    light_rows -= is_heavy(i) ? held - values[i].rows : held;
    if (!is_heavy(i) && light_bins > 1) --light_bins;
    held = 0;
  }
  return edges;
}

/// A category could be learned if it has the 20 rows of a default leaf, or the 10 that let it join
/// a set while being no rarer than half the average.
inline bool is_learnable(std::size_t rows, std::size_t categories, std::size_t total) {
  return rows >= 20 || (rows >= 10 && 2 * rows * categories >= total);
}

/// The commonest codes get bins: `max_bins` of them, or as many more as it takes to cover 99% of
/// the rows. After the first two, a code needs `min_rows`.
inline std::vector<std::int32_t> common_codes(std::span<const ValueCount> values,
                                              BinLimits limits) {
  // A key is minus the rows, above the code. So the commonest come first, and then the lowest.
  std::vector<std::int64_t> keys;
  std::size_t total = 0;
  std::size_t frequent = 0;
  for (const auto [value, rows] : values) {
    if (!is_category_code(value)) continue;
    keys.push_back(static_cast<std::int64_t>(value) - static_cast<std::int64_t>(rows << 32));
    total += rows;
    frequent += rows >= limits.min_rows ? 1 : 0;
  }
  // Most codes of a long list are too rare for a bin, and need no order.
  const std::size_t most =
      std::min({std::max<std::size_t>(frequent, 2), keys.size(), most_bins - 1});
  sort_ends(keys, most, 0);

  std::size_t count = 0;
  for (std::size_t covered = 0; count < most; ++count) {
    const std::size_t rows = to_size(-(keys[count] >> 32));
    const bool is_owed = limits.bins_learnable_categories && is_learnable(rows, keys.size(), total);
    if (count + 1 >= limits.max_bins && covered * 100 >= total * 99 && !is_owed) break;
    covered += rows;
    keys[count] &= 0xffffffff;
  }
  keys.resize(count);
  sort_ends(keys, count, 0);
  return {keys.begin(), keys.end()};
}

inline std::uint32_t count_unbinned(std::span<const ValueCount> values, const FeatureBins& bins,
                                    BinLimits limits) {
  std::size_t total = 0;
  for (const ValueCount& value : values) total += value.rows;
  return static_cast<std::uint32_t>(std::ranges::count_if(values, [&](const ValueCount& v) {
    return is_learnable(v.rows, values.size(), total) && v.rows >= limits.min_rows &&
           bins.bin_of(v.value) == bins.value_bins();
  }));
}

inline void find_common_bin(const ValueCounts& counts, FeatureBins& bins) {
  std::vector<std::size_t> rows(bins.size());
  std::size_t total = counts.missing;
  if (bins.has_missing) rows.back() = counts.missing;
  std::size_t bin = 0;
  for (const ValueCount& value : counts.values) {
    while (bin < bins.edges.size() && bins.edges[bin] < value.value) ++bin;
    while (bin < bins.codes.size() && bins.codes[bin] < value.value) ++bin;
    const bool is_other = bin < bins.codes.size() && bins.codes[bin] != value.value;
    rows[is_other ? bins.value_bins() : bin] += value.rows;
    total += value.rows;
  }
  const auto fullest = std::max_element(rows.begin(), rows.end());
  bins.common.bin = static_cast<std::uint32_t>(fullest - rows.begin());
  bins.common.rest = static_cast<double>(total - *fullest) / static_cast<double>(total);
}

/// With 64 values for each bin, quantiles fill the bins evenly to within an eighth. Categories are
/// all counted.
inline std::size_t values_needed(bool categorical, BinLimits limits) {
  return categorical ? std::size_t{1} << 40 : std::max<std::size_t>(64 * limits.max_bins, 1 << 14);
}

inline FeatureBins choose_bins(const ValueCounts& counts, bool categorical, BinLimits limits) {
  FeatureBins bins{.categorical = categorical, .has_missing = categorical || counts.missing > 0};
  if (categorical) {
    bins.codes = common_codes(counts.values, limits);
    bins.has_other_rows = counts.missing > 0 || bins.codes.size() < counts.values.size();
    bins.unbinned_categories = count_unbinned(counts.values, bins, limits);
  } else {
    if (bins.has_missing) --limits.max_bins;
    bins.edges = counts.values.size() <= limits.max_bins
                     ? edges_of_few(counts.values, limits.min_rows)
                     : edges_of_many(counts.values, limits);
    bins.lacks_rows_for_bins =
        bins.edges.empty() && counts.values.size() > 1 && limits.max_bins > 1;
  }
  find_common_bin(counts, bins);
  return bins;
}

}  // namespace spinney::detail
