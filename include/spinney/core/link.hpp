#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spinney/core/math.hpp"
#include "spinney/core/range.hpp"

namespace spinney {

/// How a row's raw scores become its predictions. The numbers are those of the file format.
enum class Link : std::uint8_t { identity = 0, sigmoid = 1, softmax = 2, exp = 3 };

/// Turns one row's raw scores into predictions, in place.
inline void apply_link(Link link, std::span<double> scores) {
  if (link == Link::softmax) return math::softmax(scores);
  for (double& score : scores) {
    if (link == Link::sigmoid) score = math::sigmoid(score);
    if (link == Link::exp) score = math::exp(score);
  }
}

/// The class that a row's probabilities favour; the lowest of equals.
/// A single value is the probability of class 1.
inline int likeliest_class(std::span<const double> probabilities) {
  if (probabilities.size() == 1) return probabilities[0] > 0.5 ? 1 : 0;
  const auto top = std::max_element(probabilities.begin(), probabilities.end());
  return static_cast<int>(top - probabilities.begin());
}

namespace detail {

/// The rows that the widest vector holds. Arrays of scores are padded to a multiple of it.
inline constexpr std::size_t row_padding = 8;

/// `apply_link` for many rows, with the same bits. Output k of row i is at [k * stride + i].
inline void apply_link_to_rows(Link link, Isa isa, const double* scores, std::size_t score_stride,
                               std::size_t outputs, std::size_t rows, double* out,
                               std::size_t out_stride) {
  rows = round_up(rows, row_padding);
  if (link == Link::softmax) {
    return SPINNEY_KERNEL(isa, softmax_rows)(scores, score_stride, outputs, rows, out, out_stride);
  }
  for (std::size_t k = 0; k < outputs; ++k, scores += score_stride, out += out_stride) {
    if (link == Link::sigmoid) {
      SPINNEY_KERNEL(isa, sigmoid_rows)(scores, rows, out);
    } else if (link == Link::exp) {
      std::transform(scores, scores + rows, out, math::exp);
    } else {
      std::memmove(out, scores, rows * sizeof(double));
    }
  }
}

}  // namespace detail
}  // namespace spinney
