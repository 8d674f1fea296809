#pragma once

// Derives the columns of a block of rows. A lookup whose keys are dense enough gets a table with a
// cell for every code or pair of codes, which takes the place of a search for each row. Neighbours
// with the same keys find them once. A lookup that only trees read gives its bands straight away,
// and no numbers. The plain twin is `derive_columns`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/serve/band_columns.hpp"

#define SPINNEY_KERNELS "spinney/serve/lookup_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

template <class OnUse>
class LookupTables {
 public:
  /// Both must outlive this.
  [[gnu::cold]] LookupTables(const Forest& forest, BandColumns<OnUse>& columns)
      : forest_(&forest), tables_(forest.derived.size()) {
    std::vector<std::uint8_t> is_source(forest.derived.empty() ? 0 : forest.columns());
    for (const DerivedColumn& column : forest.derived) {
      for (const std::uint32_t source : column.sources) is_source[source] = 1;
    }
    const DerivedColumn* last = nullptr;
    for (std::size_t d = 0, j = forest.schema.features.size(); d < tables_.size(); ++d, ++j) {
      const DerivedColumn& column = forest.derived[d];
      if (column.kind != Derivation::lookup) continue;
      Table& table = tables_[d];
      table.has_last_keys =
          last != nullptr && last->sources == column.sources && last->keys == column.keys;
      last = &column;
      if (!table.has_last_keys) fill(column, table);
      if (is_source[j] != 0 || columns.columns_of(j).size() > most_strips) continue;
      columns.leave_out(j);
      table.strips = columns.columns_of(j);
      const std::size_t count = column.numbers.size();
      table.bytes =
          std::vector<std::uint8_t>(count * std::max<std::size_t>(table.strips.size(), 1));
      for (std::size_t k = 0; k < count; ++k)
        columns.write_bytes(j, column.numbers[k], &table.bytes[k], count);
    }
  }

  /// Completes a table whose inputs are filled, or the strips of `block` in its place. The table's
  /// columns are padded to whole vectors.
  void derive_block(double* table, std::size_t stride, std::size_t rows, Isa isa,
                    std::uint8_t* block) const {
    alignas(64) Places places;
    double* out = table + forest_->schema.features.size() * stride;
    for (std::size_t d = 0; d < tables_.size(); ++d, out += stride) {
      const DerivedColumn& column = forest_->derived[d];
      const Table& own = tables_[d];
      if (column.kind != Derivation::lookup) {
        derive(column, table, stride, rows, out);
        continue;
      }
      if (!own.has_last_keys) find_places(d, table, stride, rows, isa, places);
      if (own.bytes.empty()) gather(column.numbers.data(), places, rows, out);
      for (std::size_t s = 0; s < own.strips.size(); ++s)
        gather(&own.bytes[s * column.numbers.size()], places, rows,
               block + (own.strips.begin + s) * rows_in_block);
    }
  }

 private:
  static constexpr std::size_t most_strips = 8;

  /// For each row, the place of its number in a lookup.
  using Places = std::array<std::uint32_t, rows_in_block>;

  struct Table {
    bool has_last_keys = false;
    /// For each source, one more than the highest code in the keys.
    std::array<std::int32_t, 2> limits = {};
    /// For each cell, the place of its number. It is empty if the keys are searched.
    std::vector<std::uint16_t> places;
    /// By strip, and then by place. It is empty if the column gives numbers.
    std::vector<std::uint8_t> bytes;
    Range strips = {};
  };

  template <class Item>
  static void gather(const Item* items, const Places& places, std::size_t rows, Item* out) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows; ++i) out[i] = items[places[i]];
  }

  void find_places(std::size_t d, const double* table, std::size_t stride, std::size_t rows,
                   Isa isa, Places& places) const {
    const DerivedColumn& column = forest_->derived[d];
    const Table& own = tables_[d];
    if (own.places.empty()) {
      for (std::size_t i = 0; i < rows; ++i)
        places[i] = static_cast<std::uint32_t>(
            place_of_key(column.keys, key_of(column.sources, table, stride, i)));
      return;
    }
    places.fill(0);
    for (std::size_t s = 0; s < column.sources.size(); ++s) {
      const auto append_codes = SPINNEY_KERNEL(isa, append_codes);
      append_codes(table + column.sources[s] * stride, rows, own.limits[s], places.data());
    }
    const std::uint16_t* const of_cells = own.places.data();
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows; ++i) places[i] = of_cells[places[i]];
  }

  static void fill(const DerivedColumn& column, Table& table) {
    const std::size_t sources = column.sources.size();
    const std::size_t keys = column.keys.size();
    const auto code_in = [sources](std::uint64_t key, std::size_t s) {
      return s + 1 < sources ? key >> 32 : sources == 1 ? key : key & 0xffffffff;
    };
    std::size_t cells = 1;
    for (std::size_t s = 0; s < sources; ++s) {
      for (const std::uint64_t key : column.keys) {
        if (code_in(key, s) > no_category) return;
        if (code_in(key, s) == no_category) continue;
        table.limits[s] = std::max(table.limits[s], static_cast<std::int32_t>(code_in(key, s) + 1));
      }
      cells *= to_size(table.limits[s] + 2);
    }
    if (keys > UINT16_MAX || cells > 4096 + 64 * keys) return;
    table.places = std::vector<std::uint16_t>(cells, static_cast<std::uint16_t>(keys));
    for (std::size_t k = 0; k < keys; ++k) {
      std::size_t cell = 0;
      for (std::size_t s = 0; s < sources; ++s) {
        const std::size_t uncoded = to_size(table.limits[s] + 1);
        const std::uint64_t code = code_in(column.keys[k], s);
        cell = cell * (uncoded + 1) + (code == no_category ? uncoded : code);
      }
      table.places[cell] = static_cast<std::uint16_t>(k);
    }
  }

  const Forest* forest_;
  std::vector<Table> tables_;
};

}  // namespace spinney::detail
