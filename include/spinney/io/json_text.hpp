#pragma once

// The little JSON that the writers need.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "spinney/base/text.hpp"

namespace spinney::detail {

inline std::string hex_of(char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  return {digits[byte >> 4 & 15], digits[byte & 15]};
}

/// A label that is not UTF-8 is taken to be Latin-1.
inline std::string json_text(const std::string& label) {
  const unsigned highest = is_utf8(label) ? 255 : 127;
  std::string json = "\"";
  for (const char c : label) {
    const auto byte = static_cast<std::uint8_t>(c);
    const bool plain = byte >= ' ' && byte <= highest && c != '"' && c != '\\';
    json += plain ? std::string{c} : concat("\\u00", hex_of(c));
  }
  return json + '"';
}

inline std::string json_list(std::span<const std::string> items) {
  std::string json;
  for (const std::string& item : items) json.append(json.empty() ? "" : ", ") += item;
  return concat("[", json, "]");
}

}  // namespace spinney::detail
