#pragma once

// Numbers, texts and lists as bits whose chances are learned as they go by, so that what is usual
// costs little. All of this file is part of the format: any change needs a new version.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "spinney/io/native/bit_streams.hpp"

namespace spinney::detail::native {

/// The part of a model that a number tells of. Each has its own chances.
enum class Part : std::uint8_t {
  field,
  length,
  letter,
  source,
  key,
  derived_number,
  threshold,
  nodes,
  width,
  rows,
  smaller_side,
  is_leaf,
  child,
  feature,
  rule,
  cut,
  set_size,
  category,
  leaf_value,
  leaf_hessian,
  node_value,
  node_hessian,
  gain,
};

/// A hash of a part, and of what is known already that bears on the next number.
class Context {
 public:
  template <class... Known>
  explicit(false) Context(Part part, Known... known) {
    mix(static_cast<std::uint64_t>(part));
    (mix(static_cast<std::uint64_t>(known)), ...);
  }

  [[nodiscard]] Context with(std::uint64_t known) const {
    Context narrower = *this;
    narrower.mix(known);
    return narrower;
  }

  [[nodiscard]] std::size_t slot() const { return hash_ >> 40; }

 private:
  void mix(std::uint64_t known) { hash_ = (std::rotl(hash_, 29) + known + 1) * 0x9e3779b97f4a7c15; }

  std::uint64_t hash_ = 0;
};

inline std::uint64_t bits_of(double x) { return std::bit_cast<std::uint64_t>(x); }

/// Assigns what was read. A writer's fields are const, and it assigns nothing.
template <class Field, class Value>
void put(Field& field, Value value) {
  if constexpr (!std::is_const_v<Field>) field = static_cast<Field>(value);
}

/// `Bits` is a `BitEncoder` or a `BitDecoder`, whose manner of taking and returning values this
/// shares. It also has the interface of `ByteWriter` or `ByteReader`.
template <class Bits>
class Coder : public Bits {
 public:
  using Bits::Bits;

  [[gnu::noinline]] bool flag(Context context, bool value) {
    return learned_bit(context.slot(), value);
  }

  /// The count of its binary digits in unary, and then those after the leading 1. Only the first
  /// `learned` of them have their chances learned.
  [[gnu::noinline]] std::uint64_t whole(Context context, std::uint64_t value, int learned = 10) {
    const auto digits = static_cast<std::size_t>(std::bit_width(value));
    std::size_t count = 0;
    while (count < 64 && learned_bit(context.slot() + count, count < digits)) ++count;
    if (count < 2) return count;
    const std::size_t slot = context.with(count).slot();
    std::uint64_t found = 1;
    auto rest = static_cast<int>(count - 1);
    for (; rest > 0 && learned > 0; --learned)
      found = 2 * found + (learned_bit(slot + found, (value >> --rest & 1) != 0) ? 1 : 0);
    return found << rest | plain_bits(rest, value);
  }

  /// The difference from `guess`, modulo 2^64, with its sign as the lowest bit.
  std::uint64_t near(Context context, std::uint64_t value, std::uint64_t guess, int learned = 10) {
    const std::uint64_t folded = whole(context, distance(value, guess), learned);
    return guess + (folded >> 1 ^ -(folded & 1));
  }

  /// Whether it is +0; its sign; its exponent, as a difference from that of `like`; and its
  /// fraction, without the zeros that end it. Unless it is +0, it becomes the next `like`.
  [[gnu::noinline]] double real(Context context, double x, double& like) {
    const std::uint64_t bits = bits_of(x);
    const std::uint64_t like_exponent = bits_of(like) >> 52 & 0x7ff;
    const Context sized = context.with(like_exponent);
    if (flag(sized.with(0), bits == 0)) return 0;
    const bool is_negative = flag(context.with(2048 + (bits_of(like) >> 63)), bits >> 63 != 0);
    const std::uint64_t exponent = near(sized.with(1), bits >> 52 & 0x7ff, like_exponent) & 0x7ff;
    const auto digits = static_cast<int>(
        std::min<std::uint64_t>(whole(context.with(4096 + exponent), fraction_digits(x)), 52));
    const std::uint64_t fraction =
        digits == 0 ? 0 : (2 * plain_bits(digits - 1, bits >> (53 - digits)) + 1) << (52 - digits);
    like = std::bit_cast<double>((is_negative ? 1ULL << 63 : 0) | exponent << 52 | fraction);
    return like;
  }

