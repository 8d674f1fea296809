#pragma once

// The three commonest losses, from scores to stored gradients in one pass.
//
// Each has g = link(F) - y. A probability is computed in floats, to about 1e-6 of itself, from
// + - * / alone, so it has the same bits on every CPU. The plain twin is the loss's `derivatives`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

#include "spinney/base/simd/simd.hpp"
#include "spinney/core/grow/fixed_point.hpp"
#include "spinney/model/link.hpp"

namespace spinney::detail {

/// Some consecutive rows. In `scores` and `out`, an output begins every `stride` places and has
/// room for a multiple of 16 rows.
struct FusedChunk {
  /// Identity for the squared error, or sigmoid or softmax for the log loss.
  Link link;
  std::size_t outputs;
  std::size_t rows;
  std::size_t stride;
  const double* scores;
  const double* labels;
  /// Null if there are none.
  const double* weights;
  /// It has room for 8 numbers of each output.
  double* scratch;
  RowGradient* out;
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/core/round/fused_gradients.inl"
#include "spinney/base/simd/for_each_isa.inl"
