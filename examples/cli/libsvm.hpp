#pragma once

// LibSVM's text format: a row is `label [qid:ID] index:value ... [# comment]`.

#include <Eigen/SparseCore>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/csv.hpp"

namespace cli {

using SparseRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

struct LibsvmRows {
  /// The columns "label" and "qid". A cell is empty where its row has none.
  CsvFile notes;
  /// Compressed rows, whose features count from 0 and rise.
  std::vector<int> starts = {0};
  std::vector<int> features = {};
  std::vector<double> values = {};
  int first_index = 0;

  /// One more than the highest feature.
  [[nodiscard]] int width() const;

  /// Refuses a feature past `columns`, and leaves out the `ignored` ones.
  [[nodiscard]] SparseRows matrix(int columns, std::span<const int> ignored = {}) const;
};

/// Like `read_csv_parts`, of whose options it takes the lines. `first_index` is that of feature 0.
void read_libsvm_parts(const std::string& path, const CsvOptions& options, int first_index,
                       std::size_t part_rows, const std::function<void(LibsvmRows&)>& use);

/// Adds one line's row, unless it is blank.
void read_libsvm_line(std::string_view line, std::size_t number, LibsvmRows& rows);

}  // namespace cli
