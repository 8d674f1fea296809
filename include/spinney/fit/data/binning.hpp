#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "spinney/core/bins/column_sample.hpp"
#include "spinney/fit/data/dataset_schema.hpp"

namespace spinney::detail {

/// How the binned columns follow from the caller's.
struct DerivedInputs {
  Schema inputs;
  std::vector<DerivedColumn> columns;
  bool are_fitted_to_labels;
};

/// How a table is read: what a training set shares with its validation sets and subsets.
struct Binning : BinRules {
  StartModel start;
  std::shared_ptr<Cluster> cluster;
  std::optional<DerivedInputs> derived = {};

  [[nodiscard]] const Schema& inputs() const { return derived ? derived->inputs : schema; }
};

/// Tells a forest that is grown on these bins how to read its rows.
[[gnu::cold]] inline void describe_inputs(const Binning& binning, Forest& forest) {
  forest.schema = binning.inputs();
  forest.absent_is_missing = math::is_nan(binning.absent);
  if (binning.derived) forest.derived = binning.derived->columns;
}

inline double absent_value(const DatasetOptions& options) {
  if (options.start_from) return options.start_from->forest().absent_value();
  return options.absent_is_missing ? math::nan : 0;
}

inline BinLimits bin_limits(const DatasetOptions& options) {
  check_option(options.max_bins >= 2 && options.max_bins <= int{most_bins}, "max_bins",
               "from 2 to 65535", options.max_bins.value());
  check_option(options.min_rows_per_bin >= 1, "min_rows_per_bin", "at least 1",
               options.min_rows_per_bin.value());
  return {static_cast<std::size_t>(options.max_bins),
          static_cast<std::size_t>(options.min_rows_per_bin), !options.max_bins.is_given()};
}

/// Settles how the table is read. The bins themselves need its values, and come later.
[[gnu::cold]] inline Binning plan_binning(const DatasetOptions& options, std::size_t columns,
                                          std::shared_ptr<Cluster> cluster) {
  check_feature_count(columns, columns);
  Binning binning{{schema_from(options, columns), bin_limits(options), absent_value(options)},
                  {},
                  std::move(cluster)};
  if (!options.start_from) return binning;
  const Forest& earlier = options.start_from->forest();
  inherit_schema(earlier.schema, binning.schema);
  if (options.absent_is_missing && !earlier.absent_is_missing) {
    fail(ErrorCode::invalid_option,
         "option absent_is_missing is set, but the model in start_from reads absent entries as 0");
  }
  binning.start = options.start_from.as_plain_sum();
  return binning;
}

}  // namespace spinney::detail
