#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <variant>

#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/core/bins/bin_store.hpp"
#include "spinney/core/grow/fixed_point.hpp"

namespace spinney::detail {

/// What one tree is grown from.
struct Gradients {
  const RowGradient* rows = nullptr;
  FixedPoint scale = {};
  /// By slot, 1 for the features that the tree may use; empty for all. The cells of the others are
  /// unspecified.
  std::span<const std::uint8_t> wanted = {};
};

/// Cells between the tallies of byte columns. An odd number of cache lines, so that the columns'
/// low codes do not all fall into the same cache sets.
inline constexpr std::size_t byte_tally_stride = 260;
inline constexpr std::size_t batch_rows = 4096;
/// The cells in the widest vector.
inline constexpr std::size_t outputs_together = 4;

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/core/grow/histogram_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

/// One worker's means of building one panel of a histogram: `begin`, `add` rows, `finish`.
/// Columns are tallied by code in a private array, which is all zeros between uses.
class alignas(64) PanelBuilder {
 public:
  PanelBuilder(const BinStore& store, Isa isa) : store_(&store), isa_(isa) {}

  /// `histogram` is a whole one, of which only this panel's cells are written.
  void begin(std::size_t panel, const Gradients& gradients, Cell* histogram) {
    begin(panel, store_->layout().panels[panel].columns, gradients, histogram);
  }

  /// This form builds only some of the panel's columns.
  void begin(std::size_t panel, Range columns, const Gradients& gradients, Cell* histogram) {
    panel_index_ = panel;
    panel_ = &store_->layout().panels[panel];
    columns_ = columns;
    gradients_ = gradients;
    histogram_ = histogram;
    if (panel_->storage == Storage::lists) {
      std::fill_n(histogram + panel_->cells.begin, panel_->cells.size(), Cell{});
      total_ = Cell{};
      return;
    }
    tally_stride_ =
        panel_->storage == Storage::bytes ? byte_tally_stride : round_up(panel_->codes, 8) + 4;
    const std::size_t needed = batch_rows + panel_->columns.size() * tally_stride_;
    choose_columns();
    if (memory_.size() < needed) {
      memory_ = Buffer<Cell>(needed);
      is_clean_ = false;
    }
    // The tallies are also left unclean by a job that threw between `begin` and `finish`.
    if (!std::exchange(is_clean_, false)) std::fill_n(tally(), memory_.size() - batch_rows, Cell{});
  }

  /// `rows` rise.
  void add(std::span<const Row> rows) {
    if (rows.empty()) return;
    if (panel_->storage == Storage::lists) {
      Cell* cells = histogram_ + panel_->cells.begin;
      total_ += std::visit(
          [&]<class Entry>(const PackedLists<Entry>& lists) {
            return SPINNEY_KERNEL(isa_, add_listed_rows<Entry>)(lists, gradients_, rows, cells);
          },
          store_->lists(panel_index_).cells_of_row);
      return;
    }
    const Range span{rows.front(), rows.back() + std::size_t{1}};
    const std::span<const std::uint32_t> chosen(chosen_.data(), chosen_count_);
    store_->with_codes(panel_index_, [&]<class Code>(const Codes<Code>& all) {
      if (chosen.empty()) return;
      const Codes<Code> codes = all.part(columns_.begin - panel_->columns.begin, columns_.size());
      if (span.size() == rows.size() && goes_by_columns()) {
        SPINNEY_KERNEL(isa_, add_consecutive_rows<Code>)
        (codes, chosen, gradients_, span, memory_.data(), tally(), tally_stride_);
      } else if (skips_columns()) {
        SPINNEY_KERNEL(isa_, add_to_chosen_columns<Code>)
        (codes, chosen, gradients_, rows, tally(), tally_stride_);
      } else {
        SPINNEY_KERNEL(isa_, add_scattered_rows<Code>)
        (codes, gradients_, rows, tally(), tally_stride_);
      }
    });
  }

  void finish() {
    const Layout& layout = store_->layout();
    if (panel_->storage == Storage::lists) {
      // A common bin holds what the other bins lack. Whatever padding added to it cancels.
      for (std::size_t s = panel_->slots.begin; s < panel_->slots.end; ++s) {
        const Slot& slot = layout.slots[s];
        Cell* bins = histogram_ + slot.first_cell;
        bins[slot.common_bin] += total_ - std::accumulate(bins, bins + slot.bins, Cell{});
      }
    }
    for (std::size_t c = 0, next = 0; c < columns_.size() && panel_->storage != Storage::lists;
         ++c) {
      const bool is_chosen = next < chosen_count_ && chosen_[next] == c;
      next += is_chosen ? 1 : 0;
      if (!is_chosen && skips_columns()) continue;
      const Range slots = layout.columns[columns_.begin + c].slots;
      SPINNEY_KERNEL(isa_, separate_column)
      ({&layout.slots[slots.begin], slots.size()}, tally() + c * tally_stride_, histogram_);
    }
    is_clean_ |= panel_->storage != Storage::lists;
  }

 private:
  Cell* tally() { return memory_.data() + batch_rows; }

  /// Whether consecutive rows are added a few columns at a time. An update waits some 10 cycles for
  /// the last one to the same cell, so where many columns are skewed it is quicker to take whole
  /// rows.
  [[nodiscard]] bool goes_by_columns() const {
    return skips_columns() || 6 * panel_->skewed_columns < panel_->columns.size();
  }

  /// Whether it pays to leave out the columns that were not chosen.
  [[nodiscard]] bool skips_columns() const { return 4 * chosen_count_ <= 3 * columns_.size(); }

  void choose_columns() {
    chosen_count_ = 0;
    for (std::uint32_t c = 0; c < columns_.size(); ++c) {
      const Range slots = store_->layout().columns[columns_.begin + c].slots;
      bool wanted = gradients_.wanted.empty();
      for (std::size_t s = slots.begin; s < slots.end && !wanted; ++s) {
        wanted = gradients_.wanted[s] != 0;
      }
      if (wanted) chosen_[chosen_count_++] = c;
    }
  }

  const BinStore* store_;
  Isa isa_;
  std::size_t panel_index_ = 0;
  const Panel* panel_ = nullptr;
  Range columns_;
  Gradients gradients_;
  Cell* histogram_ = nullptr;
  Cell total_ = {};
  std::size_t tally_stride_ = 0;
  std::array<std::uint32_t, Layout::max_panel_columns> chosen_ = {};
  std::size_t chosen_count_ = 0;
  bool is_clean_ = false;
  Buffer<Cell> memory_;  // a batch of rows' cells, then the tallies
};

}  // namespace spinney::detail
