#pragma once

// Rows as wide as the table, for a model with features for only some of its columns.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/model/forest.hpp"
#include "spinney/table/matrix_view.hpp"
#include "spinney/table/row_views.hpp"

namespace spinney::detail {

template <class OnUse>
class WideRows {
 public:
  /// `X` must outlive this. If it is sparse, the entries in the model's columns are copied by row.
  WideRows(const Forest& forest, const MatrixView& X) : X_(&X), absent_(forest.absent_value()) {
    if (X.sparse() == nullptr) return;
    const std::vector<std::int32_t>& used = forest.schema.sparse_indices;
    columns_ = std::vector<std::vector<int>>(X.rows());
    values_ = std::vector<std::vector<double>>(X.rows());
    X.sparse()->for_each_entry(rows_in({0, X.rows()}),
                               [&](std::size_t row, std::size_t j, double x) {
                                 const auto column = static_cast<int>(j);
                                 const std::size_t at = count_below<std::int32_t>(used, column);
                                 if (at == used.size() || used[at] != column) return;
                                 columns_[row].push_back(column);
                                 values_[row].push_back(x);
                               });
  }

  double operator()(std::size_t row, std::size_t column) const {
    if (X_->sparse() != nullptr)
      return FilledRow<double>{{columns_[row], values_[row]}, absent_}[column];
    double value = 0;
    X_->with_dense([&](const auto& table) { value = table(row, column); });
    return value;
  }

 private:
  const MatrixView* X_;
  double absent_;
  std::vector<std::vector<int>> columns_;
  std::vector<std::vector<double>> values_;
};

}  // namespace spinney::detail
