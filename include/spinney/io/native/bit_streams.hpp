#pragma once

// A binary arithmetic coder. Bits whose chance is known go through it, and bits that nothing
// predicts go into a second stream as they are. The encoder and the decoder have one interface:
// each call takes the value to write, which the decoder ignores, and returns the true value.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "spinney/base/bytes.hpp"

namespace spinney::detail::native {

/// An item may cost a small fraction of a bit, so a small file could claim any amount of memory. A
/// body must therefore have a byte for each 16 words of memory past the first 65,536.
inline constexpr std::uint64_t words_per_byte = 16;
inline constexpr std::uint64_t free_words = 1 << 16;

constexpr std::uint64_t least_bytes_for(std::uint64_t words) {
  return (std::max(words, free_words) - free_words + words_per_byte - 1) / words_per_byte;
}

/// The numbers from `low` to `high` are those that code the bits so far.
struct CodeRange {
  std::uint32_t low = 0;
  std::uint32_t high = ~0U;

  /// The last number that codes a 1, whose `chance` is in 65,536ths.
  [[nodiscard]] std::uint32_t middle(std::uint32_t chance) const {
    return low + static_cast<std::uint32_t>(std::uint64_t{high - low} * chance >> 16);
  }

  void narrow(std::uint32_t middle, bool bit) {
    high = bit ? middle : high;
    low = bit ? low : middle + 1;
  }

  [[nodiscard]] bool has_settled_byte() const { return (low ^ high) >> 24 == 0; }

  char shift() {
    const auto byte = static_cast<char>(low >> 24);
    low <<= 8;
    high = high << 8 | 0xff;
    return byte;
  }
};

class BitEncoder {
 public:
  bool bit(std::uint32_t chance, bool value) {
    range_.narrow(range_.middle(chance), value);
    while (range_.has_settled_byte()) coded_ += range_.shift();
    return value;
  }

  /// The low `count` bits of the value, of at most 32.
  std::uint64_t plain(int count, std::uint64_t value) {
    value &= (std::uint64_t{1} << count) - 1;
    pending_ |= value << held_;
    for (held_ += count; held_ >= 8; held_ -= 8, pending_ >>= 8)
      plain_ += static_cast<char>(pending_);
    return value;
  }

  void claim(std::uint64_t items, std::uint64_t words_each) { words_ += items * words_each; }

  /// The size of the coded stream as a `u64`, the two streams, and any zeros that the claims need.
  [[nodiscard, gnu::cold]] std::string finish() {
    for (int i = 0; i < 4; ++i) coded_ += range_.shift();
    plain(7, 0);
    ByteWriter body;
    body.fields(std::uint64_t{coded_.size()});
    body.bytes.append(coded_).append(plain_);
    body.bytes.resize(std::max<std::uint64_t>(body.bytes.size(), least_bytes_for(words_)));
    return std::move(body.bytes);
  }

 private:
  CodeRange range_;
  std::string coded_;
  std::string plain_;
  std::uint64_t pending_ = 0;
  int held_ = 0;
  std::uint64_t words_ = 0;
};

class BitDecoder {
 public:
  [[gnu::cold]] explicit BitDecoder(std::string_view body) : body_bytes_(body.size()) {
    std::uint64_t coded_bytes = 0;
    ByteReader(body).fields(coded_bytes);
    body.remove_prefix(sizeof coded_bytes);
    if (coded_bytes > body.size()) refuse_as_short();
    coded_ = body.substr(0, coded_bytes);
    plain_ = body.substr(coded_bytes);
    for (int i = 0; i < 4; ++i) code_ = code_ << 8 | take(coded_);
  }

  bool bit(std::uint32_t chance, bool /*unknown*/) {
    const std::uint32_t middle = range_.middle(chance);
    const bool value = code_ <= middle;
    range_.narrow(middle, value);
    for (; range_.has_settled_byte(); range_.shift()) code_ = code_ << 8 | take(coded_);
    return value;
  }

  std::uint64_t plain(int count, std::uint64_t /*unknown*/) {
    for (; held_ < count; held_ += 8) pending_ |= std::uint64_t{take(plain_)} << held_;
    const std::uint64_t value = pending_ & ((std::uint64_t{1} << count) - 1);
    pending_ >>= count;
    held_ -= count;
    return value;
  }

  /// Refuses memory that the body is too small to back.
  void claim(std::uint64_t items, std::uint64_t words_each) {
    if (items > (free_words + words_per_byte * body_bytes_ - words_) / words_each)
      refuse_as_short();
    words_ += items * words_each;
  }

  [[nodiscard]] bool at_end() const {
    return coded_.empty() && (plain_.empty() || body_bytes_ == least_bytes_for(words_));
  }

 private:
  [[noreturn, gnu::noinline]] static void refuse_as_short() {
    fail(ErrorCode::invalid_model, "the model ends too early");
  }

  static std::uint32_t take(std::string_view& bytes) {
    if (bytes.empty()) refuse_as_short();
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    return byte;
  }

  std::uint64_t body_bytes_;
  std::string_view coded_;
  std::string_view plain_;
  CodeRange range_;
  std::uint32_t code_ = 0;
  std::uint64_t pending_ = 0;
  int held_ = 0;
  std::uint64_t words_ = 0;
};

}  // namespace spinney::detail::native
