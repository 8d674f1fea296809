#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/base/range.hpp"

namespace spinney::detail {

/// A view of the caller's compressed rows or columns. Their types end here, so what reads them is
/// compiled once. Rows with `int` indices are read in place, and other forms a chunk at a time.
class SparseTable {
 public:
  template <class Matrix>
  explicit SparseTable(const Matrix& matrix)
      : rows(to_size(matrix.rows())),
        columns(to_size(matrix.cols())),
        entries(to_size(matrix.nonZeros())),
        holds_floats(std::is_same_v<typename Matrix::Scalar, float>),
        row_major_(Matrix::IsRowMajor),
        has_int_indices_(std::is_same_v<typename Matrix::StorageIndex, int>),
        values_(matrix.valuePtr()),
        inner_(matrix.innerIndexPtr()),
        outer_(matrix.outerIndexPtr()),
        counts_(matrix.innerNonZeroPtr()),
        walk_(walk<typename Matrix::Scalar, typename Matrix::StorageIndex>) {}

  std::size_t rows;
  std::size_t columns;
  std::size_t entries;
  bool holds_floats;

  /// Calls `visit(i, column, value)` for each entry of each row `wanted[i]`, which must rise.
  /// A row's entries come in order of column, and a column's in order of row.
  template <class Visit>
  void for_each_entry(std::span<const Row> wanted, const Visit& visit) const {
    if (row_major_ && has_int_indices_) {
      const auto* inner = static_cast<const int*>(inner_);
      const auto* floats = holds_floats ? static_cast<const float*>(values_) : nullptr;
      const auto* doubles = static_cast<const double*>(values_);
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        const Range own = entries_of<int>(wanted[i]);
        for (std::size_t e = own.begin; e < own.end; ++e) {
          visit(i, to_size(inner[e]), floats != nullptr ? floats[e] : doubles[e]);
        }
      }
      return;
    }
    const auto visit_chunk = [&visit](std::span<const Entry> chunk) {
      for (const Entry entry : chunk) visit(entry.place, entry.column, entry.value);
    };
    if (!wanted.empty()) walk_(*this, wanted, visit_chunk);
  }

  /// The rows to visit at once. By columns, each visit searches every column, so it should
  /// cover several entries of each.
  [[nodiscard]] std::size_t rows_per_visit() const {
    return row_major_ ? 1024 : std::max<std::size_t>(1024, 16 * columns * rows / (entries + 1));
  }

 private:
  struct Entry {
    Row place;
    std::uint32_t column;
    double value;
  };
  using Sink = Callback<void(std::span<const Entry>)>;

  /// A line is a row, or a column if the table is stored by columns.
  template <class Index>
  [[nodiscard]] Range entries_of(std::size_t line) const {
    const auto* outer = static_cast<const Index*>(outer_);
    const auto* counts = static_cast<const Index*>(counts_);
    return {to_size(outer[line]),
            to_size(counts != nullptr ? outer[line] + counts[line] : outer[line + 1])};
  }

  template <class Scalar, class Index>
  static void walk(const SparseTable& table, std::span<const Row> wanted, Sink sink) {
    const auto* values = static_cast<const Scalar*>(table.values_);
    const auto* inner = static_cast<const Index*>(table.inner_);

    std::array<Entry, 256> chunk;
    std::size_t held = 0;
    const auto emit = [&](Row place, std::size_t column, std::size_t entry) {
      chunk[held++] = {place, static_cast<std::uint32_t>(column), values[entry]};
      if (held == chunk.size()) sink({chunk.data(), std::exchange(held, 0)});
    };
    if (table.row_major_) {
      for (Row i = 0; i < wanted.size(); ++i) {
        const Range own = table.entries_of<Index>(wanted[i]);
        for (std::size_t e = own.begin; e < own.end; ++e) emit(i, to_size(inner[e]), e);
      }
      return sink({chunk.data(), held});
    }
    constexpr Row unwanted = ~Row{0};
    const auto first = static_cast<Index>(wanted.front());
    const auto last = static_cast<Index>(wanted.back());
    std::vector<Row> place_of(wanted.back() - wanted.front() + 1, unwanted);
    for (Row i = 0; i < wanted.size(); ++i) place_of[wanted[i] - wanted.front()] = i;
    for (std::size_t column = 0; column < table.columns; ++column) {
      const Range own = table.entries_of<Index>(column);
      const Index* end = inner + own.end;
      for (const Index* at = std::lower_bound(inner + own.begin, end, first);
           at != end && *at <= last; ++at) {
        const Row place = place_of[to_size(*at - first)];
        if (place != unwanted) emit(place, column, to_size(at - inner));
      }
    }
    sink({chunk.data(), held});
  }

  bool row_major_;
  bool has_int_indices_;
  const void* values_;
  const void* inner_;
  const void* outer_;
  /// The entries in use in each row or column; null when there are no gaps.
  const void* counts_;
  void (*walk_)(const SparseTable&, std::span<const Row>, Sink);
};

}  // namespace spinney::detail
