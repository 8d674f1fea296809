#pragma once

// Tests for text that is surely meant as a number or a date, in a form that the library does not
// read. Such a column is refused, since as categories it would lose its order.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "spinney/base/text.hpp"
#include "spinney/table/spelling.hpp"

namespace spinney::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

/// Such as "1,234.5", "$12" or "5 %".
inline bool looks_like_number(std::string_view text) {
  // With the no-break spaces, the minus sign and the apostrophe of typeset numbers.
  static constexpr std::array<std::string_view, 17> marks{
      ",", ".", " ",      "'",      "%",      "$",      "(",  ")", "€",
      "£", "¥", "\u00a0", "\u202f", "\u2212", "\u2019", "E+", "E-"};
  text = spelling::trimmed(text);
  if (std::ranges::none_of(text, is_digit)) return false;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.ends_with('-')) text.remove_suffix(1);
  while (!text.empty()) {
    const auto* mark =
        std::ranges::find_if(marks, [&](std::string_view m) { return text.starts_with(m); });
    if (!is_digit(text[0]) && mark == marks.end()) return false;
    text.remove_prefix(is_digit(text[0]) ? 1 : mark->size());
  }
  return true;
}

/// The text's shape, with a letter for each run of digits or letters:
///
///     Y  a year from 1900 to 2099     M  an English month's name
///     n  one digit    N  two digits   Q  the Q of a quarter, or the W of a week
///     x  any other word or number
///
/// Weekdays, time zones and words such as "th" and "pm" are left out, as are commas.
inline std::string shape_of(std::string_view text) {
  const auto is_in = [](std::string_view list, const std::string& word) {
    return list.find(" " + word + (word.size() < 3 ? " " : "")) != std::string_view::npos;
  };
  std::string shape;
  while (!text.empty()) {
    const auto is_alike = is_digit(text[0]) ? is_digit : is_letter;
    std::string run(text.begin(), std::ranges::find_if_not(text, is_alike));
    if (run.empty() && text[0] != ',' && (text[0] != ' ' || !shape.ends_with(' ')))
      shape += text[0];
    text.remove_prefix(std::max<std::size_t>(run.size(), 1));
    if (run.empty()) continue;
    for (char& c : run) c |= ' ';
    if (is_digit(run[0])) {
      const bool is_year = run.size() == 4 && (run.starts_with("19") || run.starts_with("20"));
      shape += is_year ? 'Y' : run.size() == 1 ? 'n' : run.size() == 2 ? 'N' : 'x';
    } else if (is_in(" january february march april may june july august september october "
                     "november december ",
                     run)) {
      shape += 'M';
    } else if (!is_in(" monday tuesday wednesday thursday friday saturday sunday st nd rd th t z "
                      "am pm utc gmt of at days ",
                      run)) {
      shape += is_in(" q w ", run) ? 'Q' : 'x';
    }
  }
  return std::string(spelling::trimmed(shape));
}

/// Such as "1/31/2020", "31 Jan 2020", "Jan-21", "2020Q1", "9:45" or "2020-01-31 09:45 CET".
inline bool looks_like_date(std::string_view text) {
  if (text.size() > 64 || std::ranges::none_of(text, is_digit)) return false;
  std::string shape = shape_of(text);
  if (shape == "n.n.N" || shape == "n.N.N") return false;  // a version
  for (char& c : shape) c = c == '/' || c == '.' || c == '-' || c == ' ' ? '_' : c;
  // A time of day may stand anywhere, with a zone's name after it.
  const std::size_t colon = std::min(shape.find("n:N"), shape.find("N:N"));
  if (colon != std::string::npos) return shape.find('x') > colon;
  if (shape.find('M') != std::string::npos) return shape.find('x') == std::string::npos;
  if (shape.ends_with("n") && shape.find('Y') == std::string::npos) return false;
  std::ranges::replace(shape, 'n', 'N');
  if (shape == "N_N_N") return text.find(' ') == std::string_view::npos;
  return std::ranges::count(words_of("Y_N_N N_N_Y Y_N N_Y YQN Y_QN QN_Y"), shape) > 0;
}

}  // namespace spinney::detail
