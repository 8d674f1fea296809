#pragma once

// From a CSV file's columns to features, labels and weights.

#include <Eigen/Core>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/csv.hpp"
#include "spinney/data/dataset_options.hpp"

namespace cli {

/// Every named column but those in `skipped` is a feature. It is categorical, with its categories
/// in byte order, if it holds text or is named in `categorical`.
std::vector<spinney::Feature> infer_features(const CsvFile& file,
                                             std::span<const std::string> skipped,
                                             std::span<const std::string> categorical = {});

/// Rows x features, from the columns that `match_columns` finds. An unknown category becomes NaN.
Eigen::MatrixXd read_features(const CsvFile& file, std::span<const spinney::Feature> features,
                              std::span<const std::string> ignored = {});

/// The options that give a dataset these features and classes.
spinney::DatasetOptions dataset_options(const spinney::Schema& schema);

/// Whether the column is one of numbers. Numbers with a few stray words are refused, not guessed.
bool holds_numbers(const CsvFile& file, std::size_t column, const std::string& remedy);

/// A column's distinct labels: by value if they are all numbers, and otherwise by bytes.
std::vector<std::string> infer_classes(const CsvFile& file, std::size_t column);

/// Each row's index in `classes`; with no classes, its number.
std::vector<double> read_labels(const CsvFile& file, std::size_t column,
                                std::span<const std::string> classes);

std::vector<double> read_weights(const CsvFile& file, std::size_t column);

}  // namespace cli
