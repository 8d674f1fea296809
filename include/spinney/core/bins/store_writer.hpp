#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/bins/bin_store.hpp"

namespace spinney::detail {

/// Fills a BinStore from bins. Blocks of rows are written in parallel, each by one `Block`.
class StoreWriter {
 public:
  /// Writes one block at a time; reusable. Rows are counted from the block's first.
  class alignas(64) Block {
   public:
    explicit Block(StoreWriter& writer) : writer_(&writer), entries_(layout().panels.size()) {}

    void open(std::size_t index) {
      index_ = index;
      rows_ = writer_->blocks_[index];
    }

    /// Starts every stored row of a slot in `first_bin(slot)`.
    template <class FirstBin>
    void start_in(const FirstBin& first_bin) {
      for (const Column& column : layout().columns) {
        unsigned code = 0;
        for (std::size_t s = column.slots.begin; s < column.slots.end; ++s) {
          code += first_bin(layout().slots[s]) * layout().slots[s].radix;
        }
        with_column(layout().slots[column.slots.begin],
                    [&](auto* codes) { std::fill_n(codes, rows_.size(), code); });
      }
    }

    /// Moves one row from bin `from` to bin `to`.
    void move(const Slot& slot, std::size_t row, unsigned from, unsigned to) {
      if (!is_listed(slot)) {
        with_column(slot, [&]<class Code>(Code* codes) {
          codes[row] += static_cast<Code>((to - from) * slot.radix);
        });
      } else if (to != slot.common_bin) {
        Entry& entry = entries_[slot.panel].emplace_back();
        entry.row = static_cast<Row>(row);
        entry.cell = first_cell(slot) + to;
      }
    }

