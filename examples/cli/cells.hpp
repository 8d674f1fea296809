#pragma once

// What one cell of a CSV file means.

#include <optional>
#include <spinney/table/spelling.hpp>
#include <string>
#include <string_view>

namespace cli {

/// The cell's number, `inf` included; NaN if it is missing; nothing if it is text.
inline std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
  return spinney::spelling::number(cell, decimal_comma);
}

/// Text such as "1,234.5", "$12" or "5 %", which is surely meant as a number.
bool is_formatted_number(std::string_view cell);

/// Whether `number` is one of 0, 1, ..., count - 1.
bool is_index(double number, std::size_t count);

/// The shortest text that reads back as `number`.
std::string to_text(double number);

}  // namespace cli
