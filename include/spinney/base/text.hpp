#pragma once

// Words and numbers in text. Nothing here depends on a locale.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "spinney/base/error.hpp"

namespace spinney::detail {

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

inline bool is_utf8(std::string_view text) {
  for (std::size_t i = 0; i < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[i++]);
    if (lead < 0x80) continue;
    const std::size_t more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    std::uint32_t point = lead & (0x3f >> more);
    for (const char next : text.substr(i, more)) {
      if ((next & 0xc0) != 0x80) return false;
      point = point << 6 | (next & 0x3f);
    }
    i += more;
    const std::uint32_t least = more == 1 ? 0x80 : more == 2 ? 0x800 : 0x10000;
    if (i > text.size() || lead < 0xc0 || lead > 0xf4) return false;
    if (point < least || point > 0x10ffff || point >> 11 == 0x1b) return false;
  }
  return true;
}

/// Removes the text up to the next `separator` and the separator, and returns that text.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

inline std::string_view take_line(std::string_view& text) {
  std::string_view line = take_until(text, '\n');
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// A run of separators counts as one.
inline std::vector<std::string_view> words_of(std::string_view text, char separator = ' ') {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view word = take_until(text, separator);
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

/// Text from a file, for a message: shortened, and with no control characters.
inline std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  for (char& c : shown) c = static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return concat("\"", shown, text.size() > shown.size() ? "...\"" : "\"");
}

[[noreturn, gnu::noinline]] inline void refuse_number(std::string_view rest, std::string_view name,
                                                      char separator) {
  fail(ErrorCode::invalid_model, name, " holds ", excerpt(take_until(rest, separator)),
       ", which is not a number in its range");
}

/// The numbers of a list that is called `name`.
template <class Number>
[[gnu::flatten, gnu::noinline]] std::vector<Number> numbers_in(std::string_view list,
                                                               std::string_view name,
                                                               char separator = ' ') {
  std::vector<Number> numbers(list.size() / 2 + 1);
  Number* next = numbers.data();
  const char* const end = list.data() + list.size();
  for (const char* at = list.data(); at != end;) {
    if (*at == separator || *at == ' ') {
      ++at;
      continue;
    }
    const auto [after, error] = std::from_chars(at, end, *next++);
    if (error != std::errc{} || (after != end && *after != separator && *after != ' ')) {
      refuse_number({at, end}, name, separator);
    }
    at = after;
  }
  numbers.erase(numbers.begin() + (next - numbers.data()), numbers.end());
  return numbers;
}

/// Nothing unless all of `text` is one number in the type's range.
template <class Number>
std::optional<Number> parsed(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return number;
}

template <class Number>
Number number_in(std::string_view text, std::string_view name) {
  const std::vector<Number> numbers = numbers_in<Number>(text, name);
  if (numbers.size() != 1) fail(ErrorCode::invalid_model, name, " must be one number");
  return numbers[0];
}

}  // namespace spinney::detail
