#pragma once

// What spinney does with a model that LightGBM will not do with its export.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/io/caveats.hpp"
#include "spinney/io/lightgbm/label_types.hpp"
#include "spinney/io/lightgbm/rules.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail::lightgbm {

inline bool is_missing_to_pandas(std::string_view label) {
  constexpr auto marks = std::to_array<std::string_view>(
      {"None", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "NULL", "null", "NaN", "nan"});
  for (const std::string_view mark : marks) {
    if (mark == label) return true;
  }
  return false;
}

/// Labels that a data frame will not hold, if pandas reads it from a file in the usual way.
inline void warn_of_labels(const Schema& schema, std::size_t column,
                           std::vector<Warning>& warnings) {
  const std::vector<std::string>& labels = schema.features[column].categories;
  if (labels.empty() || !json_values(labels).empty()) return;
  constexpr auto code = WarningCode::lost_in_conversion;
  const auto is_value = [](const std::string& label) {
    return !math::is_nan(
        spelling::quantity(label, label.find(',') != std::string::npos).value_or(math::nan));
  };
  if (std::all_of(labels.begin(), labels.end(), is_value)) {
    warn(warnings, code, "the labels of ", describe_column(schema, column),
         " differ from plain values in their spelling, so LightGBM will match them only as text; "
         "give pandas.read_csv dtype=str for that column");
  }
  for (const std::string& mark : labels) {
    if (!is_missing_to_pandas(mark)) continue;
    warn(warnings, code, describe_column(schema, column), " has the label ", excerpt(mark),
         ", which pandas.read_csv takes for missing; give it keep_default_na=False, and the "
         "real marks in na_values, before LightGBM scores the frame");
    return;
  }
}

inline std::vector<Warning> caveats(const Forest& forest) {
  refuse_derived(forest);
  constexpr auto code = WarningCode::lost_in_conversion;
  const Origin origin = origin_of(forest);
  std::vector<Warning> warnings = input_caveats(forest, "LightGBM");
  if (forest.absent_is_missing) {
    warn(warnings, code, "LightGBM reads an absent sparse entry as 0, so give it NaN for one");
  }
  if (may_reach_floor(forest)) {
    warn(warnings, code, "LightGBM has no floor, so raise any of its predictions that is below ",
         *forest.floor, " to that");
  }
  if (forest.class_threshold != 0.5) {
    warn(warnings, code, "LightGBM cuts classes at 0.5, so cut its probabilities at the model's ",
         forest.class_threshold);
  }
  if (origin.library != Library::spinney) return warnings;
  for (std::size_t j = 0; j < forest.schema.features.size(); ++j)
    warn_of_labels(forest.schema, j, warnings);
  if (const std::vector<std::size_t> spaced = spaced_text_features(forest); !spaced.empty()) {
    warn(warnings, code, "the training file had a space before the labels of ",
         describe_columns(forest.schema, spaced),
         ", so they are written with it, as pandas.read_csv reads them; do not strip it for "
         "LightGBM");
  }
  return warnings;
}

}  // namespace spinney::detail::lightgbm
