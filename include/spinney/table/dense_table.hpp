#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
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

  /// How many neighbouring columns are worth reading together: those that share a cache line.
  [[nodiscard]] std::size_t columns_together() const {
    return column_stride == 1 ? 64 / sizeof(Scalar) : 1;
  }

  /// Writes `wanted` columns of the `chosen` rows to `out`, a column every `stride` places.
  template <class Out>
  void read(std::span<const Row> chosen, Range wanted, Out* out, std::size_t stride) const {
    const bool has_tiles = column_stride == 1 && wanted.size() >= 4 && chosen.size() >= 4;
    if (has_tiles) return read_tiles(chosen, wanted, out, stride);
    for (std::size_t j = wanted.begin; j < wanted.end; ++j, out += stride) {
      const Scalar* top = address(0, j);
      const std::ptrdiff_t step = row_stride;
      const std::size_t count = chosen.size();
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i) out[i] = top[chosen[i] * step];
    }
  }

 private:
  /// Turns four rows by four columns at a time. The last tiles overlap those before them.
  template <class Out>
  void read_tiles(std::span<const Row> chosen, Range wanted, Out* out, std::size_t stride) const {
    using Four [[gnu::vector_size(4 * sizeof(Scalar))]] = Scalar;
    using FourOut [[gnu::vector_size(4 * sizeof(Out))]] = Out;
    const DenseTable table = *this;
    const std::size_t width = wanted.size();
    for (std::size_t next = 0; next < chosen.size(); next += 4) {
      const std::size_t i = std::min(next, chosen.size() - 4);
      std::array<const Scalar*, 4> from;
#pragma GCC unroll 4
      for (std::size_t r = 0; r < 4; ++r) {
        from[r] = table.address(chosen[i + r], wanted.begin);
        const Row later = chosen[std::min(i + r + 24, chosen.size() - 1)];
        __builtin_prefetch(table.address(later, wanted.begin));
        __builtin_prefetch(table.address(later, wanted.end - 1));
      }
      for (std::size_t first = 0; first < width; first += 4) {
        const std::size_t j = std::min(first, width - 4);
        Four a, b, c, d;
        std::memcpy(&a, from[0] + j, sizeof a);
        std::memcpy(&b, from[1] + j, sizeof b);
        std::memcpy(&c, from[2] + j, sizeof c);
        std::memcpy(&d, from[3] + j, sizeof d);
        const Four low_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
        const Four low_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
        const Four high_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
        const Four high_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
        const auto put = [&](std::size_t column, const Four& values) {
          const FourOut converted = __builtin_convertvector(values, FourOut);
          std::memcpy(out + (j + column) * stride + i, &converted, sizeof converted);
        };
        put(0, __builtin_shufflevector(low_ab, low_cd, 0, 1, 4, 5));
        put(1, __builtin_shufflevector(low_ab, low_cd, 2, 3, 6, 7));
        put(2, __builtin_shufflevector(high_ab, high_cd, 0, 1, 4, 5));
        put(3, __builtin_shufflevector(high_ab, high_cd, 2, 3, 6, 7));
      }
    }
  }
};

}  // namespace spinney::detail
