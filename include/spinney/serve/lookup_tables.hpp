#pragma once

// Derives the columns of a block of rows. A lookup whose keys are dense enough gets a table with a
// cell for every code or pair of codes, which takes the place of a search for each row. The plain
// twin is `derive_columns`.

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
  /// The forest must outlive this.
  [[gnu::cold]] explicit LookupTables(const Forest& forest)
      : forest_(&forest), tables_(forest.derived.size()) {
    for (std::size_t d = 0; d < tables_.size(); ++d) {
      if (forest.derived[d].kind == Derivation::lookup) fill(forest.derived[d], tables_[d]);
    }
  }

  /// Completes a table whose inputs are filled. Its columns are padded to whole vectors.
  void derive_block(double* table, std::size_t stride, std::size_t rows, Isa isa) const {
    double* out = table + forest_->schema.features.size() * stride;
    for (std::size_t d = 0; d < tables_.size(); ++d, out += stride) {
      const DerivedColumn& column = forest_->derived[d];
      if (tables_[d].places.empty()) {
        derive(column, table, stride, rows, out);
        continue;
      }
      alignas(64) std::array<std::int32_t, rows_in_block> cells{};
      for (std::size_t s = 0; s < column.sources.size(); ++s) {
        const auto append_codes = SPINNEY_KERNEL(isa, append_codes);
        append_codes(table + column.sources[s] * stride, rows, tables_[d].limits[s], cells.data());
      }
      const std::uint16_t* const places = tables_[d].places.data();
      const double* const numbers = column.numbers.data();
#pragma GCC unroll 4
      for (std::size_t i = 0; i < rows; ++i) out[i] = numbers[places[cells[i]]];
    }
  }

 private:
  struct Table {
    /// For each source, one more than the highest code in the keys.
    std::array<std::int32_t, 2> limits = {};
    /// For each cell, the place of its number. It is empty if the column has no table.
    std::vector<std::uint16_t> places;
  };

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
