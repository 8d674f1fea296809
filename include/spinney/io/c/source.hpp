#pragma once

// The text of a C file: literals, constant tables, and code whose names take the user's prefix.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/base/text.hpp"

namespace spinney::detail::c {

/// A hexadecimal literal, which every compiler reads exactly. `x` must be finite.
inline std::string number_literal(double x) {
  std::array<char, 32> digits{};
  char* const end =
      std::to_chars(digits.data(), &digits.back(), std::abs(x), std::chars_format::hex).ptr;
  return (std::signbit(x) ? "-0x" : "0x") + std::string(digits.data(), end);
}

/// Any bytes, as an expression of type `const char*`. What could end the literal or start a
/// trigraph is escaped, and so is all that is not printable ASCII.
inline std::string text_literal(std::string_view text) {
  constexpr std::size_t longest_in_c99 = 4095;
  const bool is_list = text.size() > longest_in_c99;
  std::string literal = is_list ? "(const char[]){" : "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const std::string octal = concat("\\", byte >> 6, byte >> 3 & 7, byte & 7);
    const bool is_plain = byte >= ' ' && byte <= '~' && c != '"' && c != '\\' && c != '?';
    literal += is_list ? "'" + octal + "'," : is_plain ? std::string(1, c) : octal;
  }
  return literal + (is_list ? "0}" : "\"");
}

/// The narrowest type that holds the whole numbers up to `most`.
inline std::string_view unsigned_type(std::size_t most) {
  return most <= 0xff ? "uint8_t" : most <= 0xffff ? "uint16_t" : "uint32_t";
}

template <class... Fields>
std::string record(const Fields&... fields) {
  std::string text = "{";
  ((text += concat(fields, ",")), ...);
  text.back() = '}';
  return text;
}

class Source {
 public:
  explicit Source(std::string_view prefix) : prefix_(prefix) {
    const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
    const auto may_follow = [&](char c) {
      return is_letter(c) || c == '_' || (c >= '0' && c <= '9');
    };
    check_option(!prefix.empty() && is_letter(prefix[0]) && std::ranges::all_of(prefix, may_follow),
                 "prefix", "a letter and then letters, digits or underscores", excerpt(prefix));
  }

  /// Adds the library's own text, in which `$` stands for the prefix. No user's text may pass here.
  template <class... Parts>
  void code(const Parts&... parts) {
    for (const char c : concat(parts...)) c == '$' ? text_ += prefix_ : text_ += c;
  }

  /// Adds `declaration[] = {items};`, with `spell(item)` for each. C has no empty arrays, so one
  /// with no items holds `filler`.
  template <class Items, class Spell>
  void table(std::string_view declaration, const Items& items, const Spell& spell,
             std::string_view filler = "0") {
    code(declaration, "[] = {");
    std::size_t line_start = 0;
    for (const auto& item : items) {
      const std::string own = concat(spell(item), ",");
      if (line_start == 0 || text_.size() + own.size() > line_start + 100) {
        line_start = text_.size();
        text_ += "\n ";
      }
      (text_ += ' ') += own;
    }
    code(std::empty(items) ? filler : "\n", "};\n");
  }

  template <class Items>
  void table(std::string_view declaration, const Items& whole_numbers) {
    table(declaration, whole_numbers, [](auto number) { return number; });
  }

  [[nodiscard]] std::string take() && { return std::move(text_); }

 private:
  std::string prefix_;
  std::string text_;
};

}  // namespace spinney::detail::c
