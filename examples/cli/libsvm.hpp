#pragma once

// LibSVM's text format: a row is `label[:weight] [qid:ID] index:value ... [# comment]`.

#include <Eigen/SparseCore>
#include <cstddef>
#include <functional>
#include <span>
#include <spinney/table/schema.hpp>
#include <string>
#include <vector>

#include "cli/reading_options.hpp"

namespace cli {

using SparseRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

inline constexpr std::string_view label_weight_column = "label:weight";

struct LibsvmRows {
  /// The columns "label", "qid" and, if labels are weighted, `label_weight_column`. A cell is empty
  /// where its row has none.
  CsvFile notes;
  /// Compressed rows, whose features count from 0 and rise.
  std::vector<int> starts = {0};
  std::vector<int> features = {};
  std::vector<double> values = {};
  int first_index = 0;

  /// One more than the highest feature.
  [[nodiscard]] int width() const;

  /// Refuses a feature past the schema's columns, and leaves out the `ignored` ones.
  [[nodiscard]] SparseRows matrix(const spinney::Schema& schema,
                                  std::span<const int> ignored = {}) const;
};

/// Like `read_csv_parts`.
void read_libsvm_parts(const std::string& path, const ReadingOptions& options,
                       std::size_t part_rows, const std::function<void(LibsvmRows&)>& use);

/// The schema's feature for a column of the table, if it has one.
std::optional<int> feature_at(const spinney::Schema& schema, int column);

/// Adds one line's row, unless it is blank.
void read_libsvm_line(std::string_view line, std::size_t number, LibsvmRows& rows);

}  // namespace cli
