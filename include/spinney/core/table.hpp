#pragma once

// Views of the caller's Eigen matrices. They copy nothing and keep the caller's scalar type.

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "spinney/core/range.hpp"

namespace spinney::detail {

template <class Scalar>
struct DenseTable {
  static constexpr bool is_sparse = false;

  const Scalar* data;
  std::size_t rows;
  std::size_t columns;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;

  [[nodiscard]] const Scalar* address(std::size_t row, std::size_t column) const {
    return data + static_cast<std::ptrdiff_t>(row) * row_stride +
           static_cast<std::ptrdiff_t>(column) * column_stride;
  }
  Scalar operator()(std::size_t row, std::size_t column) const { return *address(row, column); }

  void read_column(std::size_t column, std::span<const Row> wanted, double* out) const {
    const Scalar* top = address(0, column);
    const std::ptrdiff_t stride = row_stride;
    const std::size_t count = wanted.size();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) out[i] = top[wanted[i] * stride];
  }
};

/// Compressed rows or columns. An absent entry is 0.
template <class Scalar, class Index>
struct SparseTable {
  static constexpr bool is_sparse = true;

  const Scalar* values;
  const Index* inner;
  const Index* outer;
  /// The entries in use in each row or column; null when there are no gaps.
  const Index* counts;
  std::size_t rows;
  std::size_t columns;
  std::size_t entries;
  bool row_major;

  /// Calls `visit(i, column, value)` for each entry of each row `wanted[i]`, which must rise.
  /// A row's entries come in order of column, and a column's in order of row.
  template <class Visit>
  void for_each_entry(std::span<const Row> wanted, const Visit& visit) const {
    if (wanted.empty()) return;
    if (row_major) {
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        const Index end = end_of(wanted[i]);
        for (Index e = outer[wanted[i]]; e < end; ++e) visit(i, to_size(inner[e]), values[e]);
      }
      return;
    }
    constexpr Row unwanted = ~Row{0};
    const auto first = static_cast<Index>(wanted.front());
    const auto last = static_cast<Index>(wanted.back());
    std::vector<Row> position(wanted.back() - wanted.front() + 1, unwanted);
    for (Row i = 0; i < wanted.size(); ++i) position[wanted[i] - wanted.front()] = i;
    for (std::size_t column = 0; column < columns; ++column) {
      const Index* end = inner + end_of(column);
      for (const Index* row = std::lower_bound(inner + outer[column], end, first);
           row != end && *row <= last; ++row) {
        const Row i = position[to_size(*row - first)];
        if (i != unwanted) visit(i, column, values[row - inner]);
      }
    }
  }

  /// The rows to visit at once. By columns, each visit searches every column, so it should
  /// cover several entries of each.
  [[nodiscard]] std::size_t rows_per_visit() const {
    return row_major ? 1024 : std::max<std::size_t>(1024, 16 * columns * rows / (entries + 1));
  }

  [[nodiscard]] Index end_of(std::size_t line) const {
    return counts != nullptr ? outer[line] + counts[line] : outer[line + 1];
  }
};

/// Calls `use(table)` with a view of `matrix`. Only an expression with no storage is evaluated.
template <class Derived, class Use>
decltype(auto) with_table(const Eigen::EigenBase<Derived>& base, const Use& use) {
  using Scalar = std::remove_const_t<typename Derived::Scalar>;
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                "features must be float or double: use X.cast<double>()");
  const Derived& matrix = base.derived();
  const auto rows = static_cast<std::size_t>(matrix.rows());
  const auto columns = static_cast<std::size_t>(matrix.cols());
  if constexpr ((Derived::Flags & Eigen::CompressedAccessBit) != 0) {
#ifdef SPINNEY_COMPILED
    static_assert(std::is_same_v<typename Derived::StorageIndex, int> ||
                      std::is_same_v<typename Derived::StorageIndex, Eigen::Index>,
                  "the compiled library takes sparse matrices with int or Eigen::Index indices");
#endif
    return use(SparseTable<Scalar, typename Derived::StorageIndex>{
        matrix.valuePtr(), matrix.innerIndexPtr(), matrix.outerIndexPtr(), matrix.innerNonZeroPtr(),
        rows, columns, static_cast<std::size_t>(matrix.nonZeros()), bool{Derived::IsRowMajor}});
  } else if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0) {
    return use(
        DenseTable<Scalar>{matrix.data(), rows, columns, matrix.rowStride(), matrix.colStride()});
  } else {
    return with_table(typename Derived::PlainObject(matrix), use);
  }
}

}  // namespace spinney::detail
