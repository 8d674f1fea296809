#pragma once

// Unicode spells é as one character or as e and an accent: its forms NFC and NFD. They look the
// same, and systems differ in which they write, so both are read as the second. Nothing here
// allocates.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "spinney/table/accent_tables.hpp"

namespace spinney::detail {

/// The characters of UTF-8 text, each composed one as its parts, and with marks in their standard
/// order. A byte that is no UTF-8 stands for itself.
class DecomposedText {
 public:
  static constexpr char32_t end = ~char32_t{0};

  explicit DecomposedText(std::string_view text) : rest_(text) {}

  char32_t next() {
    if (given_ < size_) return held_[given_++];
    if (rest_.empty()) return end;
    if (is_ascii(rest_[0])) return take(rest_);  // which has no parts, and comes before its marks
    hold_one_letter();
    return held_[given_++];
  }

 private:
  static bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

  static char32_t take(std::string_view& text) {
    const char32_t first = static_cast<unsigned char>(text[0]);
    text.remove_prefix(1);
    if (first < 0x80) return first;
    const std::size_t more = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
    const char32_t stray = 0x200000 + first;
    if (first < 0xc2 || first > 0xf4 || text.size() < more) return stray;
    char32_t code = first & (0x3fU >> more);
    for (const char c : text.substr(0, more)) {
      if ((c & 0xc0) != 0x80) return stray;
      code = code << 6 | static_cast<char32_t>(c & 0x3f);
    }
    text.remove_prefix(more);
    return code;
  }

  /// A space for a character that keeps its place.
  static char class_of(char32_t c) {
    using accents::latin_classes, accents::arabic_classes;
    if (c - 0x300 < latin_classes.size()) return latin_classes[c - 0x300];
    return c - 0x64b < arabic_classes.size() ? arabic_classes[c - 0x64b] : ' ';
  }

  [[gnu::noinline]] void hold_one_letter() {
    given_ = size_ = 0;
    hold_parts(take(rest_));
    while (!rest_.empty() && size_ < held_.size()) {
      std::string_view later = rest_;
      const char32_t mark = take(later);
      if (class_of(mark) == ' ') return;
      std::size_t place = size_++;
      for (; place > 0 && class_of(held_[place - 1]) > class_of(mark); --place)
        held_[place] = held_[place - 1];
      held_[place] = mark;
      rest_ = later;
    }
  }

  void hold_parts(char32_t c) {
    if (const char32_t syllable = c - 0xac00; syllable < 19 * 21 * 28) {  // Hangul
      held_[size_++] = 0x1100 + syllable / (21 * 28);
      held_[size_++] = 0x1161 + syllable / 28 % 21;
      if (syllable % 28 != 0) held_[size_++] = 0x11a7 + syllable % 28;
      return;
    }
    using accents::composed;
    const auto place = static_cast<std::size_t>(
        std::lower_bound(composed.begin(), composed.end(), c) - composed.begin());
    if (place < composed.size() && composed[place] == c) {
      hold_parts(accents::bases[place]);
      c = accents::marks[static_cast<std::size_t>(accents::mark_places[place] - '#')];
    }
    held_[size_++] = c;
  }

  std::string_view rest_;
  std::array<char32_t, 32> held_;
  std::size_t size_ = 0;
  std::size_t given_ = 0;
};

inline bool is_same_text(std::string_view a, std::string_view b) {
  if (a == b) return true;
  for (DecomposedText first(a), second(b);;) {
    const char32_t c = first.next();
    if (c != second.next()) return false;
    if (c == DecomposedText::end) return true;
  }
}

}  // namespace spinney::detail
