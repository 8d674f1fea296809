#pragma once

// Predicts from rows as wide as the table, for a model with features for only some of its columns.
// The engines index by feature, so these take the plain walk.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/model/forest.hpp"
#include "spinney/table/matrix_view.hpp"
#include "spinney/table/row_views.hpp"

namespace spinney::detail {

inline bool is_wide(const Schema& schema, std::size_t columns) {
  return columns != schema.features.size() && columns == schema.columns();
}

/// A row of the table, read by feature.
template <class Values>
struct WideRow {
  Values by_column;
  std::span<const std::int32_t> columns;

  double operator[](std::size_t feature) const { return by_column[to_size(columns[feature])]; }
};

/// Raw scores from the first `rounds`.
template <class Values>
void sum_wide_row(const Forest& forest, const WideRow<Values>& row, std::size_t rounds,
                  std::span<double> out) {
  for (std::size_t k = 0; k < out.size(); ++k) out[k] = rounds == 0 ? forest.start_scores[k] : 0;
  const std::size_t trees = forest.arrangement().trees_before(rounds);
  for (std::size_t t = 0; t < trees; ++t) {
    const Tree& tree = forest.trees[t];
    std::size_t k = forest.output_of(t);
    for (const double value : tree.values_at(~tree.leaf_of(row))) out[k++] += value;
  }
}

/// The entries of a matrix that lie in the model's columns, row by row.
class WideRows {
 public:
  /// `forest` must outlive this.
  WideRows(const Forest& forest, const MatrixView& X) : forest_(&forest), rows_(X.rows()) {
    const std::vector<std::int32_t>& used = forest.schema.sparse_indices;
    const auto keep = [&](std::size_t row, std::size_t column, double value) {
      if (!std::binary_search(used.begin(), used.end(), static_cast<std::int32_t>(column))) return;
      rows_[row].columns.push_back(static_cast<int>(column));
      rows_[row].values.push_back(value);
    };
    if (X.sparse() != nullptr) {
      X.sparse()->for_each_entry(rows_in({0, X.rows()}), keep);
      return;
    }
    for (const std::int32_t column : used) {
      const std::vector<double> values = column_of(X, to_size(column), 0);
      for (std::size_t row = 0; row < values.size(); ++row) keep(row, to_size(column), values[row]);
    }
  }

  WideRow<FilledRow<double>> operator[](std::size_t row) const {
    return {{{rows_[row].columns, rows_[row].values}, forest_->absent_value()},
            forest_->schema.sparse_indices};
  }

 private:
  struct Entries {
    std::vector<int> columns;
    std::vector<double> values;
  };

  const Forest* forest_;
  std::vector<Entries> rows_;
};

/// See `Predictor::find_leaves`.
inline void find_wide_leaves(const Forest& forest, const MatrixView& X, std::size_t trees,
                             int* out) {
  const WideRows rows(forest, X);
  for (const Tree& tree : std::span(forest.trees).first(trees)) {
    for (std::size_t row = 0; row < X.rows(); ++row) {
      const std::int32_t leaf = tree.leaf_of(rows[row]);
      *out++ = tree.leaf_ids.empty() ? leaf : tree.leaf_ids[to_size(leaf)];
    }
  }
}

}  // namespace spinney::detail
