#pragma once

// Users' text in a LightGBM model. Its feature names allow few characters, so exact names and
// labels go on lines of our own, which it ignores.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/text.hpp"
#include "spinney/io/json_text.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail::lightgbm {

[[gnu::cold]] inline std::uint32_t take_hex(std::string_view& text, std::size_t digits) {
  std::uint32_t value = 0;
  const char* end = text.data() + std::min(digits, text.size());
  if (text.size() < digits || std::from_chars(text.data(), end, value, 16).ptr != end) {
    fail(ErrorCode::invalid_model, "a label has a broken escape");
  }
  text.remove_prefix(digits);
  return value;
}

/// Any texts as words: each is a quote mark and then its bytes, the awkward ones as %xx.
inline std::string escape_words(std::span<const std::string> texts) {
  std::string line;
  for (const std::string& text : texts) {
    line += line.empty() ? "'" : " '";
    for (const char c : text) {
      line += c > ' ' && c < 127 && c != '%' && c != '=' ? std::string{c} : concat("%", hex_of(c));
    }
  }
  return line;
}

[[gnu::cold]] inline std::vector<std::string> unescape_words(std::string_view line) {
  const std::vector<std::string_view> words = words_of(line);
  std::vector<std::string> texts(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string_view word = words[i].substr(1);
    std::string& text = texts[i];
    while (!word.empty()) {
      const bool escaped = word.find('%') != std::string_view::npos;
      text += take_until(word, '%');
      if (escaped) text += static_cast<char>(take_hex(word, 2));
    }
  }
  return texts;
}

/// Distinct names that LightGBM accepts, as near to the features' own as can be.
inline std::vector<std::string> plain_names(const std::vector<Feature>& features) {
  std::vector<std::string> names;
  Notes taken;
  for (const Feature& feature : features) {
    std::string name = feature.name.empty() ? concat("Column_", names.size()) : feature.name;
    const unsigned highest = is_utf8(name) ? 255 : 127;
    for (char& c : name) {
      const auto byte = static_cast<std::uint8_t>(c);
      const bool reserved = std::string_view("\",:[]{}").find(c) != std::string_view::npos;
      if (byte <= ' ' || byte > highest || reserved) c = '_';
    }
    while (find_note(taken, name) != nullptr) name += concat("_", names.size());
    set_note(taken, name, "");
    names.push_back(name);
  }
  return names;
}

}  // namespace spinney::detail::lightgbm
