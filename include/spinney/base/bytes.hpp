#pragma once

// A writer and a reader with one interface, so that a format's layout is stated once for both.
// Numbers are little-endian, and a list is its 32-bit length and then its items.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "spinney/base/error.hpp"

namespace spinney::detail {

template <std::size_t size>
void swap_if_big_endian(std::array<char, size>& bytes) {
  if constexpr (std::endian::native == std::endian::big) std::reverse(bytes.begin(), bytes.end());
}

class ByteWriter {
 public:
  template <class... Fields>
  void fields(const Fields&... values) {
    (field(values), ...);
  }

  template <class List, class Each>
  [[gnu::cold]] void list(const List& items, const Each& each) {
    length(items.size());
    for (const auto& item : items) each(item);
  }

  /// A list of bytes.
  [[gnu::noinline]] void text(std::string_view items) {
    length(items.size());
    bytes += items;
  }

  /// A list of keys, each followed by its value.
  template <class Map, class Each>
  void dictionary(const Map& items, const Each& each) {
    list(items, [&](const auto& item) {
      each(item.first);
      each(item.second);
    });
  }

  std::string bytes;

 private:
  void length(std::size_t items) {
    if (items > std::numeric_limits<std::uint32_t>::max()) {
      fail(ErrorCode::invalid_model, "a list of ", items, " items is too long to save");
    }
    field(static_cast<std::uint32_t>(items));
  }

  template <class Field>
  [[gnu::noinline]] void field(const Field& value) {
    auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
    swap_if_big_endian(raw);
    bytes.append(raw.data(), raw.size());
  }
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void fields(Fields&... values) {
    (field(values), ...);
  }

  /// No item takes over 16 times as much room in memory as in bytes, so a false length cannot
  /// claim much more memory than the bytes would back.
  template <class List, class Each>
  [[gnu::cold]] void list(List& items, const Each& each) {
    std::uint32_t size = 0;
    field(size);
    require(size * sizeof(typename List::value_type) / 16);
    List(size).swap(items);
    for (auto& item : items) each(item);
  }

  [[gnu::noinline]] void text(std::string& items) {
    std::uint32_t size = 0;
    field(size);
    items = take(size);
  }

  template <class Map, class Each>
  void dictionary(Map& items, const Each& each) {
    std::uint32_t size = 0;
    field(size);
    for (std::uint32_t i = 0; i < size; ++i) {
      typename Map::key_type key;
      each(key);
      each(items[key]);
    }
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  [[gnu::noinline]] void require(std::size_t size) const {
    if (rest_.size() < size) fail(ErrorCode::invalid_model, "the model ends too early");
  }

  std::string_view take(std::size_t size) {
    require(size);
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  template <class Field>
  [[gnu::noinline]] void field(Field& value) {
    std::array<char, sizeof value> raw{};
    take(raw.size()).copy(raw.data(), raw.size());
    swap_if_big_endian(raw);
    if (std::is_same_v<Field, bool> && (raw[0] & ~1) != 0) {
      fail(ErrorCode::invalid_model, "the model has a flag that is neither 0 nor 1");
    }
    value = std::bit_cast<Field>(raw);
  }

  std::string_view rest_;
};

}  // namespace spinney::detail
