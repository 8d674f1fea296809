#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "spinney/base/error.hpp"

namespace spinney {

enum class WarningCode {
  no_split,              ///< No tree has a split.
  unsplittable_column,   ///< The limits rule a column out from the start.
  unbinned_categories,   ///< Categories that could be learned share the bin of missing values.
  outweighed_hessians,   ///< A penalty or a minimum is larger than the table's hessians.
  unresolved_rows,       ///< Some rows are too light, beside the rest, for the histograms to see.
  distinct_text,         ///< A text column's values are nearly all different.
  unknown_categories,    ///< Cells hold categories that the model does not know.
  unexpected_missing,    ///< A column has missing values, and had none in training.
  unused_input,          ///< Rows, weights or offsets are there but not used, or are lacking.
  suspect_offsets,       ///< The offsets look like exposures whose logarithm was not taken.
  unused_model_note,     ///< An imported model says something that predictions do not follow.
  lost_in_conversion,    ///< Another format cannot hold a part of the model.
  undefined_metric,      ///< A metric has no value on some fold.
  checkpoint_not_saved,  ///< Training went on, though a checkpoint could not be written.
  older_checkpoint,      ///< A checkpoint's rounds were trained by an earlier release.
  small_delta,           ///< Most errors are beyond the Huber loss's `delta`.
  unusable_labels,       ///< An imported model had category labels, but can be given only codes.
  uncertain_labels,      ///< An imported model's labels may be those of another column.
};

/// A result that may not be what the caller meant. The library returns these, and never prints.
struct Warning {
  WarningCode code = {};
  /// It names the column or option, and the remedy. An option's name stands between backticks, so
  /// that a front end can put its own there.
  std::string message = {};

  bool operator==(const Warning&) const = default;
};

namespace detail {

/// Adds a warning, unless the list has that very one.
template <class... Parts>
void warn(std::vector<Warning>& warnings, WarningCode code, const Parts&... parts) {
  Warning warning{code, concat(parts...)};
  if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
    warnings.push_back(std::move(warning));
}

}  // namespace detail

}  // namespace spinney
