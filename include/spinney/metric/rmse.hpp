#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "spinney/metric/concepts.hpp"

namespace spinney {

/// The root of the mean of (prediction - label)^2, for one output.
struct Rmse {
  static constexpr std::string_view name = "RMSE";
  static constexpr bool higher_is_better = false;

  [[nodiscard]] double of_row(std::span<const double> prediction, double label) const {
    return math::product(prediction[0] - label, prediction[0] - label);
  }

  [[nodiscard]] double finish(double mean) const { return std::sqrt(mean); }
  [[nodiscard]] bool accepts(double /*label*/, int outputs) const { return outputs == 1; }
};

}  // namespace spinney
