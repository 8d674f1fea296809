#pragma once

// What a reader finds out about category labels, beyond what the schema can hold.

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "spinney/base/text.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail {

/// One of `Forest::attributes`, which lists features by number.
struct LabelNote {
  static constexpr std::string_view prefix = "labels_";

  std::string_view name;

  [[nodiscard]] std::string key() const { return concat(prefix, name); }

  void add(Forest& forest, std::size_t feature) const {
    std::string& list = forest.attributes[key()];
    list += concat(list.empty() ? "" : " ", feature);
  }

  [[nodiscard]] std::set<std::size_t> features(const Forest& forest) const {
    const auto note = forest.attributes.find(key());
    if (note == forest.attributes.end()) return {};
    std::set<std::size_t> listed;
    for (const std::string_view word : words_of(note->second)) {
      const std::size_t j = parsed<std::size_t>(word).value_or(max_features);
      if (j < forest.schema.features.size()) listed.insert(j);
    }
    return listed;
  }
};

/// The file's labels are damaged.
inline constexpr LabelNote lost_labels{"lost"};
/// The file is of a kind that never has labels, though the training table may have had them.
inline constexpr LabelNote unsaved_labels{"unsaved"};
/// A numeric feature that could as well be the owner of a categorical one's labels.
inline constexpr LabelNote rival_labels{"rival"};
/// The labels were text, though they look like numbers or truth values.
inline constexpr LabelNote text_labels{"text"};
/// The user has said that the input holds codes. It lists nothing.
inline constexpr LabelNote codes_for_labels{"codes"};

inline std::string describe_columns(const Schema& schema, const std::set<std::size_t>& columns) {
  std::string text;
  for (const std::size_t j : columns)
    text.append(text.empty() ? "" : ", ") += describe_column(schema, j);
  return text;
}

}  // namespace spinney::detail
