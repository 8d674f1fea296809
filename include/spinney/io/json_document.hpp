#pragma once

// JSON or UBJSON as a document, within limits, and its fields with errors that name them.

#include <cstddef>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/base/text.hpp"

namespace spinney::detail::json {

using Json = nlohmann::json;

struct Rules {
  std::size_t max_depth = 0;
  /// Digits go straight to a float: by way of a double, they can give its neighbour.
  bool reads_floats = false;
};

/// Takes the parser's events. UBJSON's parser recurses, and it can claim any number of items that
/// take no bytes, so both are limited here.
class Builder {
 public:
  Builder(Json& document, const Rules& rules, std::size_t bytes)
      : next_(&document), rules_(rules), items_left_(bytes) {}

  bool start_object(std::size_t claimed) { return open(Json::value_t::object, claimed); }
  bool start_array(std::size_t claimed) { return open(Json::value_t::array, claimed); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool null() { return add(nullptr); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(std::int64_t number) { return add(number); }
  bool number_unsigned(std::uint64_t number) { return add(number); }
  bool number_float(double number, const std::string& digits) {
    return add(rules_.reads_floats ? double{as_float(number, digits)} : number);
  }
  bool string(std::string& text) { return add(text); }
  bool binary(Json::binary_t&) { return add(nullptr); }
  bool key(std::string& name) {
    next_ = &(*open_.back())[name];
    return true;
  }
  static bool parse_error(std::size_t at, const std::string&, const Json::exception& error) {
    fail(ErrorCode::invalid_model, "the model is cut short or damaged near byte ", at, ": ",
         std::string_view(error.what()).substr(0, 200));
  }

 private:
  /// The parser spells the digits with the locale's decimal mark, and UBJSON has none.
  static float as_float(double number, std::string digits) {
    if (const std::size_t mark = digits.find_first_not_of("0123456789+-eE"); mark < digits.size())
      digits[mark] = '.';
    return parsed<float>(digits).value_or(static_cast<float>(number));
  }

  bool add(Json value) {
    if (!open_.empty() && open_.back()->is_array())
      next_ = &open_.back()->get_ref<Json::array_t&>().emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(Json::value_t type, std::size_t claimed) {
    constexpr auto code = ErrorCode::invalid_model;
    if (open_.size() == rules_.max_depth)
      fail(code, "the model is nested over ", rules_.max_depth, " deep");
    if (claimed != static_cast<std::size_t>(-1)) {
      if (claimed > items_left_)
        fail(code, "the model is cut short: it claims more items than it has bytes");
      items_left_ -= claimed;
    }
    add(type);
    open_.push_back(next_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  /// Where the next value goes, unless it is an item of a list.
  Json* next_;
  std::vector<Json*> open_;
  Rules rules_;
  std::size_t items_left_;
};

inline Json parse(std::string_view bytes, const Rules& rules,
                  Json::input_format_t format = Json::input_format_t::json) {
  Json document;
  Builder builder(document, rules, bytes.size());
  Json::sax_parse(bytes, &builder, format);
  return document;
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

/// The list is empty if the field is absent or null.
inline const Json::array_t& items(const Json& object, const char* key) {
  static const Json::array_t none;
  const Json* value = find(object, key);
  if (value == nullptr || value->is_null()) return none;
  if (!value->is_array()) fail(ErrorCode::invalid_model, key, " must be a list");
  return value->get_ref<const Json::array_t&>();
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

}  // namespace spinney::detail::json
