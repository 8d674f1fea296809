#include "cli/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>

#include "cli/cells.hpp"
#include "cli/match_columns.hpp"

namespace cli {
namespace {

std::optional<double> number_at(const CsvFile& file, std::size_t row, std::size_t column) {
  return parse_number(file.cell(row, column), file.decimal_comma());
}

[[noreturn]] void refuse_text(const CsvFile& file, std::size_t row, std::size_t column,
                              const std::string& remedy = "") {
  const std::string_view cell = file.cell(row, column);
  const bool has_comma = !file.decimal_comma() && parse_number(cell, true);
  file.refuse(row, column,
              in_quotes(cell) + " is not a plain number" +
                  (has_comma ? "; if its comma is a decimal mark, use --decimal-comma" : "") +
                  remedy);
}

double require_number(const CsvFile& file, std::size_t row, std::size_t column) {
  const std::optional<double> number = number_at(file, row, column);
  if (!number) refuse_text(file, row, column);
  return *number;
}

double require_finite(const CsvFile& file, std::size_t row, std::size_t column) {
  const double number = require_number(file, row, column);
  if (std::isnan(number)) file.refuse(row, column, "the value is missing");
  if (std::isinf(number)) file.refuse(row, column, "the value is infinite");
  return number;
}

std::vector<std::string> distinct_texts(const CsvFile& file, std::size_t column) {
  std::set<std::string_view> texts;
  for (std::size_t row = 0; row < file.rows(); ++row) {
    if (!is_missing(file.cell(row, column))) texts.insert(file.cell(row, column));
  }
  return {texts.begin(), texts.end()};
}

std::unordered_map<std::string_view, double> positions_of(std::span<const std::string> texts) {
  std::unordered_map<std::string_view, double> positions;
  for (const std::string& text : texts)
    positions.emplace(text, static_cast<double>(positions.size()));
  return positions;
}

/// A label that is a number also matches that number written another way, as 3.0 for 3.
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

}  // namespace

bool holds_numbers(const CsvFile& file, std::size_t column, const std::string& remedy) {
  std::size_t numbers = 0;
  std::size_t texts = 0;
  std::size_t first_text = 0;
  bool all_formatted = true;
  std::set<std::string_view> some_texts;
  for (std::size_t row = 0; row < file.rows(); ++row) {
    if (const auto number = number_at(file, row, column)) {
      numbers += std::isnan(*number) ? 0 : 1;
      continue;
    }
    if (texts++ == 0) first_text = row;
    all_formatted = all_formatted && is_formatted_number(file.cell(row, column));
    if (some_texts.size() <= 3) some_texts.insert(file.cell(row, column));
  }
  if (texts == 0) return true;
  const bool strays = numbers > 9 * texts || (numbers >= texts && some_texts.size() <= 3);
  if (strays || all_formatted) refuse_text(file, first_text, column, remedy);
  return false;
}

std::vector<spinney::Feature> infer_features(const CsvFile& file,
                                             std::span<const std::string> skipped,
                                             std::span<const std::string> categorical) {
  std::set<std::size_t> not_features;
  for (const std::string& name : skipped) not_features.insert(file.column_named(name));
  std::set<std::size_t> forced;
  for (const std::string& name : categorical) forced.insert(file.column_named(name));

  std::vector<spinney::Feature> features;
  for (std::size_t column = 0; column < file.header().size(); ++column) {
    const std::string& name = file.header()[column];
    if (name.empty() || not_features.contains(file.column_named(name))) continue;
    if (forced.contains(column) ||
        !holds_numbers(file, column,
                       "; if the column holds categories, name it in --categorical")) {
      features.push_back({name, true, distinct_texts(file, column)});
    } else {
      features.push_back({name});
    }
  }
  return features;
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
  for (const spinney::Feature& feature : schema.features) {
    const auto column = static_cast<int>(options.feature_names.size());
    if (feature.categorical) options.categories[column] = feature.categories;
    options.feature_names.push_back(feature.name);
  }
  return options;
}

std::vector<std::string> infer_classes(const CsvFile& file, std::size_t column) {
  std::vector<std::string> texts = distinct_texts(file, column);
  std::set<double> numbers;
  for (const std::string& text : texts) {
    const std::optional<double> number = parse_number(text, file.decimal_comma());
    if (!number) return texts;
    if (!std::isnan(*number)) numbers.insert(*number + 0.0);  // -0 is 0
  }
  texts.clear();
  for (const double number : numbers) texts.push_back(to_text(number));
  return texts;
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

std::vector<double> read_weights(const CsvFile& file, std::size_t column) {
  std::vector<double> weights(file.rows());
  for (std::size_t row = 0; row < file.rows(); ++row) {
    weights[row] = require_finite(file, row, column);
    if (weights[row] < 0) file.refuse(row, column, "the weight is negative");
  }
  return weights;
}

}  // namespace cli
