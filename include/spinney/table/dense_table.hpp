#pragma once

#include <cstddef>
#include <span>

#include "spinney/base/range.hpp"

namespace spinney::detail {

/// A view of the caller's dense matrix, in its own scalar type.
template <class Scalar>
struct DenseTable {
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

}  // namespace spinney::detail
