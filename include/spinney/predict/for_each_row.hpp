#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "spinney/core/table.hpp"
#include "spinney/core/workers.hpp"

namespace spinney::detail {

/// Calls `visit(row, values, worker)` for each row in parallel, with its values side by side.
template <class Scalar, class Visit>
void for_each_row(const DenseTable<Scalar>& table, Workers& workers, const Visit& visit) {
  workers.run_blocks(table.rows, 128, [&](Range rows, std::size_t worker) {
    std::vector<Scalar> gathered(table.column_stride == 1 ? 0 : table.columns);
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      for (std::size_t j = 0; j < gathered.size(); ++j) {
        gathered[j] = table(row, j);
      }
      visit(row, gathered.empty() ? table.address(row, 0) : gathered.data(), worker);
    }
  });
}

/// A sparse row is written into a worker's row of zeros and then wiped, so it costs its entries.
template <class Scalar, class Index, class Visit>
void for_each_row(const SparseTable<Scalar, Index>& table, Workers& workers, const Visit& visit) {
  std::vector<std::vector<Scalar>> zeros(workers.count());
  workers.run_blocks(table.rows, table.rows_per_visit(), [&](Range block, std::size_t worker) {
    std::vector<Row> rows(block.size());
    std::iota(rows.begin(), rows.end(), static_cast<Row>(block.begin));
    std::vector<std::size_t> ends(rows.size() + 1);
    table.for_each_entry(rows, [&](std::size_t i, std::size_t, Scalar) { ++ends[i + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::pair<std::size_t, Scalar>> entries(ends.back());
    table.for_each_entry(rows, [&](std::size_t i, std::size_t column, Scalar value) {
      entries[ends[i]++] = {column, value};
    });

    std::vector<Scalar>& values = zeros[worker];
    values.resize(table.columns);
    for (std::size_t i = 0, begin = 0; i < rows.size(); begin = ends[i++]) {
      for (std::size_t e = begin; e < ends[i]; ++e) values[entries[e].first] = entries[e].second;
      visit(block.begin + i, std::as_const(values).data(), worker);
      for (std::size_t e = begin; e < ends[i]; ++e) values[entries[e].first] = 0;
    }
  });
}

}  // namespace spinney::detail
