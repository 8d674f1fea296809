#include "cli/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace cli {

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 10> marks{"NA",   "?",    "N/A", "n/a", "#N/A",
                                                   "NULL", "null", "\\N", "nan", "NaN"};
  return cell.empty() || (cell.size() <= 4 && std::ranges::find(marks, cell) != marks.end());
}

std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
  while (cell.starts_with(' ')) cell.remove_prefix(1);
  while (cell.ends_with(' ')) cell.remove_suffix(1);
  if (is_missing(cell) || cell == "None") return std::numeric_limits<double>::quiet_NaN();
  std::string with_point;
  if (decimal_comma) {
    if (cell.find('.') != std::string_view::npos) return {};
    with_point = cell;
    std::ranges::replace(with_point, ',', '.');
    cell = with_point;
  }
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  if (error != std::errc{} || end != cell.data() + cell.size()) return {};
  return number;
}

bool is_formatted_number(std::string_view cell) {
  // With the no-break spaces, the minus sign and the apostrophe of typeset numbers.
  constexpr std::array<std::string_view, 17> marks{
      ",", ".", " ",      "'",      "%",      "$",      "(",  ")", "€",
      "£", "¥", "\u00a0", "\u202f", "\u2212", "\u2019", "E+", "E-"};
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.ends_with('-')) cell.remove_suffix(1);
  bool has_digit = false;
  while (!cell.empty()) {
    const bool digit = cell[0] >= '0' && cell[0] <= '9';
    const auto* mark =
        std::ranges::find_if(marks, [&](std::string_view m) { return cell.starts_with(m); });
    if (!digit && mark == marks.end()) return false;
    has_digit |= digit;
    cell.remove_prefix(digit ? 1 : mark->size());
  }
  return has_digit;
}

bool is_index(double number, std::size_t count) {
  return number >= 0 && number < static_cast<double>(count) && number == std::floor(number);
}

std::string to_text(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace cli
