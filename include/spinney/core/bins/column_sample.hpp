#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/core/bins/sample_bins.hpp"

namespace spinney::detail {

/// `expected` is the number that earlier rows had.
inline void check_feature_count(std::size_t columns, std::size_t expected) {
  constexpr auto code = ErrorCode::invalid_data;
  if (columns != expected) {
    fail(code, "the dataset has ", expected, " features, but the new rows have ", columns);
  }
  if (columns == 0) fail(code, "the data has no features");
  if (columns > max_features) fail(code, columns, " features are over the limit of ", max_features);
}

/// The rows that bins are chosen from, gathered from a table that comes in parts or in shards.
class ColumnSample {
 public:
  /// `rows` rise, and are counted through all the parts. Values equal to `absent` are not stored.
  ColumnSample(std::vector<Row> rows, double absent, Workers& workers)
      : rows_(std::move(rows)), absent_(absent), workers_(&workers) {}

  /// 0 before the first part.
  [[nodiscard]] std::size_t columns() const { return values_.size(); }

  /// `X` starts at row `first`.
  void add(const MatrixView& X, std::size_t first) {
    check_feature_count(X.columns(), values_.empty() ? X.columns() : columns());
    values_.resize(X.columns());
    std::vector<Row> own(std::ranges::lower_bound(rows_, first),
                         std::ranges::lower_bound(rows_, first + X.rows()));
    for (Row& row : own) row -= static_cast<Row>(first);
    mark_missing(X, absent_, has_missing_, *workers_);
    const bool zero_is_absent = !math::is_nan(absent_);
    const auto keep = [&](std::size_t, std::size_t column, double x) {
      if (math::is_nan(x) ? zero_is_absent : !zero_is_absent || x != 0)
        values_[column].push_back(x);
    };
    if (X.sparse() != nullptr) return X.sparse()->for_each_entry(own, keep);
    X.with_dense([&](const auto& table) {
      for (const Row row : own) {
        for (std::size_t j = 0; j < table.columns; ++j) keep(row, j, table(row, j));
      }
    });
  }

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }

  /// By feature, whether any row so far has a missing value, in the sample or not.
  [[nodiscard]] const std::vector<std::uint8_t>& has_missing() const { return has_missing_; }

  /// Returns each feature's values. A shard with no rows learns the number of features only here.
  std::vector<std::vector<double>> take_values(std::size_t features) && {
    values_.resize(features);
    return std::move(values_);
  }

 private:
  std::vector<Row> rows_;
  double absent_;
  Workers* workers_;
  std::vector<std::uint8_t> has_missing_;
  std::vector<std::vector<double>> values_;
};

/// The bins that `sample_bins` gives, from each feature's stored values among `rows` sampled rows.
/// Only every `step`th feature from `first` gets any.
inline std::vector<FeatureBins> bins_from_sample(std::vector<std::vector<double>> values,
                                                 std::size_t rows, const BinRules& rules,
                                                 Workers& workers, std::size_t first = 0,
                                                 std::size_t step = 1) {
  std::vector<FeatureBins> bins(values.size());
  std::vector<ValueCounter> counters(workers.count(), ValueCounter(workers.isa()));
  workers.run(ceil_div(values.size(), step), [&](std::size_t turn, std::size_t worker) {
    const std::size_t j = first + turn * step;
    if (j >= values.size()) return;
    const std::vector<double> own = std::move(values[j]);
    bins[j] = bins_of_values(std::span(own), rows - own.size(), rules, j, counters[worker]);
  });
  return bins;
}

}  // namespace spinney::detail
