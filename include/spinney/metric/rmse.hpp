#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "spinney/metric/concepts.hpp"

namespace spinney {

/// The mean of (prediction - label)^2, for one output.
struct Mse : detail::MeanError {
  static constexpr std::string_view name = "MSE";

  [[nodiscard]] double of_row(std::span<const double> prediction, double label) const {
    return math::product(prediction[0] - label, prediction[0] - label);
  }
};

/// The root of `Mse`.
struct Rmse : Mse {
  static constexpr std::string_view name = "RMSE";

  [[nodiscard]] double finish(double mean) const { return std::sqrt(mean); }
};

}  // namespace spinney
