#pragma once

// What one cell of a CSV file means.

#include <optional>
#include <string>
#include <string_view>

namespace cli {

/// Empty, or a mark such as NA or ?, in a column of any kind.
bool is_missing(std::string_view cell);

/// The cell's number, `inf` included; NaN if it is missing; nothing if it is text.
std::optional<double> parse_number(std::string_view cell, bool decimal_comma);

/// Text such as "1,234.5", "$12" or "5 %", which is surely meant as a number.
bool is_formatted_number(std::string_view cell);

/// Whether `number` is one of 0, 1, ..., count - 1.
bool is_index(double number, std::size_t count);

/// The shortest text that reads back as `number`.
std::string to_text(double number);

}  // namespace cli
