#pragma once

// The labels of categories or classes, each of which stands for all its spellings.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "spinney/table/spelling.hpp"

namespace spinney {

/// Finds a text among labels, which must outlive it.
class LabelIndex {
 public:
  explicit LabelIndex(std::span<const std::string> labels, const TextRules& rules = {})
      : rules_{.decimal_comma = rules.decimal_comma, .pads_numbers = rules.pads_numbers} {
    for (std::size_t place = 0; place < labels.size(); ++place) {
      by_text_.emplace(labels[place], place);
      if (spelling::trimmed(labels[place]).empty()) continue;
      // A label may come from a table with the other decimal mark.
      for (const bool comma : {false, rules.decimal_comma}) {
        by_meaning_.emplace(spelling::meaning(labels[place], {.decimal_comma = comma}), place);
      }
    }
  }

  /// The very text comes first, since a model may have both 1 and 1.0. It does not allocate.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view text) const {
    if (const auto exact = by_text_.find(text); exact != by_text_.end()) return exact->second;
    for (const bool pads : {false, rules_.pads_numbers}) {
      const auto alike =
          by_meaning_.find(spelling::meaning(text, {{}, rules_.decimal_comma, pads}));
      if (alike != by_meaning_.end()) return alike->second;
    }
    return {};
  }

 private:
  TextRules rules_;
  std::unordered_map<std::string_view, std::size_t> by_text_;
  std::unordered_map<spelling::Meaning, std::size_t> by_meaning_;
};

/// One label for each value among `texts`: its shortest spelling. They are in byte order.
inline std::vector<std::string> distinct_labels(std::span<const std::string> texts,
                                                const TextRules& rules = {}) {
  std::unordered_map<spelling::Meaning, std::string_view> shortest;
  for (const std::string_view text : texts) {
    const spelling::Meaning meaning =
        spelling::meaning(text, {.decimal_comma = rules.decimal_comma});
    std::string_view& best = shortest.emplace(meaning, text).first->second;
    if (text.size() == best.size() ? text < best : text.size() < best.size()) best = text;
  }
  std::vector<std::string> labels;
  labels.reserve(shortest.size());
  for (const auto& [meaning, text] : shortest) labels.emplace_back(text);
  std::sort(labels.begin(), labels.end());
  return labels;
}

}  // namespace spinney