    /// Moves all rows from bin 0 to `bins`.
    void fill(const Slot& slot, std::span<const std::uint32_t> bins) {
      if (!is_listed(slot)) {
        return with_column(
            slot, [&](auto* codes) { add_multiples(bins.data(), bins.size(), slot.radix, codes); });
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

    /// Fills the block with `rows` of a store that has the same layout.
    void copy(const BinStore& source, std::span<const Row> rows) {
      for (std::size_t p = 0; p < layout().panels.size(); ++p) {
        if (layout().panels[p].storage == Storage::lists) {
          std::visit([&](const auto& lists) { copy_lists(p, lists, rows); },
                     source.lists(p).cells_of_row);
          continue;
        }
        source.with_codes(p, [&](const auto& from) {
          writer_->store_.with_codes(p, [&](const auto& to) { copy_codes(from, to, rows); });
        });
      }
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

    /// It works in groups whose fixed size lets -O2 vectorise them.
    template <class Code>
    static void add_multiples(const std::uint32_t* __restrict bins, std::size_t count,
                              unsigned radix, Code* __restrict codes) {
      std::size_t first = 0;
      for (; first + 16 <= count; first += 16) {
        for (std::size_t i = 0; i < 16; ++i)
          codes[first + i] += static_cast<Code>(bins[first + i] * radix);
      }
      for (; first < count; ++first) codes[first] += static_cast<Code>(bins[first] * radix);
    }

    template <class From, class To>
    void copy_codes(const Codes<From>& from, const Codes<To>& to, std::span<const Row> rows) const {
      for (std::size_t c = 0; c < to.columns; ++c) {
        To* out = to.column(c) + rows_.begin;
        for (const From* column = from.column(c); const Row row : rows) {
          *out++ = static_cast<To>(column[row]);
        }
      }
    }

    template <class Cell>
    void copy_lists(std::size_t panel, const PackedLists<Cell>& lists, std::span<const Row> rows) {
      const std::uint32_t padding = writer_->padding_cell(panel);
      for (Row i = 0; i < rows.size(); ++i) {
        for (const Cell cell : lists[rows[i]]) {
          if (cell != padding) entries_[panel].push_back({i, cell});
        }
      }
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

    void sort_entries_by_row(std::size_t panel) {
      std::vector<Entry>& entries = entries_[panel];
      PackedLists<std::uint32_t>& sorted = writer_->block_lists_[panel][index_];
      std::vector<std::size_t> next(rows_.size());
      for (const Entry& entry : entries) ++next[entry.row];
      sorted.starts = Buffer<std::size_t>(rows_.size() + 1);
      sorted.starts[0] = 0;
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        sorted.starts[row + 1] = sorted.starts[row] + round_up(next[row], Lists::group);
        next[row] = sorted.starts[row];
      }
      sorted.values = Buffer<std::uint32_t>(sorted.starts[rows_.size()]);
      std::ranges::fill(sorted.values.span(), writer_->padding_cell(panel));
      for (const Entry& entry : entries) sorted.values[next[entry.row]++] = entry.cell;
      entries.clear();
    }

    StoreWriter* writer_;
    std::size_t index_ = 0;
    Range rows_;
    std::vector<std::vector<Entry>> entries_;  // by panel
  };

  StoreWriter(Layout layout, std::size_t rows)
      : store_(std::move(layout), rows), block_lists_(store_.layout().panels.size()) {}

  /// Calls `write_block(block, its rows)` for the next `rows`, cut every `block_rows`.
  template <class WriteBlock>
  void write(Range rows, std::size_t block_rows, Workers& workers, const WriteBlock& write_block) {
    const std::size_t first = blocks_.size();
    for (std::size_t row = rows.begin; row < rows.end; row += block_rows) {
      blocks_.push_back({row, std::min(rows.end, row + block_rows)});
    }
    for (std::size_t p = 0; p < block_lists_.size(); ++p) {
      if (layout().panels[p].storage == Storage::lists) block_lists_[p].resize(blocks_.size());
    }
    std::vector<Block> writers(workers.count(), Block(*this));
    workers.run(blocks_.size() - first, [&](std::size_t task, std::size_t worker) {
      writers[worker].open(first + task);
      write_block(writers[worker], blocks_[first + task]);
      writers[worker].close();
    });
  }

  [[nodiscard]] const Layout& layout() const { return store_.layout(); }

  /// Once every row is written.
  BinStore finish(Workers& workers) && {
    for (std::size_t p = 0; p < block_lists_.size(); ++p) {
      if (block_lists_[p].empty()) continue;
      const bool is_short = layout().panels[p].cells.size() <= 1 << 16;
      store_.lists(p) =
          is_short ? join_lists<std::uint16_t>(p, workers) : join_lists<std::uint32_t>(p, workers);
    }
    return std::move(store_);
  }

 private:
  [[nodiscard]] std::uint32_t padding_cell(std::size_t panel) const {
    return layout().slots[layout().panels[panel].slots.begin].common_bin;
  }

  template <class Entry>
  Lists join_lists(std::size_t panel, Workers& workers) {
    std::vector<PackedLists<std::uint32_t>>& blocks = block_lists_[panel];
    std::vector<std::size_t> offsets{0};
    for (const auto& block : blocks) offsets.push_back(offsets.back() + block.values.size());
    PackedLists<Entry> cells_of_row{Buffer<std::size_t>(store_.rows() + 1),
                                    Buffer<Entry>(offsets.back())};
    cells_of_row.starts[0] = 0;
    workers.run(blocks_.size(), [&](std::size_t b, std::size_t) {
      const Range rows = blocks_[b];
      const PackedLists<std::uint32_t> block = std::move(blocks[b]);
      std::ranges::copy(block.values.span(), cells_of_row.values.data() + offsets[b]);
      for (std::size_t i = 1; i <= rows.size(); ++i) {
        cells_of_row.starts[rows.begin + i] = offsets[b] + block.starts[i];
      }
    });

    const auto list_rows = [&, padding = padding_cell(panel)](Range rows, const auto& emit) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        for (const Entry cell : cells_of_row[row]) {
          if (cell != padding) emit(cell, static_cast<Row>(row));
        }
      }
    };
    auto rows_of_cell = group_by_key<Row>(store_.rows(), layout().panels[panel].cells.size(),
                                          offsets.back(), workers, list_rows);
    return {std::move(cells_of_row), std::move(rows_of_cell)};
  }

  BinStore store_;
  std::vector<Range> blocks_;
  std::vector<std::vector<PackedLists<std::uint32_t>>> block_lists_;  // by panel, then by block
};

/// `rows` rise.
inline BinStore copy_rows(const BinStore& source, std::span<const Row> rows, Workers& workers) {
  StoreWriter writer(source.layout(), rows.size());
  writer.write({0, rows.size()}, 4096, workers, [&](StoreWriter::Block& block, Range range) {
    block.copy(source, rows.subspan(range.begin, range.size()));
  });
  return std::move(writer).finish(workers);
}

}  // namespace spinney::detail
