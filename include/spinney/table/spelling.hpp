#pragma once

// What a piece of text in a table means, however it is spelt. Nothing here allocates.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "spinney/base/math/math.hpp"
#include "spinney/base/text.hpp"
#include "spinney/table/accents.hpp"

namespace spinney {

/// How a table writes its values.
struct TextRules {
  /// What stands for a missing value, beside empty text. If there are none, the usual marks do.
  std::span<const std::string> missing_marks = {};
  bool decimal_comma = false;
  /// Whether 007 may stand for the label 7, as where pandas has read the column as numbers.
  bool pads_numbers = false;
};

namespace spelling {

inline std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Empty, or such as NA or ?.
inline bool is_usual_mark(std::string_view text) {
  constexpr std::array<std::string_view, 11> marks{"",     "NA",   "?",   "N/A", "n/a", "#N/A",
                                                   "NULL", "null", "\\N", "nan", "NaN"};
  text = trimmed(text);
  return text.size() <= 4 && std::find(marks.begin(), marks.end(), text) != marks.end();
}

/// 1 for `true` and 0 for `false`, in any letter case.
inline std::optional<double> truth(std::string_view text) {
  const auto spells = [own = trimmed(text)](std::string_view word) {
    return std::equal(own.begin(), own.end(), word.begin(), word.end(),
                      [](char c, char lower) { return (c | ' ') == lower; });
  };
  if (spells("true")) return 1;
  if (spells("false")) return 0;
  return {};
}

/// `inf` is a number. The usual marks and `None` give NaN, since they can be no other number.
inline std::optional<double> number(std::string_view text, bool decimal_comma = false) {
  text = trimmed(text);
  std::array<char, 512> with_point;
  std::string_view digits = text;
  if (decimal_comma) {
    if (text.size() > with_point.size() || text.find('.') != std::string_view::npos) return {};
    digits = {with_point.data(),
              std::replace_copy(text.begin(), text.end(), with_point.data(), ',', '.')};
  }
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  if (const std::optional<double> value = detail::parsed<double>(digits)) return value;
  if (is_usual_mark(text) || text == "None") return math::nan;
  return {};
}

/// A number, or a truth value as one.
inline std::optional<double> quantity(std::string_view text, bool decimal_comma = false) {
  const std::optional<double> value = number(text, decimal_comma);
  return value ? value : truth(text);
}

/// A number's shortest text. A whole number has no exponent, so it is spelt alike in any type.
class NumberText {
 public:
  explicit NumberText(double value) {
    char* const first = text_.data();
    char* const last = first + text_.size();
    const bool is_whole = value == std::floor(value);
    const char* const end =
        is_whole ? std::to_chars(first, last, value == 0 ? 0 : value, std::chars_format::fixed).ptr
                 : std::to_chars(first, last, value).ptr;
    size_ = static_cast<std::size_t>(end - first);
  }

  [[nodiscard]] std::string_view view() const { return {text_.data(), size_}; }

 private:
  std::array<char, 320> text_;  // the greatest double has 309 digits
  std::size_t size_;
};

/// Such as 01234.
inline bool is_padded(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
}

/// Equal for all spellings of one value: a number, or else a text, however its accents are encoded.
struct Meaning {
  bool is_number = false;
  double number = 0;
  std::string_view text = {};

  bool operator==(const Meaning& other) const {
    return is_number == other.is_number && number == other.number &&
           detail::is_same_text(text, other.text);
  }
};

/// The quantity, or else a view of the trimmed text. Codes that only look like numbers stay text:
/// padded ones, and those too long for a double to tell apart.
inline Meaning meaning(std::string_view text, const TextRules& rules = {}) {
  const double value = quantity(text, rules.decimal_comma).value_or(math::nan);
  const bool is_exact = math::is_finite(value) && std::abs(value) < 0x1p53;
  if (is_exact && (rules.pads_numbers || !is_padded(text))) return {true, value == 0 ? 0 : value};
  return {.text = trimmed(text)};
}

/// Whether the rules list this number as a mark.
inline bool is_listed_mark(double value, const TextRules& rules) {
  return std::any_of(rules.missing_marks.begin(), rules.missing_marks.end(),
                     [&](const std::string& mark) {
                       return number(mark) == value || number(mark, rules.decimal_comma) == value;
                     });
}

/// Whether the rules list this text as a mark, in any spelling.
inline bool is_listed_mark(std::string_view text, const TextRules& rules) {
  if (rules.missing_marks.empty()) return false;
  const Meaning own = meaning(text, rules);
  if (own.is_number) return is_listed_mark(own.number, rules);
  return std::any_of(
      rules.missing_marks.begin(), rules.missing_marks.end(),
      [&](const std::string& mark) { return own == Meaning{.text = trimmed(mark)}; });
}

inline bool is_missing(std::string_view text, const TextRules& rules = {}) {
  if (rules.missing_marks.empty()) return is_usual_mark(text);
  return trimmed(text).empty() || is_listed_mark(text, rules);
}

}  // namespace spelling
}  // namespace spinney
