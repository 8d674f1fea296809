#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/data/bin_store.hpp"

namespace spinney::detail {

/// Fills a BinStore from bins. Blocks of rows are written in parallel, each by one `Block`.
class StoreWriter {
 public:
  /// Writes one block at a time; reusable. Rows are counted from the block's first.
  class alignas(64) Block {
   public:
    explicit Block(StoreWriter& writer) : writer_(&writer), entries_(layout().panels.size()) {}

    /// Starts every stored row of a slot in `first_bin(slot)`.
    template <class FirstBin>
    void open(Range rows, const FirstBin& first_bin) {
      rows_ = rows;
      for (const Column& column : layout().columns) {
        unsigned code = 0;
        for (std::size_t s = column.slots.begin; s < column.slots.end; ++s) {
          code += first_bin(layout().slots[s]) * layout().slots[s].radix;
        }
        with_column(layout().slots[column.slots.begin],
                    [&](auto* codes) { std::fill_n(codes, rows.size(), code); });
      }
    }

    /// Moves one row from bin `from` to bin `to`.
    void move(const Slot& slot, std::size_t row, unsigned from, unsigned to) {
      if (!is_listed(slot)) {
        with_column(slot, [&](auto* codes) { codes[row] += (to - from) * slot.radix; });
      } else if (to != slot.common_bin) {
        entries_[slot.panel].push_back({static_cast<Row>(row), first_cell(slot) + to});
      }
    }

    /// Moves all rows from bin 0 to `bins`.
    void fill(const Slot& slot, std::span<const std::uint16_t> bins) {
      if (!is_listed(slot)) {
        return with_column(slot, [bins, radix = slot.radix](auto* codes) {
          for (std::size_t i = 0; i < bins.size(); ++i) codes[i] += bins[i] * radix;
        });
      }
      std::vector<Entry>& entries = entries_[slot.panel];
      std::size_t size = entries.size();
      entries.resize(size + bins.size());
      const std::uint32_t first = first_cell(slot);
      const std::uint32_t common = slot.common_bin;
      for (Row i = 0; i < bins.size(); ++i) {
        entries[size] = {i, first + bins[i]};
        size += bins[i] != common ? 1 : 0;
      }
      entries.resize(size);
    }

    void close() {
      for (std::size_t p = 0; p < layout().panels.size(); ++p) {
        if (layout().panels[p].storage == Storage::lists) {
          sort_entries_by_row(p);
        } else {
          writer_->store_.with_codes(p, [this](const auto& codes) { copy_to_rows(codes); });
        }
      }
    }

   private:
    struct Entry {
      Row row;
      std::uint32_t cell;
    };

    [[nodiscard]] const Layout& layout() const { return writer_->store_.layout(); }
    [[nodiscard]] bool is_listed(const Slot& slot) const {
      return layout().panels[slot.panel].storage == Storage::lists;
    }
    [[nodiscard]] std::uint32_t first_cell(const Slot& slot) const {
      return static_cast<std::uint32_t>(slot.first_cell - layout().panels[slot.panel].cells.begin);
    }

    template <class Use>
    void with_column(const Slot& slot, const Use& use) const {
      writer_->store_.with_codes(slot.panel, [&](const auto& codes) {
        use(codes.column(slot.column - layout().panels[slot.panel].columns.begin) + rows_.begin);
      });
    }

    template <class Code>
    void copy_to_rows(const Codes<Code> codes) const {
      constexpr std::size_t rows_in_cache = 256;
      for (std::size_t first = rows_.begin; first < rows_.end; first += rows_in_cache) {
        const std::size_t last = std::min(rows_.end, first + rows_in_cache);
        for (std::size_t c = 0; c < codes.columns; ++c) {
          const Code* column = codes.column(c);
#pragma GCC unroll 4
          for (std::size_t row = first; row < last; ++row) {
            codes.by_row[row * codes.row_stride + c] = column[row];
          }
        }
      }
    }

    /// Leaves each row's end, counted within the block, in the panel's starts.
    void sort_entries_by_row(std::size_t panel) {
      std::vector<Entry>& entries = entries_[panel];
      std::size_t* next = &writer_->store_.lists(panel).cells_of_row.starts[rows_.begin + 1];
      std::fill_n(next, rows_.size(), 0);
      for (const Entry& entry : entries) ++next[entry.row];
      std::exclusive_scan(next, next + rows_.size(), next, std::size_t{0});
      Buffer<std::uint32_t> cells(entries.size());
      for (const Entry& entry : entries) cells[next[entry.row]++] = entry.cell;
      writer_->block_cells_[panel][rows_.begin / writer_->block_rows_] = std::move(cells);
      entries.clear();
    }

    StoreWriter* writer_;
    Range rows_;
    std::vector<std::vector<Entry>> entries_;  // by panel
  };

  StoreWriter(Layout layout, std::size_t rows, std::size_t block_rows)
      : store_(std::move(layout), rows),
        block_rows_(block_rows),
        block_cells_(store_.layout().panels.size()) {
    for (std::size_t p = 0; p < block_cells_.size(); ++p) {
      if (store_.layout().panels[p].storage != Storage::lists) continue;
      store_.lists(p).cells_of_row.starts = Buffer<std::size_t>(rows + 1);
      block_cells_[p].resize(ceil_div(rows, block_rows));
    }
  }

  [[nodiscard]] const Layout& layout() const { return store_.layout(); }

  /// Once every block is closed.
  BinStore finish(Workers& workers) && {
    for (std::size_t p = 0; p < block_cells_.size(); ++p) {
      if (block_cells_[p].empty()) continue;
      Lists& lists = store_.lists(p);
      join_blocks(block_cells_[p], lists.cells_of_row, workers);
      lists.rows_of_cell = group_by_key<Row>(
          store_.rows(), layout().panels[p].cells.size(), lists.cells_of_row.values.size(), workers,
          [&](Range rows, const auto& emit) {
            for (std::size_t row = rows.begin; row < rows.end; ++row) {
              for (const std::uint32_t cell : lists.cells_of_row[row]) emit(cell, static_cast<Row>(row));
            }
          });
    }
    return std::move(store_);
  }

 private:
  void join_blocks(std::vector<Buffer<std::uint32_t>>& blocks, Groups<std::uint32_t>& joined,
                   Workers& workers) const {
    std::vector<std::size_t> offsets{0};
    for (const auto& block : blocks) offsets.push_back(offsets.back() + block.size());
    joined.values = Buffer<std::uint32_t>(offsets.back());
    joined.starts[0] = 0;
    workers.run_blocks(store_.rows(), block_rows_, [&](Range rows, std::size_t) {
      const std::size_t b = rows.begin / block_rows_;
      std::copy_n(blocks[b].data(), blocks[b].size(), joined.values.data() + offsets[b]);
      for (std::size_t row = rows.begin; row < rows.end; ++row) joined.starts[row + 1] += offsets[b];
    });
    blocks.clear();
  }

  BinStore store_;
  std::size_t block_rows_;
  std::vector<std::vector<Buffer<std::uint32_t>>> block_cells_;  // by panel, then by block
};

}  // namespace spinney::detail
