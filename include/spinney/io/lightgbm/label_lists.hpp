#pragma once

// Reads LightGBM's pandas_categorical line. It is JSON: a list of labels for each column of the
// data frame that held categories.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/io/lightgbm/labels.hpp"

namespace spinney::detail::lightgbm {

/// The line's key, and that of the note which keeps its value.
inline constexpr const char* pandas_key = "pandas_categorical";

struct LabelList {
  std::vector<std::string> labels;
  bool is_text = false;
};

/// Reads null or a list of lists. A label that is not a string is spelt as pandas would print it.
class LabelListReader {
 public:
  explicit LabelListReader(std::string_view json) : rest_(json) {}

  [[gnu::cold]] std::vector<LabelList> read() {
    std::vector<LabelList> lists;
    if (accept("null")) return lists;
    for (bool more = opens_list(); more; more = continues_list()) {
      LabelList& list = lists.emplace_back();
      for (bool has_label = opens_list(); has_label; has_label = continues_list()) {
        const bool quoted = accept("\"");
        list.is_text |= quoted;
        list.labels.push_back(quoted ? rest_of_string() : bare_word());
      }
    }
    return lists;
  }

 private:
  [[gnu::noinline]] static void require(bool holds) {
    if (!holds)
      fail(ErrorCode::invalid_model, "pandas_categorical is not a list of lists of labels");
  }

  [[gnu::noinline]] bool accept(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  /// These two return whether an item follows.
  bool opens_list() {
    require(accept("["));
    return !accept("]");
  }
  bool continues_list() {
    if (accept(",")) return true;
    require(accept("]"));
    return false;
  }

  std::string bare_word() {
    const std::string_view word(rest_.substr(0, rest_.find_first_of("[], ")));
    require(!word.empty());
    rest_.remove_prefix(word.size());
    return std::string(word == "true" ? "True" : word == "false" ? "False" : word);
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
