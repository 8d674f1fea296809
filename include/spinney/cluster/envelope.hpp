#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "spinney/base/error.hpp"

namespace spinney::detail {

/// What an exchange is for. Ranks that disagree on it have made different calls.
enum class Topic : int { failure, done, room, sums, values, bins, histograms, splits, scores };

/// What one rank sends another first in an exchange. Its size is bounded, so the receiver always
/// has room for it.
struct Envelope {
  static constexpr std::size_t capacity = std::size_t{1} << 14;

  Topic topic = {};
  /// This describes a failure.
  ErrorCode code = {};
  /// The calls of `together` that the sender is within.
  int depth = 0;
  /// Of the message, which is enclosed unless it is longer than the capacity.
  std::uint32_t size = 0;
  /// Whether the sender has such a long message for any rank.
  bool sends_long = false;
  std::array<char, capacity> text = {};

  void fill(Topic about, std::string_view message) {
    topic = about;
    size = static_cast<std::uint32_t>(message.size());
    if (size <= capacity) std::ranges::copy(message, text.begin());
  }

  [[nodiscard]] std::string_view enclosed() const {
    return {text.data(), size <= capacity ? size : 0};
  }

  [[nodiscard]] std::string_view bytes_in_use() const {
    return {reinterpret_cast<const char*>(this), offsetof(Envelope, text) + enclosed().size()};
  }

  [[nodiscard]] std::span<char> all_bytes() {
    return {reinterpret_cast<char*>(this), sizeof(Envelope)};
  }
};

}  // namespace spinney::detail
