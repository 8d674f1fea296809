#pragma once

// Tests for text that is surely meant as a number or a date, in a form that the library does not
// read. Such a column is refused, since as categories it would lose its order.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "spinney/table/spelling.hpp"

namespace spinney::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
inline bool is_in_word(char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; }

/// Such as "1,234.5", "$12" or "5 %".
inline bool looks_like_number(std::string_view text) {
  // With the no-break spaces, the minus sign and the apostrophe of typeset numbers.
  static constexpr std::array<std::string_view, 17> marks{
      ",", ".", " ",      "'",      "%",      "$",      "(",  ")", "€",
      "£", "¥", "\u00a0", "\u202f", "\u2212", "\u2019", "E+", "E-"};
  text = spelling::trimmed(text);
  if (std::none_of(text.begin(), text.end(), is_digit)) return false;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.ends_with('-')) text.remove_suffix(1);
  while (!text.empty()) {
    const auto* mark = std::find_if(marks.begin(), marks.end(),
                                    [&](std::string_view m) { return text.starts_with(m); });
    if (!is_digit(text[0]) && mark == marks.end()) return false;
    text.remove_prefix(is_digit(text[0]) ? 1 : mark->size());
  }
  return true;
}

/// The letter that stands for a run of digits or for a word in `shape_of`, or 0 for none.
inline char shape_letter(std::string run) {
  if (is_digit(run[0])) {
    if (run.size() == 4 && (run.starts_with("19") || run.starts_with("20"))) return 'Y';
    return run.size() == 1 ? 'n' : run.size() == 2 ? 'N' : 'x';
  }
  for (char& c : run) c |= ' ';
  // Three letters or more may be the start of a word, as Jan is.
  const auto is_in = [word = " " + run + (run.size() < 3 ? " " : "")](std::string_view list) {
    return list.find(word) != std::string_view::npos;
  };
  if (is_in(" january february march april may june july august september october november "
            "december "))
    return 'M';
  if (is_in(" monday tuesday wednesday thursday friday saturday sunday st nd rd th t z am pm utc "
            "gmt of at days "))
    return 0;
  return is_in(" q w ") ? 'Q' : 'w';
}

/// The text with a letter for each number or word, and one _ for each run of separators:
///
///     Y  a year from 1900 to 2099     M  an English month's name
///     n  one digit                    Q  the Q of a quarter, or the W of a week
///     N  two digits                   w  any other word
///     x  any other number
///
/// Weekdays and words such as "th" and "pm" are left out.
inline std::string shape_of(std::string_view text) {
  std::string shape;
  while (!text.empty()) {
    const auto is_alike = is_digit(text[0]) ? is_digit : is_in_word;
    const std::string run(text.begin(), std::find_if_not(text.begin(), text.end(), is_alike));
    const bool separates = std::string_view("/.-, ").find(text[0]) != std::string_view::npos;
    const char letter = !run.empty() ? shape_letter(run) : separates ? '_' : text[0];
    if (letter != 0 && (letter != '_' || !(shape.empty() || shape.ends_with('_')))) shape += letter;
    text.remove_prefix(std::max<std::size_t>(run.size(), 1));
  }
  if (shape.ends_with('_')) shape.pop_back();
  return shape;
}

/// Such as "1/31/2020", "31 Jan 2020", "Jan-21", "2020Q1", "9:45" or "2020-01-31 09:45 CET".
inline bool looks_like_date(std::string_view text) {
  if (text.size() > 64 || std::none_of(text.begin(), text.end(), is_digit)) return false;
  constexpr std::size_t nowhere = std::string::npos;
  std::string shape = shape_of(text);
  // A time of day may stand anywhere, with a zone's name after it.
  const std::size_t colon = std::min(shape.find("n:N"), shape.find("N:N"));
  if (colon != nowhere) return shape.find_first_of("wx") > colon;
  if (shape.find('M') != nowhere) return shape.find_first_of("wx") == nowhere;
  // With a short year, spaces make it a list, and points a version unless all parts are padded.
  const bool has_short_year =
      shape == "N_N_N" || shape == "n_N_N" || shape == "N_n_N" || shape == "n_n_N";
  if (has_short_year) return text.find_first_of(shape == "N_N_N" ? ", " : "., ") == nowhere;
  std::replace(shape.begin(), shape.end(), 'n', 'N');
  return std::string_view(" Y_N_N N_N_Y Y_N N_Y YQN Y_QN QN_Y N_w_Y YwNwNw ")
             .find(" " + shape + " ") != nowhere;
}

}  // namespace spinney::detail
