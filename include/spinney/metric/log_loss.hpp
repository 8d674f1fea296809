#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "spinney/metric/concepts.hpp"

namespace spinney {
namespace detail {

/// The floor on a probability before its logarithm is taken.
inline constexpr double min_probability = 1e-15;

}  // namespace detail

/// The mean of -ln p, where p is the probability given to the true class. With one output, a label
/// y between 0 and 1 counts as that much of class 1: -y ln p - (1 - y) ln(1 - p).
struct LogLoss : detail::RowMean<false> {
  static constexpr std::string_view name = "log loss";

  [[nodiscard]] double of_row(std::span<const double> p, double label) const {
    const auto surprise = [](double given) {
      return -math::log(std::max(given, detail::min_probability));
    };
    if (p.size() > 1) return surprise(p[static_cast<std::size_t>(label)]);
    if (label == 0 || label == 1) return surprise(label == 1 ? p[0] : 1 - p[0]);
    return math::product(label, surprise(p[0])) + math::product(1 - label, surprise(1 - p[0]));
  }

  [[nodiscard]] bool accepts(double label, int outputs) const {
    return outputs == 1 ? label >= 0 && label <= 1 : detail::is_class(label, outputs);
  }
};

}  // namespace spinney
