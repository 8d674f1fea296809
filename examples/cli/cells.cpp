#include "cli/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace cli {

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
