#pragma once

// Reading the rows that a model is explained on.

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <vector>

#include "spinney/base/parallel/workers.hpp"
#include "spinney/metric/accuracy.hpp"
#include "spinney/metric/evaluate.hpp"
#include "spinney/metric/f1.hpp"
#include "spinney/model.hpp"
#include "spinney/table/labelled_rows.hpp"
#include "spinney/table/targets.hpp"

namespace spinney::detail {

/// Each row must have `columns` labels.
inline Targets targets_of(const LabelledRows& rows, std::size_t columns = 1) {
  if (columns == 1) return {as_vector(rows.labels, "labels"), as_vector(rows.weights, "weights")};
  if (rows.labels.columns() != columns) {
    fail(ErrorCode::invalid_data, "the labels must be rows x ", columns, ", not rows x ",
         rows.labels.columns());
  }
  return {rows.labels.span(), as_vector(rows.weights, "weights"), {}, columns};
}

/// A view of some rows' offsets, if they have any. One column serves all outputs.
class RowOffsets {
 public:
  RowOffsets() = default;
  explicit RowOffsets(const LabelledRows& rows)
      : values_(rows.offsets.span()), rows_(rows.X.rows()) {}

  [[nodiscard]] bool empty() const { return values_.empty(); }

  [[nodiscard]] double added_to(double score, std::size_t row, std::size_t output) const {
    return empty() ? score : math::sum(score, values_[output * rows_ % values_.size() + row]);
  }

 private:
  std::span<const double> values_;
  std::size_t rows_ = 0;
};

inline void check_rows(const Model& model, const LabelledRows& rows, std::size_t labels = 1) {
  check_columns(model.schema(), rows.X.columns());
  check_targets(targets_of(rows, labels), rows.X.rows());
  Offsets(rows.offsets).check(rows.X.rows(), model.forest().outputs());
}

inline bool lack_offsets(const Model& model, const LabelledRows& rows) {
  return model.origin().has_offsets && RowOffsets(rows).empty();
}

/// Warns of what the model was trained with and the rows lack. `which` names the rows.
inline void warn_of_lacks(const Model& model, const LabelledRows& rows, std::string_view which,
                          std::vector<Warning>& warnings) {
  if (lack_offsets(model, rows)) {
    warn(warnings, WarningCode::unused_input, "the model was trained with offsets, but ", which,
         " have none, and are scored as if each were 0; give their `offsets`");
  }
  if (model.origin().has_weights && rows.weights.span().empty()) {
    warn(warnings, WarningCode::unused_input, "the model was trained with weights, but ", which,
         " have none, and all count the same; give their `weights`");
  }
}

/// Under the rows' weights and groups.
inline double evaluate_on(const LabelledRows& rows, const Metric& metric,
                          const Eigen::MatrixXd& predictions) {
  return evaluate(metric, predictions, rows.labels, rows.weights, rows.group_sizes);
}

/// What the metric should read of the model's predictions. One that counts right answers cuts at
/// 0.5, so it gets the classes if the model cuts elsewhere.
inline Eigen::MatrixXd read_by(const Metric& metric, const Model& model, Eigen::MatrixXd p) {
  const double threshold = model.forest().class_threshold;
  const bool cuts = metric.name() == Accuracy::name || metric.name() == F1::name;
  if (!cuts || threshold == 0.5 || model.outputs() > 1) return p;
  for (double& x : std::span(p.data(), to_size(p.size()))) x = likeliest_class({&x, 1}, threshold);
  return p;
}

/// One worker's dense copy of a few rows, by column. Columns are padded to whole vectors.
class alignas(64) RowBlock {
 public:
  RowBlock() = default;

  /// The block holds one row at a time, with no padding. Reading it does not allocate.
  static RowBlock for_one_row(const Forest& forest) {
    RowBlock block;
    block.padded_ = false;
    block.values_.resize(forest.columns());
    return block;
  }

  /// How many rows to copy at once. It follows from the matrix's width alone.
  static std::size_t rows_for(const MatrixView& X, std::size_t most = 512) {
    return std::clamp(std::size_t{1 << 20} / X.columns() / row_padding * row_padding, row_padding,
                      most);
  }

  void read(const MatrixView& X, std::span<const Row> rows, const Forest& forest) {
    rows_ = rows.size();
    columns_ = X.columns();
    // Padded columns lie an odd number of cache lines apart.
    stride_ = padded_ ? round_up(rows_, 2 * row_padding) + row_padding : rows_;
    values_.resize(std::max(values_.size(), stride_ * forest.columns()));
    X.read(rows, {0, columns_}, forest.absent_value(), values_.data(), stride_);
  }

  /// Also derives the columns that the trees may ask about beyond the inputs.
  void read_and_derive(const MatrixView& X, std::span<const Row> rows, const Forest& forest) {
    read(X, rows, forest);
    derive_columns(forest.derived, columns_, values_.data(), stride_, rows_);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] double* column(std::size_t j) { return &values_[j * stride_]; }
  [[nodiscard]] const double* column(std::size_t j) const { return &values_[j * stride_]; }

  /// A view of the inputs, without the derived columns.
  [[nodiscard]] auto matrix() const {
    using Index = Eigen::Index;
    return Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>(
        values_.data(), static_cast<Index>(rows_), static_cast<Index>(columns_),
        {static_cast<Index>(stride_)});
  }

 private:
  bool padded_ = true;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  std::vector<double> values_;
};

/// Predicts for a view's rows, with one feature's values replaced if that is asked for.
class WhatIf {
 public:
  /// The model and the view must outlive this.
  WhatIf(const Model& model, const MatrixView& X, const Execution& execution,
         RowOffsets offsets = {})
      : model_(&model), X_(&X), offsets_(offsets), workers_(execution), blocks_(workers_.count()) {
    check_columns(model.schema(), X.columns());
  }

  /// Its predictions take the rows' offsets.
  static WhatIf on(const Model& model, const LabelledRows& rows, const Execution& execution) {
    return {model, rows.X, execution, RowOffsets(rows)};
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
          out.middleRows(static_cast<Index>(rows.begin), static_cast<Index>(rows.size())),
          {options.rounds, options.raw, offsets_of(rows)}, {.threads = 1, .isa = workers_.isa()});
    });
    return out;
  }

 private:
  [[nodiscard]] Offsets offsets_of(Range rows) const {
    if (offsets_.empty()) return 0;
    Eigen::MatrixXd own(static_cast<Eigen::Index>(rows.size()), model_->outputs());
    double* next = own.data();
    for (std::size_t k = 0; k < model_->forest().outputs(); ++k) {
      for (std::size_t row = rows.begin; row < rows.end; ++row)
        *next++ = offsets_.added_to(0, row, k);
    }
    return own;
  }

  const Model* model_;
  const MatrixView* X_;
  RowOffsets offsets_;
  Workers workers_;
  std::vector<RowBlock> blocks_;
};

}  // namespace spinney::detail
