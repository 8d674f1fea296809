#pragma once

// XGBoost's JSON or UBJSON as a document, within limits.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/text.hpp"

namespace spinney::detail::xgboost {

/// Numbers are read straight to floats: as doubles, the same digits are other thresholds.
using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, float>;

/// A pass that builds nothing. UBJSON's parser recurses, and it can claim any number of items that
/// take no bytes.
class LimitCheck : public Json::json_sax_t {
 public:
  static constexpr int max_depth = 32;

  explicit LimitCheck(std::size_t bytes) : items_left_(bytes) {}

  bool start_object(std::size_t claimed) override { return open(claimed); }
  bool start_array(std::size_t claimed) override { return open(claimed); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(std::int64_t) override { return true; }
  bool number_unsigned(std::uint64_t) override { return true; }
  bool number_float(float, const std::string&) override { return true; }
  bool string(std::string&) override { return true; }
  bool binary(Json::binary_t&) override { return true; }
  bool key(std::string&) override { return true; }
  bool parse_error(std::size_t at, const std::string&, const Json::exception& error) override {
    fail(ErrorCode::invalid_model, "the model is cut short or damaged near byte ", at, ": ",
         std::string_view(error.what()).substr(0, 200));
  }

 private:
  bool open(std::size_t claimed) {
    if (++depth_ > max_depth) fail(ErrorCode::invalid_model, "the model is nested over 32 deep");
    if (claimed == static_cast<std::size_t>(-1)) return true;
    if (claimed > items_left_) {
      fail(ErrorCode::invalid_model,
           "the model is cut short: it claims more items than it has bytes");
    }
    items_left_ -= claimed;
    return true;
  }

  int depth_ = 0;
  std::size_t items_left_;
};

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
  LimitCheck check(bytes.size());
  if (bytes.size() > 1 && std::string_view("iUIlL#$").find(bytes[1]) != std::string_view::npos) {
    Json::sax_parse(bytes, &check, Json::input_format_t::ubjson);
    return Json::from_ubjson(bytes);
  }
  const std::string text = as_strict_json(bytes);
  Json::sax_parse(text, &check);
  return Json::parse(text);
}

inline const Json* find(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() ? nullptr : &*found;
}

inline const Json& member(const Json& object, const char* key) {
  if (const Json* value = find(object, key)) return *value;
  fail(ErrorCode::invalid_model, "the field ", key, " is missing");
}

inline const std::string& text_of(const Json& value, std::string_view name) {
  if (!value.is_string()) fail(ErrorCode::invalid_model, name, " must be text");
  return value.get_ref<const std::string&>();
}

/// Parameters are numbers in strings.
inline std::size_t parameter(const Json& object, const char* key, std::size_t otherwise) {
  const Json* value = find(object, key);
  return value == nullptr ? otherwise : number_in<std::size_t>(text_of(*value, key), key);
}

/// Empty if the field is absent.
inline const Json::array_t& items(const Json& object, const char* key) {
  static const Json::array_t none;
  const Json* value = find(object, key);
  if (value != nullptr && !value->is_array())
    fail(ErrorCode::invalid_model, key, " must be a list");
  return value == nullptr ? none : value->get_ref<const Json::array_t&>();
}

inline std::vector<std::int64_t> integers(const Json& object, const char* key) {
  std::vector<std::int64_t> numbers;
  for (const Json& item : items(object, key)) {
    if (!item.is_number_integer() && !item.is_boolean()) {
      fail(ErrorCode::invalid_model, key, " must hold whole numbers");
    }
    numbers.push_back(item.is_boolean() ? std::int64_t{item.get<bool>()}
                                        : item.get<std::int64_t>());
  }
  return numbers;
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
