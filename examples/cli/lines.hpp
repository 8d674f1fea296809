#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

inline constexpr std::size_t max_line_bytes = std::size_t{64} << 20;

/// Lines by their numbers, from `first` up to `end`.
struct Lines {
  std::size_t first = 0;
  std::size_t end = ~std::size_t{0};

  [[nodiscard]] bool contains(std::size_t line) const { return line >= first && line < end; }
};

/// Such as ".svm", in lower case.
std::string ending_of(const std::filesystem::path& path);

/// The path without any .gz at its end.
inline std::filesystem::path unzipped(std::filesystem::path path) {
  return ending_of(path) == ".gz" ? path.replace_extension() : path;
}

/// Calls `use(line, its number from 1)` for each line of a text file, plain or gzipped. LF, CRLF
/// and CR end a line, and are left off, as is a byte-order mark.
void read_lines(const std::string& path,
                const std::function<void(std::string_view, std::size_t)>& use);

/// The file with this ending that LightGBM's habit puts beside `path`, if there is one.
std::optional<std::string> file_beside(const std::string& path, const std::string& ending);

}  // namespace cli
