#pragma once

// What a reader finds out about category labels, beyond what the schema can hold.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/text.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail {

inline std::vector<std::size_t> places_of_ones(const std::vector<std::uint8_t>& flags) {
  std::vector<std::size_t> places;
  for (std::size_t j = 0; j < flags.size(); ++j) {
    if (flags[j] != 0) places.push_back(j);
  }
  return places;
}

/// One of `Forest::attributes`, which lists features by number.
struct LabelNote {
  static constexpr std::string_view prefix = "labels_";

  std::string_view name;

  [[nodiscard]] std::string key() const { return concat(prefix, name); }

  [[gnu::cold]] void add(Forest& forest, std::size_t feature) const {
    std::string& list = forest.attributes[key()];
    list += concat(list.empty() ? "" : " ", feature);
  }

  /// They come in rising order.
  [[nodiscard]] std::vector<std::size_t> features(const Forest& forest) const {
    std::vector<std::uint8_t> is_listed(forest.schema.features.size());
    for (const std::string_view word : words_of(note_in(forest.attributes, key()))) {
      const std::size_t j = parsed<std::size_t>(word).value_or(max_features);
      if (j < is_listed.size()) is_listed[j] = 1;
    }
    return places_of_ones(is_listed);
  }
};

/// The file's labels are damaged.
inline constexpr LabelNote lost_labels{"lost"};
/// The file has no labels, though the training table may have had them.
inline constexpr LabelNote unsaved_labels{"unsaved"};
/// A numeric feature that could as well be the owner of a categorical one's labels.
inline constexpr LabelNote rival_labels{"rival"};
/// The labels were text, even if they look like numbers or truth values.
inline constexpr LabelNote text_labels{"text"};
/// The user has said that the input holds codes. It lists nothing.
inline constexpr LabelNote codes_for_labels{"codes"};

inline std::string describe_columns(const Schema& schema, const std::vector<std::size_t>& columns) {
  std::string text;
  for (const std::size_t j : columns)
    text.append(text.empty() ? "" : ", ") += describe_column(schema, j);
  return text;
}

}  // namespace spinney::detail
