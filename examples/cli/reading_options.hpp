#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "cli/csv.hpp"
#include "spinney/base/parallel/execution.hpp"

namespace cli {

struct ReadingOptions {
  /// "csv" or "libsvm"; empty to go by the file's name.
  std::string format = {};
  CsvOptions csv = {};
  /// LibSVM: the index of the first feature, and the least number of features.
  int first_index = 0;
  int features = 0;
  /// The rows to hold at once; 0 for all.
  std::size_t batch_rows = 0;
  /// Each of its ranks keeps one share of the lines.
  std::shared_ptr<spinney::Cluster> cluster = {};
  /// LibSVM: whether a first word such as 1:3 is label:weight, or an entry of a row with no label.
  std::optional<bool> weighted_labels = {};
  int threads = 0;
};

}  // namespace cli
