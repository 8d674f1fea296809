#pragma once

// XGBoost's JSON or UBJSON as a document.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/text.hpp"
#include "spinney/io/json_document.hpp"

namespace spinney::detail::xgboost {

using json::find, json::integers, json::items, json::Json, json::member, json::text_of;

/// The bytes of the \u escape that `text` starts with, or of the surrogate pair; 0 if JSON has no
/// such escape.
inline std::size_t unicode_escape_size(std::string_view text) {
  const auto unit_at = [text](std::size_t at) {
    unsigned unit = 0;
    if (text.size() < at + 6 || text.substr(at, 2) != "\\u") return -1;
    const char* end = text.data() + at + 6;
    return std::from_chars(end - 4, end, unit, 16).ptr == end ? static_cast<int>(unit) : -1;
  };
  const int first = unit_at(0);
  if (first >> 10 == 0x36) return unit_at(6) >> 10 == 0x37 ? 12 : 0;
  return first < 0 || first >> 10 == 0x37 ? 0 : 6;
}

/// XGBoost writes NaN and the infinities as bare words, and leaves a backslash before a u
/// unescaped. JSON allows neither.
inline std::string as_strict_json(std::string_view text) {
  std::string json;
  std::size_t copied = 0;
  const auto insert = [&](std::size_t at, char c) {
    json.append(text.substr(copied, at - copied)) += c;
    copied = at;
  };
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      in_string = !in_string;
    } else if (text[i] == '\\') {
      const std::size_t size = unicode_escape_size(text.substr(i));
      if (size == 0 && text.substr(i + 1).starts_with('u')) insert(i, '\\');
      i += std::max<std::size_t>(size, 2) - 1;
    } else if (!in_string && (text[i] == 'N' || text[i] == 'I')) {
      insert(text[i - 1] == '-' ? i - 1 : i, '"');
      insert(std::min(text.size(), text.find_first_of(",]} \t\r\n\"", i)), '"');
      i = copied - 1;
    }
  }
  return json.append(text.substr(copied));
}

/// In both encodings the first byte is a brace. In UBJSON a marker of a type follows it.
inline Json parse(std::string_view bytes) {
  constexpr json::Rules rules{.max_depth = 32, .reads_floats = true};
  if (bytes.size() > 1 && std::string_view("iUIlL#$").find(bytes[1]) != std::string_view::npos)
    return json::parse(bytes, rules, Json::input_format_t::ubjson);
  return json::parse(as_strict_json(bytes), rules);
}

/// Parameters are numbers in strings.
inline std::size_t parameter(const Json& object, const char* key, std::size_t otherwise) {
  const Json* value = find(object, key);
  return value == nullptr ? otherwise : number_in<std::size_t>(text_of(*value, key), key);
}

inline std::vector<float> floats(const Json& object, const char* key) {
  std::vector<float> numbers;
  for (const Json& item : items(object, key)) {
    numbers.push_back(item.is_number() ? item.get<float>()
                                       : number_in<float>(text_of(item, key), key));
  }
  return numbers;
}

}  // namespace spinney::detail::xgboost
