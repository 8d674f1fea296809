#pragma once

// Chooses every feature's bins from a sample of the rows.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/base/parallel/packed_lists.hpp"
#include "spinney/core/bins/choose_bins.hpp"
#include "spinney/core/bins/row_data.hpp"
#include "spinney/table/matrix_view.hpp"

namespace spinney::detail {

/// All that decides a table's bins, but its values.
struct BinRules {
  /// It describes the binned columns, derived ones included.
  Schema schema;
  BinLimits limits;
  /// The value of an entry that sparse input leaves out.
  double absent = 0;
};

/// Chooses from a feature's sampled values, and `absent` more rows that sparse input left out.
template <class Scalar>
FeatureBins bins_of_values(std::span<const Scalar> values, std::size_t absent,
                           const BinRules& rules, std::size_t feature, ValueCounter& counter) {
  const bool categorical = rules.schema.features[feature].categorical;
  const std::size_t needed = values_needed(categorical, rules.limits);
  return choose_bins(counter.count(values, absent, rules.absent, needed), categorical,
                     rules.limits);
}

/// `mark_missing` for the columns that fill whole vectors, whose number it returns.
template <class Scalar>
std::size_t mark_missing_along_rows(const DenseTable<Scalar>& table, Range rows,
                                    std::uint8_t* has_missing) {
  using Vector [[gnu::vector_size(16)]] = Scalar;
  constexpr std::size_t width = 16 / sizeof(Scalar);
  std::size_t first = 0;
  for (; first + width <= table.columns; first += width) {
    auto all_numbers = Vector{} == Vector{};
#pragma GCC unroll 4
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      const auto values = portable::load<Vector>(table.address(row, first));
      all_numbers &= values == values;  // NOLINT(misc-redundant-expression): false for NaN
    }
    for (std::size_t j = 0; j < width; ++j) has_missing[first + j] |= all_numbers[j] == 0 ? 1 : 0;
  }
  return first;
}

/// Sets has_missing[j] where feature j is missing in any row of `X`. A sample can miss those rows,
/// and they need a bin all the same.
inline void mark_missing(const MatrixView& X, double absent, std::vector<std::uint8_t>& has_missing,
                         Workers& workers) {
  has_missing.resize(X.columns());
  if (X.sparse() != nullptr) {
    std::vector<std::size_t> entries(X.columns());
    X.sparse()->for_each_entry(rows_in({0, X.rows()}), [&](std::size_t, std::size_t j, double x) {
      ++entries[j];
      if (math::is_nan(x)) has_missing[j] = 1;
    });
    for (std::size_t j = 0; j < X.columns() && math::is_nan(absent); ++j) {
      if (entries[j] < X.rows()) has_missing[j] = 1;
    }
    return;
  }
  std::vector<std::vector<std::uint8_t>> found(workers.count(), has_missing);
  workers.run_blocks(X.rows(), 256, [&](Range rows, std::size_t worker) {
    X.with_dense([&](const auto& table) {
      std::size_t j = 0;
      if (table.column_stride == 1) j = mark_missing_along_rows(table, rows, found[worker].data());
      for (; j < table.columns; ++j) {
        // A sum shows whether any of its terms is NaN, with no branch. Four run side by side.
        std::array<decltype(table(0, 0)), 4> sums{};
        for (std::size_t row = rows.begin; row < rows.end; row += 4) {
#pragma GCC unroll 4
          for (std::size_t i = 0; i < 4; ++i)
            sums[i] += std::abs(table(std::min(row + i, rows.end - 1), j));
        }
        if (std::isnan(sums[0] + sums[1] + sums[2] + sums[3])) found[worker][j] = 1;
      }
    });
  });
  for (const std::vector<std::uint8_t>& own : found) {
    for (std::size_t j = 0; j < own.size(); ++j) has_missing[j] |= own[j];
  }
}

/// Input rows in rising order: all of them, or one from each of many equal strata. The strata run
/// through all ranks, and each rank gets its own rows.
inline std::vector<Row> bin_sample(const RowData& row_data, BinLimits limits, Workers& workers) {
  const Shards::Place place = row_data.place;
  const std::size_t strata =
      std::min(place.total, std::max<std::size_t>(200'000, 16 * limits.max_bins));
  const RandomStream random(0, Purpose::bin_sample);
  const Range own =
      random.strata_within({place.first, place.first + row_data.kept.size()}, strata, place.total);
  std::vector<Row> rows(own.size());
  workers.run_blocks(rows.size(), 1 << 15, [&](Range block, std::size_t) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const bool all = strata == place.total;
      rows[i] = row_data.kept.input_row(
          all ? i : random.stratified(own.begin + i, strata, place.total) - place.first);
    }
  });
  return rows;
}

/// Calls `use(feature, values, absent_rows, worker)` for each feature, in parallel.
template <class Scalar, class Use>
void for_each_sampled_column(const DenseTable<Scalar>& table, std::span<const Row> rows,
                             Workers& workers, const Use& use) {
  // Neighbouring features of a row share a cache line, so a task reads several.
  const std::size_t share = ceil_div(table.columns, 2 * workers.count());
  const std::size_t together = std::min(share, table.columns_together());
  const std::size_t stride = round_up(rows.size(), 512) + 16;  // spreads them over the cache's sets
  std::vector<Buffer<Scalar>> buffers(workers.count());
  const auto read_columns = [&](std::size_t task, std::size_t worker) {
    const Range features = nth_block(task, together, table.columns);
    if (buffers[worker].size() == 0) buffers[worker] = Buffer<Scalar>(together * stride);
    Scalar* values = buffers[worker].data();
    table.read(rows, features, values, stride);
    for (std::size_t j = 0; j < features.size(); ++j) {
      use(features.begin + j, std::span<const Scalar>(values + j * stride, rows.size()), 0, worker);
    }
  };
  workers.run(ceil_div(table.columns, together), read_columns,
              workers.count_for(rows.size() * table.columns, 1 << 14));
}

template <class Scalar, class Use>
void for_each_sampled_column(const SparseTable& table, std::span<const Row> rows, Workers& workers,
                             const Use& use) {
  const auto columns = group_by_key<Scalar>(
      rows.size(), table.columns, table.entries * rows.size() / table.rows, workers,
      [&](Range share, const auto& emit) {
        table.for_each_entry(
            rows.subspan(share.begin, share.size()),
            [&](std::size_t, std::size_t j, double x) { emit(j, static_cast<Scalar>(x)); });
      });
  workers.run(table.columns, [&](std::size_t feature, std::size_t worker) {
    use(feature, columns[feature], rows.size() - columns[feature].size(), worker);
  });
}

inline std::vector<FeatureBins> sample_bins(const MatrixView& X, std::span<const Row> rows,
                                            const BinRules& rules, Workers& workers) {
  std::vector<FeatureBins> bins(X.columns());
  std::vector<ValueCounter> counters(workers.count(), ValueCounter(workers.isa()));
  const auto choose = [&](std::size_t feature, auto values, std::size_t absent,
                          std::size_t worker) {
    bins[feature] = bins_of_values(values, absent, rules, feature, counters[worker]);
  };
  if (X.sparse() == nullptr) {
    X.with_dense([&](const auto& table) { for_each_sampled_column(table, rows, workers, choose); });
  } else if (X.sparse()->holds_floats) {
    for_each_sampled_column<float>(*X.sparse(), rows, workers, choose);
  } else {
    for_each_sampled_column<double>(*X.sparse(), rows, workers, choose);
  }
  return bins;
}

}  // namespace spinney::detail
