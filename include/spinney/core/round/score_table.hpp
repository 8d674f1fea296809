#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/base/parallel/workers.hpp"
#include "spinney/core/bins/binned_rows.hpp"
#include "spinney/model/link.hpp"

namespace spinney::detail {

/// The distance between outputs in an array of outputs x rows. An odd number of cache lines keeps
/// a row's outputs out of one cache set.
constexpr std::size_t output_stride(std::size_t rows) { return round_up(rows, 16) + row_padding; }

/// The raw score of every row and output.
class ScoreTable {
 public:
  ScoreTable(const BinnedRows& data, std::size_t outputs, Workers& workers)
      : data_(&data),
        workers_(&workers),
        stride_(output_stride(data.rows())),
        values_(outputs * stride_) {}

  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] const double* of_output(std::size_t k) const {
    return values_.data() + k * stride_;
  }
  [[nodiscard]] double* of_output(std::size_t k) { return values_.data() + k * stride_; }

  /// Sets each score to its output's start, plus the row's earlier score and its offset.
  void reset(std::span<const double> starts) {
    const RowData& row_data = data_->row_data;
    const std::size_t rows = data_->rows();
    workers_->run_blocks(stride_, 1 << 13, [&](Range block, std::size_t) {
      for (std::size_t k = 0; k < starts.size(); ++k) {
        double* scores = of_output(k);
        std::fill_n(scores + block.begin, block.size(), starts[k]);
        for (const std::vector<double>* terms : {&row_data.earlier_scores, &row_data.offsets}) {
          if (terms->empty()) continue;
          const double* term = terms->data() + k * rows % terms->size();  // one column serves all
          for (std::size_t row = block.begin; row < std::min(rows, block.end); ++row) {
            scores[row] += term[row];
          }
        }
      }
    });
  }

 private:
  const BinnedRows* data_;
  Workers* workers_;
  std::size_t stride_;
  Buffer<double> values_;
};

}  // namespace spinney::detail
