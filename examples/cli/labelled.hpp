#pragma once

#include <Eigen/Core>
#include <span>
#include <string>
#include <vector>

#include "cli/columns.hpp"
#include "cli/infer.hpp"

namespace cli {

struct Rows {
  Eigen::MatrixXd X;
  std::vector<double> labels;
  std::vector<double> weights;
};

/// `label` and `weight` name columns, or are empty.
inline Rows read_rows(const CsvFile& file, const spinney::Schema& schema, const std::string& label,
                      const std::string& weight, std::vector<std::string> ignored = {}) {
  Rows rows;
  if (!label.empty()) {
    rows.labels =
        read_labels(file, file.column_named(ignored.emplace_back(label)), schema.class_labels);
  }
  if (!weight.empty())
    rows.weights = read_weights(file, file.column_named(ignored.emplace_back(weight)));
  rows.X = read_features(file, schema.features, ignored);
  return rows;
}

}  // namespace cli
