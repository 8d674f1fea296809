#pragma once

// Shortening and joining lists of derived columns. Each list follows the same `inputs` columns, and
// each function returns the new number of every old column.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/model/derived.hpp"

namespace spinney::detail {

/// Keeps the `wanted` columns, and those that they are derived from.
inline std::vector<std::uint32_t> keep_columns(std::vector<DerivedColumn>& derived,
                                               std::size_t inputs,
                                               std::span<const std::uint32_t> wanted) {
  std::vector<bool> is_kept(inputs + derived.size());
  for (const std::uint32_t j : wanted) is_kept[j] = true;
  for (std::size_t j = is_kept.size(); j-- > inputs;) {
    if (!is_kept[j]) continue;
    for (const std::uint32_t source : derived[j - inputs].sources) is_kept[source] = true;
  }
  std::vector<std::uint32_t> numbers = rows_in({0, is_kept.size()});
  for (std::size_t j = inputs; DerivedColumn & column : std::exchange(derived, {})) {
    numbers[j] = static_cast<std::uint32_t>(inputs + derived.size());
    for (std::uint32_t& source : column.sources) source = numbers[source];
    if (is_kept[j++]) derived.push_back(std::move(column));
  }
  return numbers;
}

/// Appends those of `more` that are not there yet.
inline std::vector<std::uint32_t> join_columns(std::vector<DerivedColumn>& derived,
                                               std::size_t inputs,
                                               std::span<const DerivedColumn> more) {
  std::vector<std::uint32_t> numbers = rows_in({0, inputs});
  for (DerivedColumn column : more) {
    for (std::uint32_t& source : column.sources) source = numbers[source];
    const std::size_t place = to_size(std::ranges::find(derived, column) - derived.begin());
    numbers.push_back(static_cast<std::uint32_t>(inputs + place));
    if (place == derived.size()) derived.push_back(std::move(column));
  }
  return numbers;
}

}  // namespace spinney::detail