  /// The distance of its bits from those of `guess` where that is shorter, and otherwise `real`.
  [[gnu::noinline]] double guessed(Context context, double x, double guess, double& like) {
    const std::uint64_t miss = distance(bits_of(x), bits_of(guess));
    if (!flag(context.with(8192), miss >> fraction_digits(x) == 0)) return real(context, x, like);
    return std::bit_cast<double>(near(context.with(8193), bits_of(x), bits_of(guess), 1));
  }

  /// Gives a list the size that was read. An item counts as a word of memory if it is a number, and
  /// as eight otherwise, so that the limit is the same on every platform.
  template <class List>
  void resize(List& items, std::uint64_t size) {
    this->claim(size, std::is_arithmetic_v<typename List::value_type> ? 1 : 8);
    if constexpr (!std::is_const_v<List>) List(size, typename List::value_type{}).swap(items);
  }

  template <class List, class Each>
  [[gnu::cold]] void list(List& items, const Each& each) {
    resize(items, whole(Part::length, items.size()));
    for (auto& item : items) each(item);
  }

  /// Each is coded from the last one that had its place among the arguments.
  template <class... Fields>
  void fields(Fields&... values) {
    std::size_t place = 0;
    (field(values, place++), ...);
  }

  /// A byte follows from the last text's for as long as the two agree, and then from its neighbour.
  template <class Text>
  [[gnu::cold]] void text(Text& letters) {
    resize(letters, whole({Part::length, 1}, letters.size()));
    bool agrees = true;
    std::uint8_t before = 0;
    for (std::size_t i = 0; i < letters.size(); ++i) {
      agrees = agrees && i < last_text_.size();
      const auto known = agrees ? static_cast<std::uint8_t>(last_text_[i]) : before;
      before = static_cast<std::uint8_t>(
          whole({Part::letter, agrees, known}, static_cast<std::uint8_t>(letters[i])));
      put(letters[i], before);
      agrees = agrees && before == known;
    }
    last_text_ = letters;
  }

  template <class Map, class Each>
  [[gnu::cold]] void dictionary(Map& items, const Each& each) {
    const std::uint64_t size = whole(Part::length, items.size());
    this->claim(size, 16);
    if constexpr (std::is_const_v<Map>) {
      for (const auto& [key, value] : items) {
        each(key);
        each(value);
      }
    } else {
      for (std::uint64_t i = 0; i < size; ++i) {
        typename Map::key_type key;
        each(key);
        each(items[key]);
      }
    }
  }

  /// What follows then costs the same, whatever came before.
  void forget_chances() { states_.assign(slots, even_chance); }

 private:
  static constexpr std::size_t slots = 1 << 17;
  static constexpr std::uint32_t even_chance = 1U << 31;

  static std::uint64_t distance(std::uint64_t value, std::uint64_t guess) {
    const std::uint64_t difference = value - guess;
    return difference << 1 ^ -(difference >> 63);
  }

  static std::uint64_t fraction_digits(double x) {
    return static_cast<std::uint64_t>(52 - std::countr_zero(bits_of(x) | 1ULL << 52));
  }

  /// A slot holds the chance of a 1 in its upper 24 bits, and how often it was used in the rest.
  /// The chance moves towards each bit by about 1 / uses, and at least by 1 / 256.
  [[gnu::always_inline]] bool learned_bit(std::size_t slot, bool value) {
    std::uint32_t& state = states_[slot % slots];
    const std::uint32_t uses = state & 0xff;
    std::uint32_t chance = state >> 8;
    const bool bit = this->bit(chance >> 8, value);
    const auto shift = std::bit_width(uses + 2);
    chance = bit ? chance + ((0xffffff - chance) >> shift) : chance - (chance >> shift);
    state = chance << 8 | (uses < 128 ? uses + 1 : uses);
    return bit;
  }

  [[gnu::noinline]] std::uint64_t plain_bits(int count, std::uint64_t value) {
    const std::uint64_t low = this->plain(std::min(count, 32), value);
    return count <= 32 ? low : this->plain(count - 32, value >> 32) << 32 | low;
  }

  template <class Field>
  [[gnu::cold]] void field(Field& value, std::size_t place) {
    if constexpr (std::is_floating_point_v<Field>) {
      put(value, real(Part::field, value, last_real_));
    } else {
      std::uint64_t& last = last_wholes_[place];
      last = near({Part::field, place}, static_cast<std::uint64_t>(value), last);
      put(value, last);
    }
  }

  std::vector<std::uint32_t> states_ = std::vector<std::uint32_t>(slots, even_chance);
  std::array<std::uint64_t, 8> last_wholes_ = {};
  double last_real_ = 1;
  std::string last_text_;
};

}  // namespace spinney::detail::native
