#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "spinney/metric/concepts.hpp"

namespace spinney {

/// The floor on a probability before its logarithm is taken.
inline constexpr double min_probability = 1e-15;

/// The mean of -ln p, where p is the probability given to the true class.
struct LogLoss {
  static constexpr std::string_view name = "log loss";
  static constexpr bool higher_is_better = false;

  [[nodiscard]] double of_row(std::span<const double> p, double label) const {
    const auto truth = static_cast<std::size_t>(label);
    const double given = p.size() > 1 ? p[truth] : (truth == 1 ? p[0] : 1 - p[0]);
    return -math::log(std::max(given, min_probability));
  }

  [[nodiscard]] double finish(double mean) const { return mean; }

  [[nodiscard]] bool accepts(double label, int outputs) const {
    return detail::is_class(label, std::max(outputs, 2));
  }
};

}  // namespace spinney
