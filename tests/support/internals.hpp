#pragma once

// Inputs for the inner steps of training.

#include <spinney/core/grow/fixed_point.hpp>
#include <spinney/fit/data/contents.hpp>
#include <vector>

#include "support/tables.hpp"

namespace test {

inline std::vector<detail::RowGradient> random_gradients(Random& random, std::size_t rows,
                                                         detail::Magnitudes& total) {
  std::vector<detail::RowGradient> gradients(rows);
  for (detail::RowGradient& row : gradients) {
    row = {static_cast<float>(random.signed_unit()), static_cast<float>(random.unit())};
    total.gradient += std::abs(row.gradient);
    total.hessian += row.hessian;
  }
  return gradients;
}

/// About this share of [0, total), in rising order.
inline std::vector<detail::Row> random_rows(Random& random, std::size_t total, double share) {
  std::vector<detail::Row> rows;
  for (detail::Row row = 0; row < total; ++row) {
    if (random.chance(share)) rows.push_back(row);
  }
  return rows;
}

inline bool has_storage(const Dataset& data, detail::Storage storage) {
  return std::ranges::any_of(
      detail::contents_of(data).store.layout().panels,
      [storage](const detail::Panel& panel) { return panel.storage == storage; });
}

}  // namespace test
