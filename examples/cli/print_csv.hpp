#pragma once

// Results as CSV on standard output.

#include <Eigen/Core>
#include <iostream>
#include <spinney/model.hpp>
#include <string>
#include <vector>

#include "cli/cells.hpp"
#include "cli/csv.hpp"
#include "cli/signals.hpp"

namespace cli {

/// The class that an output scores, or else its number.
inline std::string output_label(const spinney::Model& model, int output) {
  if (model.forest().classes() == 0) return std::to_string(output);
  const int index = model.outputs() == 1 ? 1 : output;
  const auto& labels = model.schema().class_labels;
  return labels.empty() ? std::to_string(index) : labels[index];
}

/// Start each name with a word of your own, so that a user's "=1+1" is no formula in a spreadsheet.
inline void print_header(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    std::cout << csv_cell(name) << (&name == &names.back() ? '\n' : ',');
  }
}

inline void print_rows(const Eigen::MatrixXd& values) {
  for (Eigen::Index row = 0; row < values.rows(); ++row) {
    for (Eigen::Index column = 0; column < values.cols(); ++column) {
      std::cout << to_text(values(row, column)) << (column + 1 < values.cols() ? ',' : '\n');
    }
  }
  flush_output();
}

}  // namespace cli
