#pragma once

#include "spinney/core/numbers.hpp"
#include "spinney/explain/matrix_view.hpp"

namespace spinney {

/// Written as `{X, y}` or `{X, y, weights}`. `X` is not copied.
struct LabelledRows {
  MatrixView X;
  Numbers labels = {};
  Numbers weights = {};
};

}  // namespace spinney
