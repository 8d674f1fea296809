#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cli {

/// A file or a flag that the program cannot use.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  Refusal(const std::string& path, std::size_t line, const std::string& problem)
      : Refusal(path + ", line " + std::to_string(line) + problem) {}
};

/// `text` in quotes for a message: shortened, and with no control characters.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return '"' + shown + (text.size() > longest ? "...\"" : "\"");
}

/// Such as "1 row" or "2 rows".
inline std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace cli
