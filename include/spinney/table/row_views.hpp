#pragma once

// Views of one row of input.

#include <cstddef>
#include <span>

#include "spinney/base/error.hpp"
#include "spinney/base/math/key.hpp"

namespace spinney {

/// The entries of one row, by rising feature. The others are 0, or missing to an XGBoost model.
template <class Real>
struct SparseRow {
  std::span<const int> features = {};
  std::span<const Real> values = {};
};

namespace detail {

/// A sparse row that can be read at any feature.
template <class Real>
struct FilledRow {
  SparseRow<Real> entries;
  Real absent;

  Real operator[](std::size_t feature) const {
    const auto wanted = static_cast<int>(feature);
    const std::size_t at = count_below(entries.features, wanted);
    const bool found = at < entries.features.size() && entries.features[at] == wanted;
    return found ? entries.values[at] : absent;
  }
};

template <class Real>
void check_row(const SparseRow<Real>& row, int features) {
  constexpr auto code = ErrorCode::invalid_data;
  if (row.features.size() != row.values.size()) {
    fail(code, "the row has ", row.features.size(), " features but ", row.values.size(), " values");
  }
  int last = -1;
  for (const int feature : row.features) {
    if (feature < 0 || feature >= features) {
      fail(code, "the row has feature ", feature, ", but the model's run from 0 to ", features - 1);
    }
    if (feature <= last)
      fail(code, "the row's features must rise, but ", feature, " follows ", last);
    last = feature;
  }
}

}  // namespace detail
}  // namespace spinney
