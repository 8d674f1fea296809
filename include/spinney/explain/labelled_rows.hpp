#pragma once

#include "spinney/core/matrix_view.hpp"
#include "spinney/core/numbers.hpp"

namespace spinney {

/// Written as `{X, y}` or `{X, y, weights}`. `X` is not copied.
struct LabelledRows {
  MatrixView X;
  Numbers labels = {};
  Numbers weights = {};
};

}  // namespace spinney
