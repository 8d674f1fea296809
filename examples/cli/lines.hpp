#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace cli {

inline constexpr std::size_t max_line_bytes = std::size_t{64} << 20;

/// Calls `use(line, its number from 1)` for each line of a text file, plain or gzipped. LF, CRLF
/// and CR end a line, and are left off, as is a byte-order mark.
void read_lines(const std::string& path,
                const std::function<void(std::string_view, std::size_t)>& use);

}  // namespace cli
