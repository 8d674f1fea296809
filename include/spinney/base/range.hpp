#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace spinney::detail {

/// A row's number in a dataset.
using Row = std::uint32_t;

/// The half-open range [begin, end).
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] constexpr std::size_t size() const { return end - begin; }
};

/// A count or a place that is known not to be negative.
constexpr std::size_t to_size(std::ptrdiff_t number) { return static_cast<std::size_t>(number); }

constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
constexpr std::size_t round_up(std::size_t a, std::size_t step) { return ceil_div(a, step) * step; }

/// Block `index` of [0, total), cut every `block_size`.
constexpr Range nth_block(std::size_t index, std::size_t block_size, std::size_t total) {
  return {index * block_size, std::min(total, (index + 1) * block_size)};
}

/// Share `index` of [0, total), cut into `shares` nearly equal parts.
constexpr Range nth_share(std::size_t index, std::size_t shares, std::size_t total) {
  return {total * index / shares, total * (index + 1) / shares};
}

inline std::vector<Row> rows_in(Range range) {
  std::vector<Row> rows(range.size());
  std::iota(rows.begin(), rows.end(), static_cast<Row>(range.begin));
  return rows;
}

}  // namespace spinney::detail
