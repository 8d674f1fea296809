#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/base/range.hpp"

namespace spinney::detail {

/// The input rows that a dataset keeps.
class KeptRows {
 public:
  /// Keeps all the rows.
  explicit KeptRows(std::size_t input_size = 0) : input_size_(input_size), size_(input_size) {}

  [[nodiscard]] std::size_t input_size() const { return input_size_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] Row input_row(std::size_t row) const {
    return input_rows_.empty() ? static_cast<Row>(row) : input_rows_[row];
  }

  /// The kept rows that lie within a range of the input.
  [[nodiscard]] Range within(Range input) const {
    if (size_ == input_size_) return input;
    const auto before = [this](std::size_t row) {
      return static_cast<std::size_t>(std::ranges::lower_bound(input_rows_, row) -
                                      input_rows_.begin());
    };
    return {before(input.begin), before(input.end)};
  }

  /// The kept rows among some input rows, in rising order and once each.
  [[nodiscard]] std::vector<Row> find(std::span<const std::size_t> input_rows) const {
    std::vector<bool> wanted(input_size_);
    for (const std::size_t row : input_rows) {
      if (row >= input_size_) {
        fail(ErrorCode::invalid_data, "there is no row ", row, " among the ", input_size_);
      }
      wanted[row] = true;
    }
    std::vector<Row> rows = rows_in({0, size()});
    std::erase_if(rows, [&](Row row) { return !wanted[input_row(row)]; });
    return rows;
  }

  /// `rows` rise.
  [[nodiscard]] KeptRows subset(std::span<const Row> rows) const {
    KeptRows part(input_size_);
    part.size_ = rows.size();
    part.input_rows_.reserve(rows.size());
    for (const Row row : rows) part.input_rows_.push_back(input_row(row));
    return part;
  }

 private:
  std::size_t input_size_;
  std::size_t size_;
  std::vector<Row> input_rows_;  // may be empty when all are kept
};

}  // namespace spinney::detail
