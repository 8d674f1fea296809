#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/core/bins/sample_bins.hpp"
#include "spinney/fit/data/binning.hpp"

namespace spinney::detail {

/// The rows that bins are chosen from, gathered from a table that comes in parts or in shards.
class ColumnSample {
 public:
  /// `rows` rise, and are counted through all the parts. Values equal to `absent` are not stored.
  ColumnSample(std::vector<Row> rows, double absent) : rows_(std::move(rows)), absent_(absent) {}

  /// 0 before the first part.
  [[nodiscard]] std::size_t columns() const { return values_.size(); }

  /// `X` starts at row `first`.
  void add(const MatrixView& X, std::size_t first) {
    check_feature_count(X.columns(), values_.empty() ? X.columns() : columns());
    values_.resize(X.columns());
    std::vector<Row> own(std::ranges::lower_bound(rows_, first),
                         std::ranges::lower_bound(rows_, first + X.rows()));
    for (Row& row : own) row -= static_cast<Row>(first);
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

  /// By feature. A shard with no rows learns their number only here.
  std::vector<std::vector<double>> take_values(std::size_t features) && {
    values_.resize(features);
    return std::move(values_);
  }

 private:
  std::vector<Row> rows_;
  double absent_;
  std::vector<std::vector<double>> values_;
};

/// The bins that `sample_bins` gives, from each feature's stored values among `rows` sampled rows.
/// Only every `step`th feature from `first` gets any.
inline std::vector<FeatureBins> bins_from_sample(std::vector<std::vector<double>> values,
                                                 std::size_t rows, const Binning& binning,
                                                 Workers& workers, std::size_t first = 0,
                                                 std::size_t step = 1) {
  std::vector<FeatureBins> bins(values.size());
  std::vector<ValueCounter> counters(workers.count());
  workers.run(ceil_div(values.size(), step), [&](std::size_t turn, std::size_t worker) {
    const std::size_t j = first + turn * step;
    if (j >= values.size()) return;
    const std::vector<double> own = std::move(values[j]);
    bins[j] = choose_bins(counters[worker].count(std::span(own), rows - own.size(), binning.absent),
                          binning.schema.features[j].categorical, binning.limits);
  });
  return bins;
}

}  // namespace spinney::detail
