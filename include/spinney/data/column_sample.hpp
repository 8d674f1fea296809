#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/core/ranks.hpp"
#include "spinney/data/binning.hpp"
#include "spinney/data/sample_bins.hpp"

namespace spinney::detail {

/// The rows that bins are chosen from, gathered from a table that comes in parts or in shards.
class ColumnSample {
 public:
  /// `rows` rise, and are counted through all the parts. Values equal to `absent` are not stored.
  ColumnSample(std::vector<Row> rows, double absent) : rows_(std::move(rows)), absent_(absent) {}

  /// 0 before the first part.
  [[nodiscard]] std::size_t columns() const { return values_.size(); }

  /// `table` starts at row `first`.
  template <class Table>
  void add(const Table& table, std::size_t first) {
    check_feature_count(table.columns, values_.empty() ? table.columns : columns());
    values_.resize(table.columns);
    std::vector<Row> own(std::ranges::lower_bound(rows_, first),
                         std::ranges::lower_bound(rows_, first + table.rows));
    for (Row& row : own) row -= static_cast<Row>(first);
    const bool zero_is_absent = !math::is_nan(absent_);
    const auto keep = [&](std::size_t, std::size_t column, double x) {
      if (math::is_nan(x) ? zero_is_absent : !zero_is_absent || x != 0)
        values_[column].push_back(x);
    };
    if constexpr (Table::is_sparse) {
      table.for_each_entry(own, keep);
    } else {
      for (const Row row : own) {
        for (std::size_t j = 0; j < table.columns; ++j) keep(row, j, table(row, j));
      }
    }
  }

  /// The bins that `sample_bins` gives for the whole table. Each rank chooses those of every
  /// `ranks.count()`th feature.
  std::vector<FeatureBins> choose(const Schema& schema, BinLimits limits, const Ranks& ranks,
                                  Workers& workers) && {
    values_.resize(schema.features.size());
    const std::size_t sampled = ranks.sum(rows_.size());
    if (ranks.are_several()) send_to_choosers(ranks);
    std::vector<FeatureBins> bins(columns());
    std::vector<ValueCounter> counters(workers.count());
    workers.run(ceil_div(columns(), ranks.count()), [&](std::size_t turn, std::size_t worker) {
      const std::size_t j = turn * ranks.count() + ranks.own();
      if (j >= columns()) return;
      const std::vector<double> values = std::move(values_[j]);
      bins[j] =
          choose_bins(counters[worker].count(std::span(values), sampled - values.size(), absent_),
                      schema.features[j].categorical, limits);
    });
    if (ranks.are_several()) share(bins, ranks);
    return bins;
  }

 private:
  void send_to_choosers(const Ranks& ranks) {
    std::vector<std::string> out(ranks.count());
    for (std::size_t rank = 0; rank < ranks.count(); ++rank) {
      ByteWriter writer;
      for (std::size_t j = rank; j < columns(); j += ranks.count()) {
        writer.text(as_message<double>(std::exchange(values_[j], {})));
      }
      out[rank] = std::move(writer.bytes);
    }
    std::string values;
    for (const std::string& in : ranks.exchange(Topic::bins, out)) {
      ByteReader reader(in);
      for (std::size_t j = ranks.own(); j < columns(); j += ranks.count()) {
        reader.text(values);
        append_message(values_[j], values);
      }
    }
  }

  static void share(std::vector<FeatureBins>& bins, const Ranks& ranks) {
    const auto transfer = [&](auto& io, std::size_t rank) {
      const auto number = [&](auto& value) { io.fields(value); };
      for (std::size_t j = rank; j < bins.size(); j += ranks.count()) {
        auto& [categorical, has_missing, edges, codes, common] = bins[j];
        io.fields(categorical, has_missing, common.bin, common.rest);
        io.list(edges, number);
        io.list(codes, number);
      }
    };
    ByteWriter own;
    transfer(own, ranks.own());
    const std::vector<std::string> all = ranks.gather(Topic::bins, own.bytes);
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
      ByteReader reader(all[rank]);
      if (rank != ranks.own()) transfer(reader, rank);
    }
  }

  std::vector<Row> rows_;
  double absent_;
  std::vector<std::vector<double>> values_;
};

}  // namespace spinney::detail
