#pragma once

// Reading the rows that a model is explained on.

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <vector>

#include "spinney/model.hpp"
#include "spinney/parallel/workers.hpp"
#include "spinney/table/labelled_rows.hpp"
#include "spinney/table/targets.hpp"

namespace spinney::detail {

/// For rows that should each have `columns` labels.
inline Targets targets_of(const LabelledRows& rows, std::size_t columns = 1) {
  if (columns == 1) return {as_vector(rows.labels, "labels"), as_vector(rows.weights, "weights")};
  if (rows.labels.columns() != columns) {
    fail(ErrorCode::invalid_data, "the labels must be rows x ", columns, ", not rows x ",
         rows.labels.columns());
  }
  return {rows.labels.span(), as_vector(rows.weights, "weights"), {}, columns};
}

inline void check_rows(const Model& model, const LabelledRows& rows) {
  check_columns(model.schema(), rows.X.columns());
  check_targets(targets_of(rows), rows.X.rows());
}

/// One worker's dense copy of a few rows, by column. Columns are padded to whole vectors.
class alignas(64) RowBlock {
 public:
  /// How many rows to copy at once. It follows from the matrix's width alone.
  static std::size_t rows_for(const MatrixView& X, std::size_t most = 512) {
    return std::clamp(std::size_t{1 << 20} / X.columns() / row_padding * row_padding, row_padding,
                      most);
  }

  void read(const MatrixView& X, std::span<const Row> rows, const Forest& forest) {
    rows_ = rows.size();
    columns_ = X.columns();
    stride_ = round_up(rows_, 2 * row_padding) + row_padding;  // an odd number of cache lines
    values_.resize(std::max(values_.size(), stride_ * columns_));
    X.read(rows, {0, columns_}, forest.absent_value(), values_.data(), stride_);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] double* column(std::size_t j) { return &values_[j * stride_]; }
  [[nodiscard]] const double* column(std::size_t j) const { return &values_[j * stride_]; }

  [[nodiscard]] auto matrix() const {
    using Index = Eigen::Index;
    return Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>(
        values_.data(), static_cast<Index>(rows_), static_cast<Index>(columns_),
        {static_cast<Index>(stride_)});
  }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  std::vector<double> values_;
};

/// Predicts for a view's rows, with one feature's values replaced if that is asked for.
class WhatIf {
 public:
  /// The model and the view must outlive this.
  WhatIf(const Model& model, const MatrixView& X, const Execution& execution)
      : model_(&model), X_(&X), workers_(execution), blocks_(workers_.count()) {
    check_columns(model.schema(), X.columns());
  }

  [[nodiscard]] Workers& workers() { return workers_; }

  /// Rows x outputs. If there are `values`, they stand for the column of `feature`.
  Eigen::MatrixXd predict(const PredictOptions& options, std::size_t feature = 0,
                          std::span<const double> values = {}) {
    using Index = Eigen::Index;
    Eigen::MatrixXd out(static_cast<Index>(X_->rows()), model_->outputs());
    workers_.run_blocks(X_->rows(), RowBlock::rows_for(*X_), [&](Range rows, std::size_t worker) {
      RowBlock& block = blocks_[worker];
      block.read(*X_, rows_in(rows), model_->forest());
      if (!values.empty()) std::copy_n(&values[rows.begin], rows.size(), block.column(feature));
      model_->predict_into(
          block.matrix(),
          out.middleRows(static_cast<Index>(rows.begin), static_cast<Index>(rows.size())), options,
          {.threads = 1, .isa = workers_.isa()});
    });
    return out;
  }

 private:
  const Model* model_;
  const MatrixView* X_;
  Workers workers_;
  std::vector<RowBlock> blocks_;
};

}  // namespace spinney::detail
