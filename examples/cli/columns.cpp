#include "cli/columns.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <spinney/table/feature_reader.hpp>
#include <string_view>

#include "cli/cells.hpp"
#include "cli/match_columns.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

namespace spelling = spinney::spelling;

[[noreturn]] void refuse_missing(const CsvFile& file, std::size_t row, std::size_t column,
                                 const std::string& what) {
  const std::string_view cell = file.cell(row, column);
  file.refuse(row, column,
              "the " + what + " is missing" +
                  (cell.empty() ? ""
                                : ", since " + in_quotes(cell) +
                                      " is a mark for that; --missing sets the marks"));
}

double require_finite(const CsvFile& file, std::size_t row, std::size_t column) {
  const std::string_view cell = file.cell(row, column);
  const std::optional<double> number = spelling::quantity(cell, file.decimal_comma());
  // Where 0 marks a missing feature, a label or a weight may still be 0.
  if ((number && std::isnan(*number)) ||
      (number != 0 && spelling::is_listed_mark(cell, file.rules()))) {
    refuse_missing(file, row, column, "value");
  }
  if (!number) refuse_text(file, row, column, "");
  if (std::isinf(*number)) file.refuse(row, column, "the value is infinite");
  return *number;
}

void read_feature(const CsvFile& file, std::size_t column, const spinney::Feature& feature,
                  double* values, Tally::Counts& counts) {
  using Kind = spinney::Reading::Kind;
  const spinney::FeatureReader reader(feature, file.rules());
  for (std::size_t row = 0; row < file.rows(); ++row) {
    const std::string_view cell = file.cell(row, column);
    const auto [kind, value] = reader.read(cell);
    values[row] = value;
    if (kind == Kind::missing) ++counts.missing;
    if (kind == Kind::unknown && counts.unknown++ == 0) {
      counts.example = in_quotes(cell) + " on line " + std::to_string(file.line_of(row));
    }
    if (kind != Kind::unreadable) continue;
    const std::string remedy = "; if it marks a missing value, name it in --missing";
    if (feature.notation == spinney::Notation::number) refuse_text(file, row, column, remedy);
    file.refuse(row, column,
                in_quotes(cell) + " is not an ISO 8601 " +
                    (feature.notation == spinney::Notation::date ? "date, such as 2020-01-31"
                                                                 : "time, such as 09:45") +
                    remedy);
  }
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

Eigen::MatrixXd read_features(const CsvFile& file, std::span<const spinney::Feature> features,
                              std::span<const std::string> ignored, Tally* tally) {
  const std::vector<std::size_t> columns = match_columns(file, features, ignored);
  Eigen::MatrixXd X(file.rows(), features.size());
  Tally unwanted;
  auto& tallied = (tally != nullptr ? *tally : unwanted).features;
  for (Eigen::Index j = 0; j < X.cols(); ++j) {
    Tally::Counts& counts = tallied[j];
    read_feature(file, columns[j], features[j], X.col(j).data(), counts);
    if (counts.missing + counts.unknown == 0) tallied.erase(j);
  }
  return X;
}

spinney::DatasetOptions dataset_options(const spinney::Schema& schema) {
  spinney::DatasetOptions options{.class_labels = schema.class_labels};
  spinney::describe_features(schema, options);
  return options;
}

bool lacks_label(std::string_view cell, const spinney::TextRules& rules) {
  return spelling::is_missing(cell, rules) &&
         std::isnan(parse_number(cell, rules.decimal_comma).value_or(NAN));
}

std::vector<double> read_labels(const CsvFile& file, std::size_t column,
                                std::span<const std::string> classes) {
  const spinney::LabelIndex index(classes,
                                  {.decimal_comma = file.decimal_comma(), .pads_numbers = true});
  std::vector<double> labels(file.rows());
  for (std::size_t row = 0; row < file.rows(); ++row) {
    const std::string_view cell = file.cell(row, column);
    if (const std::optional<std::size_t> found = index.find(cell)) {
      labels[row] = static_cast<double>(*found);
    } else if (lacks_label(cell, file.rules())) {
      refuse_missing(file, row, column, "label");
    } else if (classes.empty()) {
      labels[row] = require_finite(file, row, column);
    } else {
      file.refuse(row, column, in_quotes(cell) + " is not a class of the training data");
    }
  }
  for (const std::string& label : classes) {
    if (!spelling::is_listed_mark(label, file.rules())) continue;
    warn({spinney::WarningCode::unexpected_missing,
          in_quotes(label) + " is a class in column " + in_quotes(file.header()[column]) +
              ", though --missing lists it; if those rows have no label, remove them"});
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
  if (lacks_label(file.cell(row, column), file.rules())) refuse_missing(file, row, column, "group");
  return file.cell(row, column);
}

}  // namespace cli
