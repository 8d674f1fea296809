#include "cli/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "cli/cells.hpp"
#include "cli/match_columns.hpp"

namespace cli {
namespace {

std::optional<double> number_at(const CsvFile& file, std::size_t row, std::size_t column) {
  return parse_number(file.cell(row, column), file.decimal_comma());
}

double require_number(const CsvFile& file, std::size_t row, std::size_t column) {
  const std::optional<double> number = number_at(file, row, column);
  if (!number) refuse_text(file, row, column, "");
  return *number;
}

double require_finite(const CsvFile& file, std::size_t row, std::size_t column) {
  const double number = require_number(file, row, column);
  if (std::isnan(number)) file.refuse(row, column, "the value is missing");
  if (std::isinf(number)) file.refuse(row, column, "the value is infinite");
  return number;
}

std::unordered_map<std::string_view, double> positions_of(std::span<const std::string> texts) {
  std::unordered_map<std::string_view, double> positions;
  for (const std::string& text : texts)
    positions.emplace(text, static_cast<double>(positions.size()));
  return positions;
}

}  // namespace

void refuse_text(const CsvFile& file, std::size_t row, std::size_t column,
                 const std::string& remedy) {
  const std::string_view cell = file.cell(row, column);
  const bool has_comma = !file.decimal_comma() && parse_number(cell, true);
  file.refuse(row, column,
              in_quotes(cell) + " is not a plain number" +
                  (has_comma ? "; if its comma is a decimal mark, use --decimal-comma" : "") +
                  remedy);
}

void read_codes(const CsvFile& file, std::size_t column, std::span<const std::string> labels,
                double* codes) {
  const auto by_text = positions_of(labels);
  std::unordered_map<double, double> by_value;
  for (std::size_t code = 0; code < labels.size(); ++code) {
    const std::optional<double> number = parse_number(labels[code], false);
    if (number && std::abs(*number) < 0x1p53) by_value.emplace(*number, code);
  }
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  for (std::size_t row = 0; row < file.rows(); ++row) {
    if (const auto exact = by_text.find(file.cell(row, column)); exact != by_text.end()) {
      codes[row] = exact->second;
    } else {
      const auto equal = by_value.find(number_at(file, row, column).value_or(unknown));
      codes[row] = equal == by_value.end() ? unknown : equal->second;
    }
  }
}

Eigen::MatrixXd read_features(const CsvFile& file, std::span<const spinney::Feature> features,
                              std::span<const std::string> ignored) {
  const std::vector<std::size_t> columns = match_columns(file, features, ignored);
  Eigen::MatrixXd X(file.rows(), features.size());
  for (Eigen::Index j = 0; j < X.cols(); ++j) {
    if (features[j].categories.empty()) {
      for (Eigen::Index row = 0; row < X.rows(); ++row)
        X(row, j) = require_number(file, row, columns[j]);
    } else {
      read_codes(file, columns[j], features[j].categories, X.col(j).data());
    }
  }
  return X;
}

spinney::DatasetOptions dataset_options(const spinney::Schema& schema) {
  spinney::DatasetOptions options{.class_labels = schema.class_labels};
  spinney::describe_features(schema, options);
  return options;
}

std::vector<double> read_labels(const CsvFile& file, std::size_t column,
                                std::span<const std::string> classes) {
  const auto positions = positions_of(classes);
  const bool numeric = std::ranges::all_of(
      classes, [](const std::string& label) { return parse_number(label, false).has_value(); });
  std::vector<double> labels(file.rows());
  for (std::size_t row = 0; row < file.rows(); ++row) {
    const std::string_view cell = file.cell(row, column);
    if (is_missing(cell)) file.refuse(row, column, "the label is missing");
    if (numeric) labels[row] = require_finite(file, row, column);
    if (classes.empty()) continue;
    const auto found = numeric ? positions.find(to_text(labels[row] + 0.0)) : positions.find(cell);
    if (found == positions.end()) {
      file.refuse(row, column, in_quotes(cell) + " is not a class of the training data");
    }
    labels[row] = found->second;
  }
  return labels;
}

std::vector<double> read_numbers(const CsvFile& file, std::size_t column) {
  std::vector<double> numbers(file.rows());
  for (std::size_t row = 0; row < file.rows(); ++row)
    numbers[row] = require_finite(file, row, column);
  return numbers;
}

std::vector<double> read_weights(const CsvFile& file, std::size_t column) {
  std::vector<double> weights = read_numbers(file, column);
  for (std::size_t row = 0; row < file.rows(); ++row) {
    if (weights[row] < 0) file.refuse(row, column, "the weight is negative");
  }
  return weights;
}

std::string_view read_id(const CsvFile& file, std::size_t row, std::size_t column) {
  if (is_missing(file.cell(row, column))) file.refuse(row, column, "the group is missing");
  return file.cell(row, column);
}

}  // namespace cli
