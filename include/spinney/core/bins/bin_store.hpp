#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/base/parallel/packed_lists.hpp"
#include "spinney/core/bins/layout.hpp"

namespace spinney::detail {

/// One panel's codes, stored twice: a split reads one column of many rows, and a leaf's histogram
/// reads all columns of scattered rows.
template <class Code>
struct Codes {
  Code* by_column = nullptr;
  Code* by_row = nullptr;
  std::size_t columns = 0;
  std::size_t column_stride = 0;
  /// A power of two, so that a row never straddles two cache lines.
  std::size_t row_stride = 0;

  [[nodiscard]] Code* column(std::size_t index) const { return by_column + index * column_stride; }

  [[nodiscard]] Codes part(std::size_t first, std::size_t count) const {
    return {column(first), by_row + first, count, column_stride, row_stride};
  }
};

/// One panel's listed cells, counted from the panel's first, and likewise stored twice.
struct Lists {
  /// Rows' lists are padded to whole groups with a common bin's cell, which spares the loop over
  /// a list most of its mispredicted branches.
  static constexpr std::size_t group = 4;

  std::variant<PackedLists<std::uint16_t>, PackedLists<std::uint32_t>> cells_of_row;
  PackedLists<Row> rows_of_cell;
};

/// The binned table.
class BinStore {
 public:
  BinStore() = default;

  /// Makes room for the codes, which the encoder then writes.
  BinStore(Layout layout, std::size_t rows)
      : layout_(std::move(layout)), rows_(rows), lists_(layout_.panels.size()) {
    allocate(Storage::bytes, bytes_);
    allocate(Storage::words, words_);
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] const Lists& lists(std::size_t panel) const { return lists_[panel]; }
  [[nodiscard]] Lists& lists(std::size_t panel) { return lists_[panel]; }

  [[nodiscard]] const Codes<std::uint8_t>& byte_codes(std::size_t panel) const {
    return bytes_.panels[panel];
  }

  /// Calls `use(codes)` for a panel of bytes or of words.
  template <class Use>
  decltype(auto) with_codes(std::size_t panel, const Use& use) const {
    if (layout_.panels[panel].storage == Storage::bytes) return use(bytes_.panels[panel]);
    return use(words_.panels[panel]);
  }

 private:
  template <class Code>
  struct Arena {
    Buffer<Code> memory;
    std::vector<Codes<Code>> panels;
  };

  template <class Code>
  void allocate(Storage storage, Arena<Code>& arena) {
    // An odd number of cache lines keeps the columns of a row out of one cache set.
    const std::size_t stride = round_up(rows_, 128) + 64;
    arena.panels.resize(layout_.panels.size());
    std::size_t total = 0;
    for (std::size_t p = 0; p < layout_.panels.size(); ++p) {
      if (layout_.panels[p].storage != storage) continue;
      const std::size_t columns = layout_.panels[p].columns.size();
      arena.panels[p] = {nullptr, nullptr, columns, stride, std::bit_ceil(columns)};
      total += (columns + arena.panels[p].row_stride) * stride;
    }
    arena.memory = Buffer<Code>(total);
    Code* next = arena.memory.data();
    for (Codes<Code>& codes : arena.panels) {
      codes.by_column = next;
      codes.by_row = next + codes.columns * stride;
      next = codes.by_row + codes.row_stride * stride;
    }
  }

  Layout layout_;
  std::size_t rows_ = 0;
  Arena<std::uint8_t> bytes_;
  Arena<std::uint16_t> words_;
  std::vector<Lists> lists_;
};

}  // namespace spinney::detail
