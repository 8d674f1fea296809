#pragma once

// XGBoost's JSON or UBJSON as a document, within limits.

#include <algorithm>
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

/// XGBoost writes NaN and the infinities as bare words, which JSON does not allow.
inline std::string with_non_finite_quoted(std::string_view text) {
  std::string json;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (text[i] == '\\') ++i;
    if (in_string || i >= text.size() || (text[i] != 'N' && text[i] != 'I')) continue;
    const std::size_t begin = text[i - 1] == '-' ? i - 1 : i;
    const std::size_t end = std::min(text.size(), text.find_first_of(",]} \t\r\n\"", i));
    json +=
        concat(text.substr(copied, begin - copied), "\"", text.substr(begin, end - begin), "\"");
    copied = end;
    i = end - 1;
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
  const std::string text = with_non_finite_quoted(bytes);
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
