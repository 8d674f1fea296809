#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/core/range.hpp"

namespace spinney::detail {

/// The input rows that a dataset keeps: those of positive weight.
class KeptRows {
 public:
  KeptRows() = default;
  KeptRows(std::size_t input_rows, std::span<const double> weights) : size_(input_rows) {
    if (std::find(weights.begin(), weights.end(), 0.0) == weights.end()) return;
    for (Row row = 0; row < input_rows; ++row) {
      if (weights[row] > 0) input_rows_.push_back(row);
    }
    size_ = input_rows_.size();
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] Row input_row(std::size_t row) const {
    return input_rows_.empty() ? static_cast<Row>(row) : input_rows_[row];
  }

  /// Drops the other rows from a list with one value for each input row.
  void filter(std::vector<double>& values) const {
    if (input_rows_.empty() || values.empty()) return;
    for (std::size_t row = 0; row < size_; ++row) values[row] = values[input_rows_[row]];
    values.resize(size_);
  }

 private:
  std::size_t size_ = 0;
  std::vector<Row> input_rows_;  // empty when all are kept
};

}  // namespace spinney::detail
