#pragma once

// From a CSV file's columns to features, labels, weights and groups.

#include <Eigen/Core>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/csv.hpp"
#include "cli/tally.hpp"
#include "spinney/fit/data/dataset_options.hpp"

namespace cli {

/// Throws that the cell is not a number. `remedy` ends the message.
[[noreturn]] void refuse_text(const CsvFile& file, std::size_t row, std::size_t column,
                              const std::string& remedy);

/// Rows x features, from the columns that `match_columns` finds. An unknown category becomes NaN.
Eigen::MatrixXd read_features(const CsvFile& file, std::span<const spinney::Feature> features,
                              std::span<const std::string> ignored = {}, Tally* tally = nullptr);

/// The options that give a dataset these features and classes.
spinney::DatasetOptions dataset_options(const spinney::Schema& schema);

/// Whether a cell is no label. A mark that is a number may yet be a class, as -1 often is.
bool lacks_label(std::string_view cell, const spinney::TextRules& rules);

/// Each row's index in `classes`; with no classes, its number.
std::vector<double> read_labels(const CsvFile& file, std::size_t column,
                                std::span<const std::string> classes);

/// None may be missing or infinite.
std::vector<double> read_numbers(const CsvFile& file, std::size_t column);
std::vector<double> read_weights(const CsvFile& file, std::size_t column);

std::string_view read_id(const CsvFile& file, std::size_t row, std::size_t column);

}  // namespace cli
