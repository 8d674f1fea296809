#pragma once

// CatBoost files its category statistics under keys. A key starts at 0, and takes in each value v
// of a combination as key = M (key + M v) mod 2^64. So it is a weighted sum of the values, and they
// can be found again by meeting in the middle: the sums of some factors are stored, and each sum of
// the others is subtracted from the key and looked up.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "spinney/base/math/math.hpp"

namespace spinney::detail::catboost {

inline constexpr std::uint64_t key_multiplier = 0x4906ba494954cb65;

constexpr std::uint64_t key_of_one(std::uint64_t value) {
  return key_multiplier * key_multiplier * value;
}

/// One part of a combination: a column of codes, and the value that a key takes in for each.
struct Factor {
  std::uint32_t column = 0;
  std::span<const std::uint64_t> values = {};
};

class KeySearch {
 public:
  /// The work of keeping an entry in memory, where a look-up is 1.
  static constexpr double steps_to_store = 16;
  static constexpr double most_sums = 1 << 24;

  /// Stores the largest factors, for as long as that saves work.
  KeySearch(std::span<const Factor> factors, std::size_t keys)
      : factors_(factors), keys_(static_cast<double>(keys)) {
    std::vector<std::size_t> by_size(factors.size());
    std::iota(by_size.begin(), by_size.end(), std::size_t{0});
    std::ranges::stable_sort(by_size, [&](auto a, auto b) { return size_of(a) > size_of(b); });
    tried_ = by_size;
    for (const std::size_t factor : by_size) {
      KeySearch other = *this;
      std::erase(other.tried_, factor);
      other.stored_.push_back(factor);
      if (other.count(other.stored_) <= most_sums && other.steps() < steps()) *this = other;
    }
  }

  [[nodiscard]] bool fits_memory() const { return count(tried_) <= most_sums; }

  /// This is an upper bound.
  [[nodiscard]] double steps() const {
    return math::product(steps_to_store, count(stored_)) + math::product(keys_, count(tried_));
  }

  /// Returns each key's code in each factor, or nothing if some key has none.
  [[nodiscard]] std::optional<std::vector<std::uint32_t>> codes_of(
      std::span<const std::uint64_t> keys) const {
    std::vector<std::uint32_t> codes(keys.size() * factors_.size());
    if (keys.empty()) return codes;
    std::unordered_map<std::uint64_t, std::size_t> stored;
    for (std::size_t place = 0; const std::uint64_t sum : sums(stored_)) stored[sum] = place++;
    const std::vector<std::uint64_t> tried = sums(tried_);
    for (std::size_t k = 0; k < keys.size(); ++k) {
      std::size_t place = 0;
      while (place < tried.size() && !stored.contains(keys[k] - tried[place])) ++place;
      if (place == tried.size()) return {};
      spell(tried_, place, &codes[k * factors_.size()]);
      spell(stored_, stored[keys[k] - tried[place]], &codes[k * factors_.size()]);
    }
    return codes;
  }

 private:
  using Group = std::vector<std::size_t>;

  [[nodiscard]] std::size_t size_of(std::size_t factor) const {
    return factors_[factor].values.size();
  }

  [[nodiscard]] double count(const Group& group) const {
    double combinations = 1;
    for (const std::size_t factor : group) combinations *= static_cast<double>(size_of(factor));
    return combinations;
  }

  /// The sum for every combination of the group's codes. The first factor changes fastest.
  [[nodiscard]] std::vector<std::uint64_t> sums(const Group& group) const {
    std::vector<std::uint64_t> all{0};
    for (const std::size_t factor : group) {
      std::uint64_t weight = key_of_one(1);
      for (std::size_t later = factor + 1; later < factors_.size(); ++later)
        weight *= key_multiplier;
      std::vector<std::uint64_t> longer;
      for (const std::uint64_t value : factors_[factor].values) {
        for (const std::uint64_t sum : all) longer.push_back(sum + weight * value);
      }
      all.swap(longer);
    }
    return all;
  }

  /// The codes of the combination at that place in `sums(group)`.
  void spell(const Group& group, std::size_t place, std::uint32_t* codes) const {
    for (const std::size_t factor : group) {
      codes[factor] = static_cast<std::uint32_t>(place % size_of(factor));
      place /= size_of(factor);
    }
  }

  std::span<const Factor> factors_;
  double keys_;
  Group stored_;
  Group tried_;
};

}  // namespace spinney::detail::catboost
