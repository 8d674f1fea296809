#pragma once

// Options by name, for settings that arrive as text.

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "spinney/base/text.hpp"
#include "spinney/policy/options.hpp"

namespace spinney {

namespace detail {

template <class Value>
bool read_choice(std::string_view text, Value& value,
                 std::initializer_list<std::pair<std::string_view, Value>> choices) {
  const auto chosen = std::ranges::find(choices, text, &std::pair<std::string_view, Value>::first);
  if (chosen != choices.end()) value = chosen->second;
  return chosen != choices.end();
}

/// False if `text` is no value of the type.
template <class Value>
bool read_option(std::string_view text, Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return read_choice(text, value, {{"true", true}, {"false", false}, {"1", true}, {"0", false}});
  } else if constexpr (std::is_same_v<Value, Growth>) {
    return read_choice(text, value,
                       {{"leaf_wise", Growth::leaf_wise}, {"depth_wise", Growth::depth_wise}});
  } else if constexpr (std::is_same_v<Value, RowSampling>) {
    return read_choice(
        text, value,
        {{"by_gradient", RowSampling::by_gradient}, {"uniform", RowSampling::uniform}});
  } else if constexpr (std::is_arithmetic_v<Value>) {
    const std::optional<Value> number = parsed<Value>(text);
    value = number.value_or(value);
    return number.has_value();
  } else if constexpr (requires { value.is_given(); }) {
    auto number = value.value();
    return read_option(text, number) && (value = number).is_given();
  } else if constexpr (requires { value.has_value(); }) {
    return read_option(text, value.emplace());
  } else {
    const char separator = std::is_arithmetic_v<typename Value::value_type> ? ',' : ';';
    value.clear();
    return std::ranges::all_of(words_of(text, separator), [&](std::string_view item) {
      return read_option(item, value.emplace_back());
    });
  }
}

}  // namespace detail

/// Sets one option from text, as in `set_option(options, "tree.max_leaves", "63")`. Commas part a
/// list's items, and semicolons part lists. If it throws, the options are as they were.
template <std::same_as<TrainOptions> Options>  // so that only its callers compile it
void set_option(Options& options, std::string_view name, std::string_view text) {
  bool is_known = false;
  for_each_option(options, [&]<class Value>(const OptionInfo& info, Value& value) {
    if (info.name != name) return;
    is_known = true;
    Value given{};
    if (!detail::read_option(text, given)) {
      detail::fail(ErrorCode::invalid_option, "option ", name, " cannot be ",
                   detail::excerpt(text));
    }
    detail::CheckRange{}(info, given);
    value = std::move(given);
  });
  if (!is_known)
    detail::fail(ErrorCode::invalid_option, "there is no option ", detail::excerpt(name));
}

}  // namespace spinney
