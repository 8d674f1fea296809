#pragma once

// Users' text in a LightGBM model. Its pandas_categorical line is JSON: a list of lists of labels.
// Its feature names allow few characters, so exact names go on lines of our own, which it ignores.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/text.hpp"
#include "spinney/table/schema.hpp"

namespace spinney::detail::lightgbm {

using LabelLists = std::vector<std::vector<std::string>>;

inline std::string hex_of(char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  return {digits[byte >> 4 & 15], digits[byte & 15]};
}

inline std::uint32_t take_hex(std::string_view& text, std::size_t digits) {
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

inline std::vector<std::string> unescape_words(std::string_view line) {
  std::vector<std::string> texts;
  for (std::string_view word : words_of(line)) {
    word.remove_prefix(1);
    std::string& text = texts.emplace_back();
    while (!word.empty()) {
      const bool escaped = word.find('%') != std::string_view::npos;
      text += take_until(word, '%');
      if (escaped) text += static_cast<char>(take_hex(word, 2));
    }
  }
  return texts;
}

/// Distinct names that LightGBM accepts, as near to the features' own as can be.
inline std::vector<std::string> plain_names(std::span<const Feature> features) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const Feature& feature : features) {
    std::string name = feature.name.empty() ? concat("Column_", names.size()) : feature.name;
    const unsigned highest = is_utf8(name) ? 255 : 127;
    for (char& c : name) {
      const auto byte = static_cast<std::uint8_t>(c);
      const bool reserved = std::string_view("\",:[]{}").find(c) != std::string_view::npos;
      if (byte <= ' ' || byte > highest || reserved) c = '_';
    }
    while (!taken.insert(name).second) name += concat("_", names.size());
    names.push_back(std::move(name));
  }
  return names;
}

/// A label that is not UTF-8 is taken to be Latin-1.
inline std::string write_label_lists(const LabelLists& lists) {
  std::string json = "[";
  for (const std::vector<std::string>& labels : lists) {
    json += json.size() == 1 ? "[" : ", [";
    for (const std::string& label : labels) {
      json += &label == labels.data() ? "\"" : ", \"";
      const unsigned highest = is_utf8(label) ? 255 : 127;
      for (const char c : label) {
        const auto byte = static_cast<std::uint8_t>(c);
        const bool plain = byte >= ' ' && byte <= highest && c != '"' && c != '\\';
        json += plain ? std::string{c} : concat("\\u00", hex_of(c));
      }
      json += '"';
    }
    json += ']';
  }
  return json + ']';
}

/// Reads null or a list of lists. A label that is not a string is spelt as pandas would print it.
class LabelListReader {
 public:
  explicit LabelListReader(std::string_view json) : rest_(json) {}

  LabelLists read() {
    LabelLists lists;
    if (accept("null")) return lists;
    each_item([&] {
      std::vector<std::string>& labels = lists.emplace_back();
      each_item([&] { labels.push_back(accept("\"") ? rest_of_string() : bare_word()); });
    });
    return lists;
  }

 private:
  static void require(bool holds) {
    if (!holds)
      fail(ErrorCode::invalid_model, "pandas_categorical is not a list of lists of labels");
  }

  bool accept(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  template <class ReadItem>
  void each_item(const ReadItem& read_item) {
    require(accept("["));
    if (accept("]")) return;
    do {
      read_item();
    } while (accept(","));
    require(accept("]"));
  }

  std::string bare_word() {
    std::string word(rest_.substr(0, rest_.find_first_of("[], ")));
    require(!word.empty());
    rest_.remove_prefix(word.size());
    return word == "true" ? "True" : word == "false" ? "False" : word;
  }

  char take() {
    require(!rest_.empty());
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  std::string rest_of_string() {
    std::string text;
    for (char c = take(); c != '"'; c = take()) {
      if (c != '\\') {
        text += c;
      } else if (c = take(); c == 'u') {
        append_code_point(text);
      } else {
        const std::size_t at = std::string_view("bfnrt").find(c);
        text += at == std::string_view::npos ? c : "\b\f\n\r\t"[at];
      }
    }
    return text;
  }

  void append_code_point(std::string& text) {
    std::uint32_t point = take_hex(rest_, 4);
    if (point >> 10 == 0x36 && rest_.starts_with("\\u")) {  // the first of a surrogate pair
      rest_.remove_prefix(2);
      point = 0x10000 + ((point & 0x3ff) << 10 | (take_hex(rest_, 4) & 0x3ff));
    }
    int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    text += static_cast<char>(more == 0 ? point : 0xff80 >> more | point >> 6 * more);
    while (more-- > 0) text += static_cast<char>(0x80 | (point >> 6 * more & 0x3f));
  }

  std::string_view rest_;
};

}  // namespace spinney::detail::lightgbm
