#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/data/sample_bins.hpp"

namespace spinney::detail {

/// The rows that bins are chosen from, gathered from a table that comes in parts.
class ColumnSample {
 public:
  /// `rows` rise, and are counted through all the parts. Values equal to `absent` are not stored.
  ColumnSample(std::vector<Row> rows, std::size_t columns, double absent)
      : rows_(std::move(rows)), absent_(absent), values_(columns) {}

  /// `table` starts at row `first`.
  template <class Table>
  void add(const Table& table, std::size_t first) {
    std::vector<Row> own(std::ranges::lower_bound(rows_, first),
                         std::ranges::lower_bound(rows_, first + table.rows));
    for (Row& row : own) row -= static_cast<Row>(first);
    const auto keep = [this](std::size_t, std::size_t column, double x) {
      const bool is_absent =
          math::is_nan(x) ? math::is_nan(absent_) : !math::is_nan(absent_) && x == 0;
      if (!is_absent) values_[column].push_back(x);
    };
    if constexpr (Table::is_sparse) {
      table.for_each_entry(own, keep);
    } else {
      for (const Row row : own) {
        for (std::size_t j = 0; j < table.columns; ++j) keep(row, j, table(row, j));
      }
    }
  }

  /// The bins that `sample_bins` gives for the whole table.
  std::vector<FeatureBins> choose(const Schema& schema, BinLimits limits, Workers& workers) && {
    std::vector<FeatureBins> bins(values_.size());
    std::vector<ValueCounter> counters(workers.count());
    workers.run(bins.size(), [&](std::size_t j, std::size_t worker) {
      const std::vector<double> values = std::move(values_[j]);
      bins[j] = choose_bins(
          counters[worker].count(std::span(values), rows_.size() - values.size(), absent_),
          schema.features[j].categorical, limits);
    });
    return bins;
  }

 private:
  std::vector<Row> rows_;
  double absent_;
  std::vector<std::vector<double>> values_;
};

}  // namespace spinney::detail
