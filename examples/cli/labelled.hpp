#pragma once

// A whole CSV file in one call, for the worked examples.

#include <Eigen/Core>
#include <span>
#include <spinney/table/column_values.hpp>
#include <string>
#include <vector>

#include "cli/columns.hpp"

namespace cli {

struct Rows {
  Eigen::MatrixXd X;
  std::vector<double> labels;
  std::vector<double> weights;
};

inline std::vector<spinney::Feature> infer_features(const CsvFile& file,
                                                    std::span<const std::string> skipped) {
  return columns_but(file, skipped).schema().features;
}

inline std::vector<std::string> infer_classes(const CsvFile& file, std::size_t column) {
  return find_classes(file.column(file.header()[column]));
}

/// `label` names the column of classes, and `weight` that of weights, if there is one.
inline Rows read_rows(const CsvFile& file, const spinney::Schema& schema, const std::string& label,
                      const std::string& weight) {
  return {read_features(file, schema.features),
          read_classes(file.column(label), schema.class_labels),
          weight.empty() ? std::vector<double>() : read_weights(file.column(weight))};
}

}  // namespace cli
