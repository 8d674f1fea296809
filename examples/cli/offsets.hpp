#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <spinney/model.hpp>
#include <string>
#include <vector>

#include "cli/columns.hpp"

namespace cli {

/// Rows x columns.
inline Eigen::MatrixXd read_offsets(const CsvFile& file, const std::vector<std::string>& columns) {
  Eigen::MatrixXd offsets(file.rows(), columns.size());
  for (Eigen::Index k = 0; k < offsets.cols(); ++k) {
    std::ranges::copy(read_numbers(file, file.column_named(columns[k])), offsets.col(k).data());
  }
  return offsets;
}

/// One column of offsets serves all outputs.
inline void add_offsets(Eigen::MatrixXd& scores, const Eigen::MatrixXd& offsets) {
  if (offsets.cols() > 1 && offsets.cols() != scores.cols()) {
    throw Refusal("--offset names " + std::to_string(offsets.cols()) + " columns for " +
                  std::to_string(scores.cols()) + " outputs");
  }
  for (Eigen::Index k = 0; k < scores.cols() && offsets.cols() > 0; ++k) {
    scores.col(k) += offsets.col(k % offsets.cols());
  }
}

}  // namespace cli
