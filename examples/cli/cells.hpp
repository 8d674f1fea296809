#pragma once

// Numbers as the program reads them from flags, and prints them.

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <spinney/table/spelling.hpp>
#include <string>
#include <string_view>

namespace cli {

/// The cell's number, `inf` included; NaN if it is missing; nothing if it is text.
inline std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
  return spinney::spelling::number(cell, decimal_comma);
}

/// Whether `number` is one of 0, 1, ..., count - 1.
inline bool is_index(double number, std::size_t count) {
  return number >= 0 && number < static_cast<double>(count) && number == std::floor(number);
}

/// The shortest text that reads back as `number`.
inline std::string to_text(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace cli
