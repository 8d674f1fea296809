#pragma once

// Vector kernels for a column of bytes. They read every row of a range, wanted or not, so they pay
// where the wanted rows lie close together. Where they cannot pay, for want of a byte shuffle or of
// wide vectors, their plain twin runs: the scalar loop in `BinnedNode`.
//
//   mark_codes        sets bit i of `marks` to whether codes[i] is in the set, for whole vectors
//   divide_by_marks   moves the marked rows to the front and the rest to `right`; the first row
//                     is bit 0, and `marks` and `right` have a vector's room to spare
//   divide_by_codes   the same for scattered rows, from a 1 or 0 for each code
//   add_leaf_values   scores[i] += values[leaves[i]]
//   sweep_rows        writes the leaf of each row of a range, for whole vectors

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "spinney/base/range.hpp"
#include "spinney/base/simd/code_set.hpp"

namespace spinney::detail {

/// One node of a small tree, applied to every row at once. Each row carries one byte: the leftmost
/// leaf below the node that it has reached. A sweep relabels those at its node that go right.
struct Sweep {
  const std::uint8_t* column = nullptr;
  CodeSet left = {};
  /// If it is not empty, these are the other codes, which one comparison can tell.
  Range right = {};
  std::uint8_t from = 0;
  std::uint8_t to = 0;
};

inline std::size_t is_marked(const std::uint32_t* marks, std::size_t bit) {
  return marks[bit / 32] >> bit % 32 & 1;
}

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/core/grow/route_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"
