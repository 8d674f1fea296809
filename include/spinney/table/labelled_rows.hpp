#pragma once

#include "spinney/table/matrix_view.hpp"
#include "spinney/table/numbers.hpp"

namespace spinney {

/// Written as `{X, y}` or `{X, y, weights}`. `X` is not copied.
struct LabelledRows {
  MatrixView X;
  Numbers labels = {};
  Numbers weights = {};
  /// As in `DatasetOptions`.
  Numbers offsets = {};
  Numbers group_sizes = {};
};

}  // namespace spinney
