#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "spinney/base/range.hpp"

namespace spinney::detail {

/// What a stream of random numbers is for, so that no two uses share one.
enum class Purpose : std::uint64_t {
  bin_sample = 1,
  row_sample = 2,
  threshold_sample = 3,
  shuffle = 4,
  report_sample = 5,
  tree_features = 6,
  node_features = 7,
  folds = 8,
  dither = 9,
  random_cuts = 10,
  sketch = 11,
};

/// A bijection in which each input bit flips about half of the output bits (SplitMix64's).
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Random numbers addressed by position. Having no state, they do not depend on who draws first.
class RandomStream {
 public:
  constexpr RandomStream(std::uint64_t seed, Purpose purpose, std::uint64_t tree = 0)
      : key_(scramble(scramble(scramble(seed) + static_cast<std::uint64_t>(purpose)) + tree)) {}

  constexpr std::uint64_t operator[](std::uint64_t position) const {
    return scramble(key_ + position * 0x9e3779b97f4a7c15);
  }

  /// One of the [0, total) from stratum `index` of `strata` equal strata, for strata <= total.
  [[nodiscard]] constexpr std::uint64_t stratified(std::uint64_t index, std::uint64_t strata,
                                                   std::uint64_t total) const {
    const std::uint64_t begin = total * index / strata;
    return begin + (*this)[index] % (total * (index + 1) / strata - begin);
  }

  /// The strata whose pick lies within `range`.
  [[nodiscard]] constexpr Range strata_within(Range range, std::uint64_t strata,
                                              std::uint64_t total) const {
    const auto first_from = [&](std::uint64_t item) {
      std::uint64_t index = item * strata / total;
      while (index < strata && stratified(index, strata, total) < item) ++index;
      return index;
    };
    return {first_from(range.begin), first_from(range.end)};
  }

 private:
  std::uint64_t key_;
};

/// Fisher and Yates's shuffle.
inline std::vector<double> shuffled(std::vector<double> values, const RandomStream& random) {
  for (std::size_t i = 1; i < values.size(); ++i) std::swap(values[i], values[random[i] % (i + 1)]);
  return values;
}

}  // namespace spinney::detail
