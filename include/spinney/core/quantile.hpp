#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spinney/core/key.hpp"
#include "spinney/core/math.hpp"

namespace spinney::detail {

struct WeightedValue {
  double value;
  double weight;
};

/// The q that makes the sum of weight * (value > q ? level : 1 - level) * |value - q| least: the
/// first value at which the running weight passes `level` of the total. Where the running weight
/// meets that exactly, any q up to the next value would do, and it takes the middle.
///
/// Weights are rounded to 2^-30 of the greatest, so their sums are exact in any order. The value is
/// found a byte at a time, from the top. `items` is not empty, and is overwritten.
inline double weighted_quantile(std::span<WeightedValue> items, double level) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  const auto rank_of = [](double x) { return static_cast<std::uint64_t>(key_of(x)) ^ sign; };
  double heaviest = 0;
  for (const WeightedValue& item : items) heaviest = std::max(heaviest, item.weight);
  const double scale = math::power_of_two(std::min(1023, 30 - math::exponent_of(heaviest)));
  const auto units = [scale](const WeightedValue& item) {
    return std::max<std::int64_t>(1, static_cast<std::int64_t>(item.weight * scale));
  };
  std::int64_t total = 0;
  for (const WeightedValue& item : items) total += units(item);
  const double exactly = math::product(level, static_cast<double>(total));
  const auto wanted =
      std::clamp<std::int64_t>(static_cast<std::int64_t>(std::ceil(exactly)), 1, total);

  std::int64_t below = 0;  // the weight of the lower values that have been dropped
  std::uint64_t next = ~std::uint64_t{0};
  for (int shift = 56; shift >= 0 && items.size() > 1; shift -= 8) {
    std::array<std::int64_t, 256> weights{};
    for (const WeightedValue& item : items)
      weights[rank_of(item.value) >> shift & 255] += units(item);
    std::size_t byte = 0;
    while (below + weights[byte] < wanted) below += weights[byte++];
    std::size_t kept = 0;
    for (const WeightedValue item : items) {
      const std::uint64_t rank = rank_of(item.value);
      const std::size_t own = rank >> shift & 255;
      next = std::min(next, rank | -static_cast<std::uint64_t>(own <= byte));
      items[kept] = item;
      kept += own == byte ? 1 : 0;
    }
    items = items.first(kept);
  }
  const double found = from_key<double>(key_of(items[0].value));  // -0 is 0
  for (const WeightedValue& item : items) below += units(item);
  if (static_cast<double>(below) != exactly || below == total) return found;
  const double above = from_key<double>(static_cast<std::int64_t>(next ^ sign));
  return math::sum(math::product(0.5, found), math::product(0.5, above));
}

}  // namespace spinney::detail
