#pragma once

// Where each feature's bins are stored, and where its cells lie in a histogram.
//
// A histogram update costs the same whatever it carries, so the layout makes few of them:
// few-valued features share a column, and a feature that mostly holds one value lists the rest.
// It follows from the data's shape alone, and never changes a model.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/range.hpp"

namespace spinney::detail {

enum class Storage : std::uint8_t {
  bytes,  ///< Columns of 8-bit codes.
  words,  ///< Columns of 16-bit codes, for features with more than 256 bins.
  lists,  ///< For each row, the cells that it has outside its features' common bins.
};

/// One stored feature.
struct Slot {
  std::uint32_t feature = 0;
  std::uint32_t panel = 0;
  /// Its bins are the histogram's cells [first_cell, first_cell + bins).
  std::size_t first_cell = 0;
  std::uint32_t bins = 0;
  std::uint32_t common_bin = 0;
  /// Its column, whose code is the sum of bin * radix over the column's slots.
  std::uint32_t column = 0;
  std::uint32_t radix = 1;
  /// Copied from the feature's bins, which a scan of many features has no time to visit.
  bool categorical = false;
  bool has_missing = false;
};

struct Column {
  /// Its slots are in order of rising radix.
  Range slots = {};
  std::uint32_t codes = 1;
};

/// Features whose rows are stored together, and whose histogram fits a core's own cache.
struct Panel {
  Storage storage = Storage::bytes;
  Range slots = {};
  Range cells = {};
  Range columns = {};
  /// The most codes in any column.
  std::size_t codes = 0;
  /// Histogram updates for an average row.
  double updates = 0;
  /// The columns in which most rows have one code.
  std::size_t skewed_columns = 0;
};

struct Layout {
  static constexpr std::uint32_t no_slot = ~std::uint32_t{0};
  static constexpr std::size_t max_panel_columns = 32;

  std::vector<Slot> slots;
  std::vector<Column> columns;
  std::vector<Panel> panels;
  /// `no_slot` for a feature with a single bin, which cannot be split.
  std::vector<std::uint32_t> slot_of_feature;
  std::size_t cells = 0;
  double updates = 0;
};

/// The slots that start within one of several equal shares of the cells.
inline Range slots_of_share(const Layout& layout, std::size_t share, std::size_t shares) {
  const auto first_from = [&slots = layout.slots](std::size_t cell) {
    return static_cast<std::size_t>(std::ranges::lower_bound(slots, cell, {}, &Slot::first_cell) -
                                    slots.begin());
  };
  const Range cells = nth_share(share, shares, layout.cells);
  return {first_from(cells.begin), first_from(cells.end)};
}

/// `slots` must not be empty.
inline Range cells_of(const Layout& layout, Range slots) {
  const Slot& last = layout.slots[slots.end - 1];
  return {layout.slots[slots.begin].first_cell, last.first_cell + last.bins};
}

/// Calls `use(run)` for each run of `slots` that are in `set`: a 1 or 0 by slot, or empty for all.
template <class Use>
void for_each_run_of(std::span<const std::uint8_t> set, Range slots, const Use& use) {
  for (std::size_t begin = slots.begin, end = 0; begin < slots.end; begin = end + 1) {
    end = set.empty() ? slots.end : begin;
    while (end < slots.end && set[end] != 0) ++end;
    if (end > begin) use(Range{begin, end});
  }
}

}  // namespace spinney::detail
