#pragma once

// Finds names and labels by their hashes. Every file that serves a model compiles this, and a
// standard hash map would cost each of them much more time.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace spinney::detail {

/// One step of FNV-1a.
inline std::uint64_t hash_step(std::uint64_t hash, std::uint64_t part) {
  return (hash ^ part) * 0x100000001b3;
}

/// The hashes of the items 0, 1, 2 and so on, with open addressing. The caller keeps the items.
class HashIndex {
 public:
  static constexpr std::size_t none = ~std::size_t{0};

  explicit HashIndex(std::size_t most_items) : slots_(std::bit_ceil(2 * most_items + 1), none) {}

  void add(std::uint64_t hash, std::size_t item) {
    std::size_t slot = first_slot(hash);
    while (slots_[slot] != none) slot = next_slot(slot);
    slots_[slot] = item;
  }

  /// The first item that `is_wanted`, or `none`. Items of other hashes may be offered too.
  template <class IsWanted>
  std::size_t find(std::uint64_t hash, const IsWanted& is_wanted) const {
    std::size_t slot = first_slot(hash);
    while (slots_[slot] != none && !is_wanted(slots_[slot])) slot = next_slot(slot);
    return slots_[slot];
  }

 private:
  [[nodiscard]] std::size_t first_slot(std::uint64_t hash) const {
    return ((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32) & (slots_.size() - 1);
  }
  [[nodiscard]] std::size_t next_slot(std::size_t slot) const {
    return (slot + 1) & (slots_.size() - 1);
  }

  std::vector<std::size_t> slots_;
};

}  // namespace spinney::detail
