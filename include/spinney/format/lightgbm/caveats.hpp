#pragma once

// What spinney does with a model that LightGBM will not do with its export.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/forest/origin.hpp"
#include "spinney/format/lightgbm/label_types.hpp"

namespace spinney::detail::lightgbm {

inline bool is_missing_to_pandas(std::string_view label) {
  constexpr auto marks = std::to_array<std::string_view>(
      {"None", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "NULL", "null", "NaN", "nan"});
  return std::ranges::find(marks, label) != marks.end();
}

/// Labels that a data frame will not hold, if pandas reads it from a file in the usual way.
inline void warn_of_labels(const Schema& schema, std::size_t column,
                           std::vector<Warning>& warnings) {
  const std::vector<std::string>& labels = schema.features[column].categories;
  if (labels.empty() || !json_values(labels).empty()) return;
  constexpr auto code = WarningCode::lost_in_conversion;
  const auto is_truth = [](const std::string& label) { return json_truth(label).has_value(); };
  if (are_numbers(labels) || std::ranges::all_of(labels, is_truth)) {
    warn(warnings, code, "the labels of ", describe_column(schema, column),
         " differ from plain values in their spelling, so LightGBM will match them only as text; "
         "give pandas.read_csv dtype=str for that column");
  }
  if (const auto mark = std::ranges::find_if(labels, is_missing_to_pandas); mark != labels.end()) {
    warn(warnings, code, describe_column(schema, column), " has the label ", excerpt(*mark),
         ", which pandas.read_csv takes for missing; give it keep_default_na=False, and the "
         "real marks in na_values, before LightGBM scores the frame");
  }
}

inline std::vector<Warning> caveats(const Forest& forest) {
  constexpr auto code = WarningCode::lost_in_conversion;
  const Origin origin = origin_of(forest);
  std::vector<Warning> warnings;
  if (origin.has_offsets) {
    std::string columns;
    for (const std::string& name : origin.offset_columns) columns += concat(", ", excerpt(name));
    warn(warnings, code, "LightGBM will not add the offsets that the model was trained with",
         columns, "; add them to its raw scores, before the link");
  }
  if (forest.absent_is_missing) {
    warn(warnings, code, "LightGBM reads an absent sparse entry as 0, so give it NaN for one");
  }
  for (std::size_t j = 0; j < forest.schema.features.size(); ++j) {
    if (origin.library == Library::spinney) warn_of_labels(forest.schema, j, warnings);
  }
  return warnings;
}

}  // namespace spinney::detail::lightgbm
