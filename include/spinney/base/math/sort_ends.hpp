#pragma once

// A quicksort with no branch on a key. On the few hundred keys in no order that a split search
// meets, the standard algorithms spend most of their time on mispredicted comparisons.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace spinney::detail {

/// Each of a few distinct keys goes to the place that the number of lesser ones gives.
inline void sort_by_counting(std::span<std::int64_t> keys) {
  std::array<std::int64_t, 12> all;
  all.fill(INT64_MAX);
  for (std::size_t i = 0; i < keys.size(); ++i) all[i] = keys[i];
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::size_t lesser = 0;
#pragma GCC unroll 12
    for (const std::int64_t other : all) lesser += other < all[i] ? 1 : 0;
    keys[lesser] = all[i];
  }
}

/// Puts the first `low` and the last `high` of some distinct keys in their sorted places.
inline void sort_ends(std::span<std::int64_t> keys, std::size_t low, std::size_t high) {
  if (low + high == 0 || keys.size() < 2) return;
  if (keys.size() <= 12) return sort_by_counting(keys);
  const std::size_t quarter = keys.size() / 4;
  const auto [a, b] = std::minmax({keys[quarter], keys[3 * quarter]});
  const std::int64_t pivot = std::clamp(keys[2 * quarter], a, b);
  std::size_t lesser = 0;
  for (std::int64_t& place : keys) {
    const std::int64_t key = place;
    place = keys[lesser];
    keys[lesser] = key;
    lesser += key < pivot ? 1 : 0;
  }
  const std::size_t rest = keys.size() - lesser;
  sort_ends(keys.first(lesser), low, high - std::min(high, rest));
  sort_ends(keys.last(rest), low - std::min(low, lesser), high);
}

}  // namespace spinney::detail
