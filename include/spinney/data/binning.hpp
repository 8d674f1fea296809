#pragma once

#include <optional>
#include <vector>

#include "spinney/data/choose_bins.hpp"
#include "spinney/data/dataset_options.hpp"
#include "spinney/data/starting_model.hpp"

namespace spinney::detail {

/// How a table is read: what a training set shares with its validation sets and subsets.
struct Binning {
  Schema schema;
  BinLimits limits;
  /// The value of an entry that sparse input leaves out.
  double absent = 0;
  std::optional<Model> start;
  std::vector<FeatureBins> bins = {};
};

inline BinLimits bin_limits(const DatasetOptions& options) {
  check_option(options.max_bins >= 2 && options.max_bins <= int{most_bins}, "max_bins",
               "from 2 to 65535", options.max_bins);
  check_option(options.min_rows_per_bin >= 1, "min_rows_per_bin", "at least 1",
               options.min_rows_per_bin);
  return {static_cast<std::size_t>(options.max_bins),
          static_cast<std::size_t>(options.min_rows_per_bin)};
}

/// All but the bins, which need the values.
inline Binning plan_binning(const DatasetOptions& options, std::size_t columns) {
  Binning binning{schema_from(options, columns),
                  bin_limits(options),
                  options.absent_is_missing ? math::nan : 0,
                  {}};
  if (!options.start_from) return binning;
  const Forest& earlier = options.start_from->forest();
  inherit_schema(earlier.schema, binning.schema);
  if (options.absent_is_missing && !earlier.absent_is_missing) {
    fail(ErrorCode::invalid_option,
         "option absent_is_missing is set, but the model in start_from reads absent entries as 0");
  }
  binning.absent = earlier.absent_value();
  binning.start = as_plain_sum(*options.start_from);
  return binning;
}

}  // namespace spinney::detail
