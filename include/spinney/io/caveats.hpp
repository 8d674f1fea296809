#pragma once

// What spinney does to a model's input that no other library does for an export.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/text.hpp"
#include "spinney/base/warning.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail {

/// The other library takes numbers, and knows nothing of how spinney's were read from text.
inline void warn_of_text(const Schema& schema, std::string_view library,
                         std::vector<Warning>& warnings) {
  constexpr auto code = WarningCode::lost_in_conversion;
  std::string marks;
  for (const std::string& mark : schema.missing_marks)
    marks.append(marks.empty() ? "" : ", ") += excerpt(mark);
  if (!marks.empty()) {
    warn(warnings, code, library, " does not know the model's marks for missing values, ", marks,
         "; give it NaN in their place");
  }
  for (std::size_t j = 0; j < schema.features.size(); ++j) {
    const Notation notation = schema.features[j].notation;
    if (notation == Notation::number) continue;
    warn(warnings, code, library, " reads no dates or times, so give it ",
         describe_column(schema, j), " as the seconds since ",
         notation == Notation::date ? "1970" : "midnight");
  }
}

inline void warn_of_offsets(const Origin& origin, std::string_view library,
                            std::vector<Warning>& warnings) {
  if (!origin.has_offsets) return;
  std::string columns;
  for (const std::string& name : origin.offset_columns) columns += concat(", ", excerpt(name));
  if (!origin.exposure_column.empty())
    columns += concat(", the logarithm of ", excerpt(origin.exposure_column));
  warn(warnings, WarningCode::lost_in_conversion, library,
       " will not add the offsets that the model was trained with", columns,
       "; add them to its raw scores, before the link");
}

inline std::vector<Warning> input_caveats(const Forest& forest, std::string_view library) {
  std::vector<Warning> warnings;
  warn_of_offsets(origin_of(forest), library, warnings);
  warn_of_text(forest.schema, library, warnings);
  return warnings;
}

/// These apply to an export that takes one dense value for each feature.
inline std::vector<Warning> dense_input_caveats(const Forest& forest, std::string_view library) {
  constexpr auto code = WarningCode::lost_in_conversion;
  std::vector<Warning> warnings = input_caveats(forest, library);
  if (forest.absent_is_missing)
    warn(warnings, code, library, " takes dense rows, so give it NaN for an absent sparse entry");
  if (const std::size_t kept = forest.schema.sparse_indices.size(); kept > 0) {
    warn(warnings, code, library, " takes only the ", kept,
         " columns that are features, which its sparse_indices list");
  }
  return warnings;
}

}  // namespace spinney::detail
