#pragma once

// Finds names and labels by their hashes. Every file that serves a model compiles this, and a
// standard hash map would cost each of them much more time.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace spinney::detail {

/// One step of FNV-1a.
inline std::uint64_t hash_step(std::uint64_t hash, std::uint64_t part) {
  return (hash ^ part) * 0x100000001b3;
}

inline constexpr std::size_t bytes_in_a_key = 7;

/// A hash of these very bytes. A text of up to `bytes_in_a_key` shares it with no other.
inline std::uint64_t key_of_bytes(std::string_view text) {
  const std::size_t size = text.size();
  const auto byte = [&](std::size_t i) {
    return std::uint64_t{static_cast<std::uint8_t>(text[i])} << 8 * i;
  };
  if (size == 0) return 0;
  const std::uint64_t top = std::uint64_t{size} << 56;
  if (size < 4) return top | byte(0) | byte(size / 2) | byte(size - 1);
  if (size <= bytes_in_a_key) {
    return top | byte(0) | byte(1) | byte(2) | byte(3) | byte(size - 3) | byte(size - 2) |
           byte(size - 1);
  }
  std::uint64_t hash = size;
  for (std::size_t next = 0; next < size; next += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + (next + 8 < size ? next : size - 8), 8);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash | std::uint64_t{1} << 63;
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
