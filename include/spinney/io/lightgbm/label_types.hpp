#pragma once

// Writes the pandas_categorical line. To pandas the label "10" is not the number 10, so each list
// takes the type that pandas.read_csv gives a column of its labels.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/io/json_text.hpp"
#include "spinney/io/label_notes.hpp"
#include "spinney/io/lightgbm/label_lists.hpp"
#include "spinney/model/origin.hpp"
#include "spinney/table/spelling.hpp"

namespace spinney::detail::lightgbm {

[[gnu::cold]] inline bool are_numbers(const std::vector<std::string>& labels) {
  for (const std::string& label : labels) {
    std::string_view digits = spelling::trimmed(label);
    if (digits.starts_with('+')) digits.remove_prefix(1);
    if (math::is_nan(parsed<double>(digits).value_or(math::nan))) return false;
  }
  return true;
}

/// Returns nothing for a padded code, whose zeros are a part of its meaning.
inline std::optional<std::string> json_number(const std::string& label) {
  const double number = spelling::quantity(label).value_or(math::nan);
  if (math::is_nan(number) || spelling::is_padded(label)) return {};
  if (std::abs(number) < 0x1p53) {
    const auto whole = static_cast<std::int64_t>(number);
    return static_cast<double>(whole) == number ? concat(whole) : concat(number);
  }
  const char* sign = number < 0 ? "-" : "";
  if (!math::is_finite(number)) return concat(sign, "Infinity");
  std::string_view digits = spelling::trimmed(label);
  digits.remove_prefix(digits.find_first_not_of("+-"));
  const bool is_whole = digits.find_first_not_of("0123456789") == std::string_view::npos;
  return is_whole ? concat(sign, digits) : concat(number);
}

inline std::optional<std::string> json_truth(const std::string& label) {
  const std::optional<double> truth = spelling::truth(label);
  if (!truth) return {};
  return *truth == 1 ? "true" : "false";
}

/// The labels as distinct truth values or distinct numbers; empty if they are neither.
inline std::vector<std::string> json_values(std::span<const std::string> labels) {
  for (const auto spell : {json_truth, json_number}) {
    std::vector<std::string> values;
    Notes taken;
    for (const std::string& label : labels) {
      const std::optional<std::string> value = spell(label);
      if (!value || find_note(taken, *value) != nullptr) break;
      set_note(taken, *value, "");
      values.push_back(*value);
    }
    if (values.size() == labels.size()) return values;
  }
  return {};
}

/// The features whose labels get back the space that the program trimmed. pandas keeps one before
/// anything but a number.
inline std::vector<std::size_t> spaced_text_features(const Forest& forest) {
  std::vector<std::size_t> spaced;
  for (const std::size_t j : origin_of(forest).spaced_features) {
    if (j < forest.schema.features.size() && !are_numbers(forest.schema.features[j].categories))
      spaced.push_back(j);
  }
  return spaced;
}

/// A model from LightGBM keeps the lists that it came with.
inline std::string write_label_lists(const Forest& forest) {
  if (const auto read = forest.attributes.find(pandas_key); read != forest.attributes.end()) {
    std::string note = read->second.substr(0, read->second.find_first_of("\r\n"));
    (void)LabelListReader(note).read();  // a note may hold anything, so it is checked
    return note;
  }
  constexpr std::uint8_t text = 1;
  constexpr std::uint8_t spaced = 2;
  std::vector<std::uint8_t> kinds(forest.schema.features.size());
  for (const std::size_t j : text_labels.features(forest)) kinds[j] = text;
  for (const std::size_t j : spaced_text_features(forest)) kinds[j] = spaced;
  std::vector<std::string> lists;
  for (std::size_t j = 0; j < forest.schema.features.size(); ++j) {
    const std::vector<std::string>& labels = forest.schema.features[j].categories;
    if (labels.empty()) continue;
    std::vector<std::string> items = json_values(labels);
    if (items.empty() || kinds[j] != 0) {
      items.clear();
      for (const std::string& label : labels) {
        const bool was_trimmed = kinds[j] == spaced && !label.starts_with(' ');
        items.push_back(json_text(was_trimmed ? ' ' + label : label));
      }
    }
    lists.push_back(json_list(items));
  }
  return lists.empty() ? "null" : json_list(lists);
}

}  // namespace spinney::detail::lightgbm
