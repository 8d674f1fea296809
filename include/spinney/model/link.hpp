#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "spinney/base/math/math.hpp"
#include "spinney/base/range.hpp"

namespace spinney {

/// How a row's raw scores s become its predictions. The numbers are those of the file format.
enum class Link : std::uint8_t {
  identity = 0,
  sigmoid = 1,             ///< 1 / (1 + e^-s)
  softmax = 2,             ///< e^s / (sum of e^s)
  exp = 3,                 ///< e^s
  one_against_all = 4,     ///< The sigmoid of each class's score; they need not sum to 1.
  signed_square = 5,       ///< s |s|
  softplus = 6,            ///< ln(1 + e^s)
  step = 7,                ///< 1 if s > 0, else 0.
  sorted = 8,              ///< The scores in rising order, as quantiles should be.
  rising = 9,              ///< The first score, then steps up of ln(1 + e^s) + 1e-6.
  mean_and_variance = 10,  ///< The first score, and then e^(2s).
};

namespace detail {

inline constexpr double least_rise = 1e-6;

/// It is not inlined, so that each function is compiled once.
[[gnu::noinline]] inline void apply_each(double (*function)(double), std::span<double> scores) {
  for (double& score : scores) score = function(score);
}

/// It sorts by insertion, since a row's quantiles are nearly in order already.
inline void sort_scores(std::span<double> scores) {
  for (std::size_t k = 1; k < scores.size(); ++k) {
    for (std::size_t i = k; i > 0 && scores[i] < scores[i - 1]; --i)
      std::swap(scores[i], scores[i - 1]);
  }
}

}  // namespace detail

constexpr std::string_view name(Link link) {
  constexpr std::array names{"identity",        "sigmoid",       "softmax",          "exp",
                             "one_against_all", "signed_square", "softplus",         "step",
                             "sorted",          "rising",        "mean_and_variance"};
  return names.at(static_cast<std::size_t>(link));
}

/// Turns one row's raw scores into predictions, in place.
inline void apply_link(Link link, std::span<double> scores) {
  const auto each = [scores](double (*function)(double)) { detail::apply_each(function, scores); };
  switch (link) {
    case Link::identity:
      return;
    case Link::sigmoid:
    case Link::one_against_all:
      return each(math::sigmoid);
    case Link::softmax:
      return math::softmax(scores);
    case Link::exp:
      return each(math::exp);
    case Link::signed_square:
      return each([](double s) { return s * std::abs(s); });
    case Link::softplus:
      return each(math::softplus);
    case Link::step:
      return each([](double s) { return s > 0 ? 1.0 : 0.0; });
    case Link::sorted:
      return detail::sort_scores(scores);
    case Link::rising:
      for (std::size_t k = 1; k < scores.size(); ++k) {
        scores[k] =
            math::sum(scores[k - 1], math::sum(math::softplus(scores[k]), detail::least_rise));
      }
      return;
    case Link::mean_and_variance:
      for (std::size_t k = 1; k < scores.size(); ++k) scores[k] = math::exp(2 * scores[k]);
  }
}

/// The class that a row's probabilities favour; the lowest of equals.
/// A single value is the probability of class 1, which is the answer above `threshold`.
inline int likeliest_class(std::span<const double> probabilities, double threshold = 0.5) {
  if (probabilities.size() == 1) return probabilities[0] > threshold ? 1 : 0;
  const auto top = std::max_element(probabilities.begin(), probabilities.end());
  return static_cast<int>(top - probabilities.begin());
}

namespace detail {

/// 0 unless the link scores classes.
inline std::size_t classes_of(Link link, std::size_t outputs) {
  if (link == Link::softmax || link == Link::one_against_all) return outputs;
  return (link == Link::sigmoid || link == Link::step) && outputs == 1 ? 2 : 0;
}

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
  if (link == Link::sorted || link == Link::rising || link == Link::mean_and_variance) {
    std::vector<double> row(outputs);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t k = 0; k < outputs; ++k) row[k] = scores[k * score_stride + i];
      apply_link(link, row);
      for (std::size_t k = 0; k < outputs; ++k) out[k * out_stride + i] = row[k];
    }
    return;
  }
  for (std::size_t k = 0; k < outputs; ++k, scores += score_stride, out += out_stride) {
    if (link == Link::sigmoid || link == Link::one_against_all) {
      SPINNEY_KERNEL(isa, sigmoid_rows)(scores, rows, out);
    } else if (link == Link::exp) {
      SPINNEY_KERNEL(isa, exp_rows)(scores, rows, out);
    } else {
      std::memmove(out, scores, rows * sizeof(double));
      apply_link(link, {out, rows});
    }
  }
}

}  // namespace detail
}  // namespace spinney
