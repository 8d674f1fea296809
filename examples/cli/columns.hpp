#pragma once

// Hands a CSV file's columns to the library, which says what they mean.

#include <Eigen/Core>
#include <span>
#include <spinney/fit/data/dataset_options.hpp>
#include <spinney/table/columns.hpp>
#include <string>
#include <vector>

#include "cli/csv.hpp"

namespace cli {

/// Every column that has a name, but for those in `skipped`. The features in `declared` say what
/// the flags know of some.
spinney::Columns columns_but(const CsvFile& file, std::span<const std::string> skipped,
                             std::span<const spinney::Feature> declared = {});

/// The columns that a model's features need. Where there are no names to go by, they are those not
/// in `ignored`.
spinney::Columns columns_for(const CsvFile& file, std::span<const spinney::Feature> features,
                             std::span<const std::string> ignored = {});

/// Rows x features. An unknown category becomes NaN.
Eigen::MatrixXd read_features(const CsvFile& file, std::span<const spinney::Feature> features,
                              std::span<const std::string> ignored = {});

/// The options that give a dataset these features and classes.
spinney::DatasetOptions dataset_options(const spinney::Schema& schema);

}  // namespace cli
