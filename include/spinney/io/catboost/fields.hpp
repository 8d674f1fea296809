#pragma once

// The kinds of field in CatBoost's JSON.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/math/math.hpp"
#include "spinney/io/json_document.hpp"

namespace spinney::detail::catboost {

using json::find, json::integers, json::items, json::Json, json::member, json::text_of;

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::invalid_model, parts...);
}

inline double number_of(const Json& value, std::string_view name) {
  if (!value.is_number()) refuse(name, " must be a number");
  return value.get<double>();
}

inline std::vector<double> numbers(const Json& object, const char* key) {
  std::vector<double> list;
  for (const Json& item : items(object, key)) list.push_back(number_of(item, key));
  return list;
}

inline float float_field(const Json& object, const char* key) {
  const auto number = static_cast<float>(number_of(member(object, key), key));
  if (!math::is_finite(number)) refuse(key, " is beyond the range of a float");
  return number;
}

inline std::size_t index_field(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (!value.is_number_unsigned()) refuse(key, " must be a whole number from 0");
  return value.get<std::size_t>();
}

inline const std::string& text_field(const Json& object, const char* key) {
  return text_of(member(object, key), key);
}

/// A label's hash, which is written signed in some places and unsigned in others. CatBoost widens
/// it as a signed one.
inline std::uint64_t hash_of(const Json& value) {
  if (!value.is_number_integer()) refuse("a category's hash must be a whole number");
  return static_cast<std::uint64_t>(static_cast<std::int32_t>(value.get<std::int64_t>()));
}

}  // namespace spinney::detail::catboost
